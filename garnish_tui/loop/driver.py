"""Driving an agent that we start through the gate loop, turn by turn."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from garnish_tui.agents import feedback
from garnish_tui.agents.caller import SESSION_VARIABLE
from garnish_tui.agents.commands import AgentCommand
from garnish_tui.agents.mailbox import Mailbox
from garnish_tui.agents.roster import read_roster
from garnish_tui.agents.sessions import (
    Loop,
    Session,
    change_session,
    forget_old_sessions,
    read_session,
)
from garnish_tui.agents.transcript import Transcript
from garnish_tui.base.config_values import LoopLimits
from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import views
from garnish_tui.board.verdicts.judged_folder import folder_for, note_work
from garnish_tui.board.workspaces import read_workspace
from garnish_tui.loop import attachment, briefing, loop
from garnish_tui.loop.agent import Agent, AgentFailed, Launch
from garnish_tui.loop.headless_agent import HeadlessAgent
from garnish_tui.loop.loop import Judgement
from garnish_tui.process.job import Job

_TICK_SECONDS = 0.2
# After these a message from the person cannot earn the agent another turn.
_FINAL_STOPS = ("stopped", "idle", "failed", "budget", "blocked")


def run_loop(
    board: Board,
    name: str,
    command: AgentCommand,
    limits: LoopLimits,
    *,
    stop: Event,
    force: bool = False,
    folder: Path | None = None,
    job: Job | None = None,
    on_output: Callable[[bytes], None] = lambda chunk: None,
    on_turn: Callable[[Judgement], None] = lambda judgement: None,
) -> Judgement:
    """``on_turn`` hears every judgement that sends the agent back; the last one is returned."""
    board.person_only("start a loop")
    key = board.key(name)
    if not command.argv:
        raise Refusal("no agent command was given")
    check_ready(board, key)
    folder = folder or folder_for(board, key)
    with attachment.claiming(board.home):
        make_way(board, key, force)
        launch = _open_session(board, key, command, folder, on_output)
    end = loop.STOPPED
    try:
        with closing(_agent_for(launch)) as agent, ThreadPoolExecutor(1) as pool:
            end = _Driver(board, key, launch, agent, limits, stop, pool).run(job, on_turn)
        return end
    finally:
        loop.note(board, launch.session_id, stop=end.stop, phase="")
        change_session(board.home, launch.session_id, lambda s: s.doing("stopped")._replace(pid=0))
        launch.transcript.add("end", end.summary, status=end.stop)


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


def make_way(board: Board, key: str, force: bool, session_id: str = "") -> None:
    """Refuse a second loop on a quest, or tell the first to stop. Call it while ``claiming``."""
    roster = read_roster(board.home)
    for other in roster.on(key, board.load(key).id):
        is_running = roster.is_live(other) and (other.pid or other.state != "waiting")
        if other.id != session_id and is_running and other.loop and not other.loop.stop:
            if not force:
                raise Refusal(
                    f"{key} already has a loop ({other.id}): end it, or take over with --force"
                )
            Mailbox(board.home, other.id).ask_to_stop()


def _open_session(
    board: Board, key: str, command: AgentCommand, folder: Path, echo: Callable[[bytes], None]
) -> Launch:
    home, folder, session_id = board.home, folder.resolve(), f"loop-{os.urandom(4).hex()}"
    forget_old_sessions(home)
    attachment.attach(board, key, session_id, command.name)
    change_session(home, session_id, lambda s: s._replace(cwd=str(folder), pid=os.getpid()))
    note_work(board, key, folder, exactly=True)
    loop.begin(board, session_id)
    variables = {
        **read_workspace(home, key).variables(),
        SESSION_VARIABLE: session_id,
        "GARNISH_HOME": str(home.absolute()),
        "GARNISH_LOOP": "1",
    }
    return Launch(command, home, session_id, folder, variables, Transcript(home, session_id), echo)


def _agent_for(launch: Launch) -> Agent:
    if not launch.command.acp:
        return HeadlessAgent(launch)
    from garnish_tui.loop.acp.agent import AcpAgent  # Its SDK takes a second to import.

    return AcpAgent(launch)


@dataclass
class _Driver:
    board: Board
    key: str
    launch: Launch
    agent: Agent
    limits: LoopLimits
    stop: Event
    pool: ThreadPoolExecutor

    def __post_init__(self) -> None:
        self._id = self.launch.session_id
        self._mailbox = Mailbox(self.board.home, self._id)

    def run(self, job: Job | None, on_turn: Callable[[Judgement], None]) -> Judgement:
        prompt = briefing.news(self.board, self._id)
        self.launch.transcript.add("prompt", prompt)
        while True:
            judgement = self._take_turn(prompt)
            # An unheard message may change the work, so judging it now would waste a turn.
            if not judgement and not self._mailbox.read().messages:
                judgement = self._judge(job)
            if judgement and judgement.stop in _FINAL_STOPS:
                return judgement
            messages = self._mailbox.take_messages()
            if judgement and judgement.stop:
                if not messages:
                    return judgement
                loop.begin(self.board, self._id)
            elif judgement:
                on_turn(judgement)
                self.launch.transcript.add("prompt", judgement.feedback)
            for message in messages:
                self.launch.transcript.add("person", message)
            parts = (
                "" if self.agent.remembers else briefing.working_brief(self.board, self.key),
                judgement.feedback if judgement else "",
                *map(feedback.for_message, messages),
            )
            prompt = "\n\n".join(filter(None, parts)) + "\n"

    def _take_turn(self, prompt: str) -> Judgement | None:
        """None if the agent ended its turn in good order, or the person interrupted it."""
        if self._is_stopped():
            return loop.STOPPED
        self._claim()
        halt, cut_short, is_interrupted = Event(), None, False
        task = self.pool.submit(self.agent.take_turn, prompt, halt)
        try:
            while not (cut_short or is_interrupted or wait([task], _TICK_SECONDS).done):
                self.agent.publish()
                is_interrupted = self._mailbox.read().interrupt
                cut_short = loop.STOPPED if self._is_stopped() else self._overdue()
        finally:
            halt.set()
        wait([task])
        self.agent.publish()
        self._claim()
        try:
            task.result()
        except AgentFailed as failure:
            if not (cut_short or is_interrupted):
                return Judgement("failed", summary=str(failure))
        return cut_short

    def _judge(self, job: Job | None) -> Judgement:
        cancel = Event()
        task = self.pool.submit(
            lambda: loop.judge_turn(
                self.board,
                self._id,
                self.limits,
                cancel=cancel,
                job=job,
                folder=self.launch.folder,
            )
        )
        try:
            while not (wait([task], _TICK_SECONDS).done or self._is_stopped()):
                pass
        finally:
            cancel.set()
        return task.result()

    def _is_stopped(self) -> bool:
        return self.stop.is_set() or self._mailbox.read().stop

    def _claim(self) -> None:
        """The agent's own hooks may have reported its process, and that it ended."""
        change_session(
            self.board.home, self._id, lambda s: s.doing("working")._replace(pid=os.getpid())
        )

    def _overdue(self) -> Judgement | None:
        session = read_session(self.board.home, self._id) or Session(self._id)
        if not session.quest:
            return Judgement("idle", summary="the session was detached")
        blocked_since = session.since if session.state == "blocked" else 0.0
        return loop.overdue(session.loop or Loop(math.inf), self.limits, blocked_since)
