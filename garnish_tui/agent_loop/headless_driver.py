"""Driving a headless agent through the gate loop: a fresh process for every turn."""

import math
import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from threading import Event

from garnish_tui.agent_loop import attachment, briefing, loop
from garnish_tui.agent_loop.loop import Judgement
from garnish_tui.agents.caller import SESSION_VARIABLE
from garnish_tui.agents.sessions import (
    Loop,
    Session,
    change_session,
    forget_old_sessions,
    read_session,
)
from garnish_tui.base import paths
from garnish_tui.base.config_values import LoopLimits
from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import views
from garnish_tui.board.verdicts.judged_folder import folder_for, note_work
from garnish_tui.board.verdicts.run_gates import Progress
from garnish_tui.board.workspaces import read_workspace
from garnish_tui.gates import process
from garnish_tui.gates.output import Output
from quests_store.files import write_atomically

PLACEHOLDER = "{prompt}"
LOG_BYTES = 64 * 1024
_TICK_SECONDS = 0.2


def run_headless(
    board: Board,
    name: str,
    argv: Sequence[str],
    limits: LoopLimits,
    *,
    stop: Event,
    folder: Path | None = None,
    progress: Progress | None = None,
    on_output: Callable[[bytes], None] | None = None,
    on_turn: Callable[[Judgement], None] | None = None,
) -> Judgement:
    """``on_turn`` hears every judgement that sends the agent back; the last one is returned."""
    board.person_only("start a loop")
    key = board.key(name)
    if not argv:
        raise Refusal("no agent command was given")
    check_ready(board, key)
    folder = (folder or folder_for(board, key)).resolve()
    forget_old_sessions(board.home)
    session_id = f"loop-{os.urandom(4).hex()}"
    attachment.attach(board, key, session_id, Path(argv[0]).name)
    change_session(board.home, session_id, lambda session: session._replace(cwd=str(folder)))
    note_work(board, key, folder, exactly=True)
    loop.begin(board, session_id)
    agent = _Agent(
        board, session_id, argv, folder, read_workspace(board.home, key).variables(), on_output
    )
    judgement = loop.STOPPED
    try:
        prompt = briefing.news(board, session_id)
        while True:
            judgement = agent.take_turn(prompt, limits, stop) or loop.judge_turn(
                board, session_id, limits, cancel=stop, progress=progress, folder=folder
            )
            if judgement.stop:
                return judgement
            if on_turn:
                on_turn(judgement)
            prompt = f"{briefing.working_brief(board, key)}\n\n{judgement.feedback}\n"
    finally:
        loop.note(board, session_id, stop=judgement.stop or "stopped", phase="")
        change_session(board.home, session_id, lambda s: s.doing("stopped")._replace(pid=0))


def check_ready(board: Board, name: str) -> None:
    """Refuse before an agent spends a turn on a quest that could never go green."""
    if reason := loop.why_idle(board, name):
        raise Refusal(f"cannot start a loop: {reason}")
    seen = views.view(board, name)
    if (workspace := seen.workspace).is_started and not (
        workspace.state == "ready" and workspace.top
    ):
        trouble = (
            "its set-up failed" if workspace.state == "failed" else "its workspace is not ready"
        )
        raise Refusal(
            f"cannot start a loop, since {trouble}: run `garnish quest start {seen.quest.id}`"
        )
    if faults := seen.problems + seen.warnings:
        raise Refusal(f"cannot start a loop: {'; '.join(faults)}")
    if seen.untrusted:
        gate = seen.untrusted[0].name
        raise Refusal(f"the command of the gate {gate!r} is not trusted: read it, then add --trust")


class _Transcript(Output):
    def __init__(self, echo: Callable[[bytes], None] | None) -> None:
        super().__init__(0, LOG_BYTES)
        self._echo = echo

    def feed(self, chunk: bytes) -> None:
        super().feed(chunk)
        if self._echo:
            self._echo(chunk)


class _Agent:
    def __init__(
        self,
        board: Board,
        session_id: str,
        argv: Sequence[str],
        folder: Path,
        variables: Mapping[str, str],
        on_output: Callable[[bytes], None] | None,
    ) -> None:
        self._home, self._id, self._argv, self._folder = board.home, session_id, argv, folder
        self._log = paths.sessions(board.home) / f"{session_id}.log"
        self._output = _Transcript(on_output)
        self._published = 0
        self._variables = variables

    def take_turn(self, prompt: str, limits: LoopLimits, stop: Event) -> Judgement | None:
        """None if the agent ended its turn in good order."""
        if stop.is_set():
            return loop.STOPPED
        self._claim()
        halt, cut_short, earlier = Event(), None, self._output.size
        with ThreadPoolExecutor(1) as pool:
            job = pool.submit(self._run, prompt, halt)
            try:
                while not cut_short and not wait([job], _TICK_SECONDS).done:
                    self._publish()
                    cut_short = loop.STOPPED if stop.is_set() else self._overdue(limits)
            finally:
                halt.set()
        self._publish()
        self._claim()
        if cut_short:
            return cut_short
        try:
            code = job.result()
        except process.Unfinished as error:
            return Judgement("failed", summary=str(error))
        if code:
            said = self._output.last_line() if self._output.size > earlier else ""
            ending = f"{self._argv[0]} failed ({process.ending(code)})"
            return Judgement("failed", summary=f"{ending}: {said}" if said else ending)
        return None

    def _run(self, prompt: str, halt: Event) -> int:
        program, *arguments = self._argv
        content = prompt.encode(errors="replace")
        # A file, not a pipe: an agent that never reads its input must not block us.
        with tempfile.TemporaryFile() as stdin:
            if not any(PLACEHOLDER in argument for argument in arguments):
                stdin.write(content)
                stdin.seek(0)
            return process.run(
                [program, *(word.replace(PLACEHOLDER, content.decode()) for word in arguments)],
                folder=self._folder,
                seconds=math.inf,
                cancel=halt,
                stdout=self._output,
                stdin=stdin,
                environment={
                    **self._variables,
                    SESSION_VARIABLE: self._id,
                    "GARNISH_HOME": str(self._home.absolute()),
                    "GARNISH_LOOP": "1",
                },
            )

    def _claim(self) -> None:
        """The agent's own hooks may have reported its process, and that it ended."""
        change_session(self._home, self._id, lambda s: s.doing("working")._replace(pid=os.getpid()))

    def _publish(self) -> None:
        if (size := self._output.size) == self._published:
            return
        self._published, line = size, self._output.last_line()
        write_atomically(self._log, self._output.text().encode(), durable=False)
        change_session(self._home, self._id, lambda s: s.doing(s.state, line or None))

    def _overdue(self, limits: LoopLimits) -> Judgement | None:
        session = read_session(self._home, self._id) or Session(self._id)
        if not session.quest:
            return Judgement("idle", summary="the session was detached")
        blocked_since = session.since if session.state == "blocked" else 0.0
        return loop.overdue(session.loop or Loop(math.inf), limits, blocked_since)
