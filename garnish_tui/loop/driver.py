"""Driving an agent that we start through the gate loop, turn by turn."""

import math
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from garnish_tui.agents import feedback
from garnish_tui.agents.caller import SESSION_VARIABLE
from garnish_tui.agents.commands import AgentCommand, configured_challenger
from garnish_tui.agents.mailbox import Mailbox
from garnish_tui.agents.roster import read_roster
from garnish_tui.agents.sessions import (
    Loop,
    Session,
    Wait,
    change_loop,
    change_session,
    forget_old_sessions,
    own_sessions,
    read_session,
    session_file,
)
from garnish_tui.agents.transcript import Transcript
from garnish_tui.base.config_values import LoopLimits
from garnish_tui.base.errors import Refusal
from garnish_tui.board.attempt import read_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import views
from garnish_tui.board.exchange import exchange
from garnish_tui.board.verdicts.judged_folder import folder_for, note_work
from garnish_tui.board.workspaces import Workspace
from garnish_tui.loop import attachment, briefing, turn
from garnish_tui.loop.agent import Agent, AgentFailed, AgentHung, Launch
from garnish_tui.loop.confine import agent_for, confined
from garnish_tui.loop.decide import ASKS_FOR_TEST, STOPPED, Decision, Stop, overdue
from garnish_tui.loop.night import Night
from garnish_tui.loop.stacked import before_loop
from garnish_tui.loop.trouble import Trouble, next_wait
from garnish_tui.process.awake import staying_awake
from garnish_tui.process.command import holding
from garnish_tui.process.job import Job
from quests_store.files import make_private

# After these a message from the person cannot earn the agent another turn.
_FINAL_STOPS: tuple[Stop, ...] = ("stopped", "idle", "failed", "budget", "blocked")
_MOST_WAITS = 100  # In a row. That is a day, where no reset is named.
_IDLE_POLL_SECONDS = 5
_COUNT_SECONDS = 1  # Adding up a queue's cost reads every session.
_FULL_AGAIN = "a new conversation was full at once: shorten the plan, or choose a larger model"


def run_loop(
    board: Board,
    name: str,
    command: AgentCommand,
    limits: LoopLimits,
    job: Job,
    *,
    force: bool = False,
    folder: Path | None = None,
    night: Night | None = None,
    on_output: Callable[[bytes], None] = lambda chunk: None,
    on_turn: Callable[[Decision], None] = lambda decision: None,
    on_notice: Callable[[str], None] = lambda notice: None,
) -> Decision:
    """``on_turn`` hears every decision that sends the agent back; the last one is returned.

    ``on_notice`` hears of each wait at a limit, and of a conversation that is replaced. A queue
    gives its ``night``, whose budget the loop keeps to.
    """
    board.person_only("start a loop")
    key = board.key(name)
    if not command.argv:
        raise Refusal("no agent command was given")
    check_ready(board, key)
    workspace = before_loop(board, key, job).workspace
    folder = (folder or folder_for(board, key)).resolve()
    with staying_awake(), ExitStack() as stack:
        with attachment.claiming(board.home):
            make_way(board, key, force)
            session_id = stack.enter_context(_new_session(board.home, folder, night))
            launch = _open_session(board, key, workspace, command, session_id, folder, on_output)
        mailbox = Mailbox(board.home, session_id)
        loop_job = job.child(until=lambda: mailbox.read().stop or _is_late(night))
        end = STOPPED
        try:
            with confined(board, workspace, launch) as inside, closing(agent_for(inside)) as agent:
                driver = _Driver(
                    board, key, inside, agent, limits, mailbox, loop_job, on_notice, night
                )
                end = driver.run(on_turn)
        finally:
            if night and end.stop == "stopped" and not mailbox.read().stop:
                end = _cut_short(night.out_of_time(time.time()))
            _close_session(board, launch, end)
    return end


def _is_late(night: Night | None) -> bool:
    return bool(night and night.out_of_time(time.time()))


def _cut_short(spent: str) -> Decision:
    """The end of a loop whose queue has ended, at its budget or else by a signal."""
    return (Decision("budget", spent) if spent else STOPPED)._replace(is_cut_short=True)


def check_ready(board: Board, key: str) -> None:
    """Refuse before an agent spends a turn on a quest that could never go green."""
    seen = check_gates(board, key)
    workspace = seen.workspace
    if workspace.is_started and not (workspace.state == "ready" and workspace.top):
        has_failed = workspace.state == "failed"
        trouble = "its set-up failed" if has_failed else "its workspace is not ready"
        way_out = f"run `garnish quest start {seen.quest.id}`"
        raise Refusal(f"cannot start a loop, since {trouble}: {way_out}")
    exchange(board.home, workspace)


def check_gates(board: Board, key: str) -> views.QuestView:
    """The part of ``check_ready`` that needs no workspace."""
    if reason := turn.why_idle(board, key):
        raise Refusal(f"cannot start a loop: {reason}")
    seen = views.view(board, key)
    if faults := seen.problems + seen.warnings:
        raise Refusal(f"cannot start a loop: {'; '.join(faults)}")
    if seen.untrusted:
        gate = seen.untrusted[0].name
        raise Refusal(f"the command of the gate {gate!r} is not trusted: read it, then add --trust")
    return seen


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


@contextmanager
def _new_session(home: Path, folder: Path, night: Night | None) -> Iterator[str]:
    """From its first record on, anyone can tell if it has been killed."""
    session_id = f"loop-{os.urandom(4).hex()}"
    lock = session_file(home, session_id, ".alive").absolute()
    make_private(lock.parent)
    with holding(lock):
        change_session(
            home,
            session_id,
            lambda s: s._replace(
                cwd=str(folder), pid=os.getpid(), lock=str(lock), night=night.began if night else 0
            ),
        )
        yield session_id


def _close_session(board: Board, launch: Launch, end: Decision) -> None:
    turn.note(
        board,
        launch.session_id,
        stop=end.stop or "",
        summary=end.summary,
        phase="",
        trouble=end.trouble,
        is_cut_short=end.is_cut_short,
    )
    change_session(board.home, launch.session_id, lambda s: s.doing("stopped")._replace(pid=0))
    launch.transcript.add("end", end.summary, status=end.stop or "")


def _open_session(
    board: Board,
    key: str,
    workspace: Workspace,
    command: AgentCommand,
    session_id: str,
    folder: Path,
    echo: Callable[[bytes], None],
) -> Launch:
    home = board.home
    forget_old_sessions(home)
    attachment.attach(board, key, session_id, command.name)
    note_work(board, key, folder, exactly=True)
    turn.begin(board, session_id)
    variables = {
        **workspace.variables(),
        SESSION_VARIABLE: session_id,
        "GARNISH_HOME": str(home.absolute()),
        "GARNISH_LOOP": "1",
    }
    transcript = Transcript(home, session_id)
    return Launch(command, home, key, session_id, folder, variables, transcript, echo)


@dataclass
class _Driver:
    """It needs no thread. While a turn or a gate runs, that asks its job whether to go on."""

    board: Board
    key: str
    launch: Launch
    agent: Agent
    limits: LoopLimits
    mailbox: Mailbox
    job: Job
    on_notice: Callable[[str], None]
    night: Night | None
    _limit_reached: Decision | None = None
    _next_count: float = 0.0

    @property
    def _id(self) -> str:
        return self.launch.session_id

    def run(self, on_turn: Callable[[Decision], None]) -> Decision:
        prompt = briefing.news(self.board, self._id)
        if tests := turn.challenger_tests(read_attempt(self.board.home, self.key)):
            prompt += f"\n\n{tests}\n"
        self.launch.transcript.add("prompt", prompt)
        decision = None
        while True:
            is_optional = decision is not None and decision.summary.startswith(ASKS_FOR_TEST)
            decision = self._see_turn_through(prompt)
            if is_optional and decision and decision.stop in ("failed", "budget", "blocked"):
                decision = self._unless_still_proven(decision)
            # An unheard message may change the work, so judging it now would waste a turn.
            if not decision and not self.mailbox.read().messages:
                challenger = configured_challenger(self.board.config)
                decision = turn.judge_turn(
                    self.board, self._id, self.limits, self.job, self.launch.folder, challenger
                )
            if decision and decision.stop in _FINAL_STOPS:
                return decision
            messages = self.mailbox.take_messages()
            if decision and decision.stop:
                if not messages:
                    return decision
                turn.begin(self.board, self._id)
            elif decision:
                on_turn(decision)
                self.launch.transcript.add("prompt", decision.feedback)
            told = decision.feedback if decision else ""
            prompt = self._prompt(told, messages, with_brief=not self.agent.remembers)

    def _prompt(self, text: str, messages: Sequence[str], *, with_brief: bool) -> str:
        for message in messages:
            self.launch.transcript.add("person", message)
        brief = briefing.working_brief(self.board, self.key) if with_brief else ""
        parts = (brief, text, *map(feedback.for_message, messages))
        return "\n\n".join(filter(None, parts)).removesuffix("\n") + "\n"

    def _unless_still_proven(self, end: Decision) -> Decision:
        """A turn that only advice asked for may fail without taking the proof away."""
        judged = turn.judge_turn(self.board, self._id, self.limits, self.job, self.launch.folder)
        return judged if judged.stop == "green" else end

    def _see_turn_through(self, prompt: str) -> Decision | None:
        """None if the agent ended its turn in good order, or the person interrupted it.

        After a limit, and once after a full conversation, the prompt is sent again.
        """
        has_brief = not self.agent.remembers
        was_replaced = False
        waits: list[Wait] = []  # Those in a row, with no work between them.
        while isinstance(end := self._take_turn(prompt), AgentFailed):
            trouble = end.trouble
            if end.has_worked:
                waits.clear()
            if trouble.kind == "limit" and len(waits) < _MOST_WAITS:
                waits.append(self._wait(trouble, waits))
                if reason := turn.why_idle(self.board, self.key):
                    return Decision("idle", reason)
            elif trouble.kind == "full" and not was_replaced:
                self._announce(f"the conversation is full, so a new one begins: {trouble.words}")
                was_replaced = True
            else:
                is_full = trouble.kind == "full"
                summary = f"{end}; {_FULL_AGAIN}" if is_full else str(end)
                return Decision("failed", summary, trouble=summary)
            if self.job.cancel.is_set():
                return STOPPED
            lacks_brief = not (has_brief or self.agent.remembers)
            prompt = self._prompt(prompt, self.mailbox.take_messages(), with_brief=lacks_brief)
            has_brief = has_brief or lacks_brief
        return end

    def _take_turn(self, prompt: str) -> Decision | AgentFailed | None:
        if self.job.cancel.is_set():
            return STOPPED
        if spent := self._out_of_money():
            return spent
        self._claim()
        this_turn = self.job.child(until=self._watch)
        failure = None
        try:
            self.agent.take_turn(prompt, this_turn)
        except AgentFailed as error:
            failure = error
        was_cancelled = this_turn.cancel.is_set()
        self._claim()
        if self.job.cancel.is_set():
            return STOPPED
        if (late := self._limit_reached) and isinstance(failure, AgentHung):
            summary = f"{late.summary}: {failure}"
            is_dead = late.stop == "budget" and not failure.has_ever_answered
            return late._replace(summary=summary, trouble=summary if is_dead else "")
        return late if was_cancelled else failure

    def _wait(self, trouble: Trouble, earlier: Sequence[Wait]) -> Wait:
        home = self.board.home
        now = time.time()
        wait = next_wait(trouble, earlier, now)
        change_loop(home, self._id, lambda x: x._replace(waits=(*x.waits, wait), phase="limited"))
        change_session(home, self._id, lambda s: s.doing("working", wait.describe()))
        self._announce(wait.describe())

        def is_called_off() -> bool:
            mail = self.mailbox.read()
            return mail.try_now >= now or mail.interrupt or bool(self._overdue())

        called_off = self.job.child(until=is_called_off).cancel
        # The time of day decides, since timers stand still while the machine sleeps.
        while (left := wait.until - time.time()) > 0 and not turn.why_idle(self.board, self.key):
            if called_off.wait(min(left, _IDLE_POLL_SECONDS)):
                break
        ended = wait._replace(until=time.time())
        change_loop(
            home, self._id, lambda x: x._replace(waits=(*x.waits[:-1], ended), phase="waiting")
        )
        change_session(home, self._id, lambda s: s.doing("working", ""))
        return ended

    def _announce(self, notice: str) -> None:
        self.launch.transcript.add("notice", notice)
        self.on_notice(notice)

    def _watch(self) -> bool:
        """Show what the agent is doing, and say whether its turn must end."""
        self.agent.publish()
        self._limit_reached = self._overdue()
        return bool(self._limit_reached) or self.mailbox.read().interrupt

    def _claim(self) -> None:
        """The agent's own hooks may have reported its process, and that it ended."""
        change_session(
            self.board.home, self._id, lambda s: s.doing("working")._replace(pid=os.getpid())
        )

    def _out_of_money(self) -> Decision | None:
        """Gates cost nothing, so only a turn or a wait is ended for this."""
        if not (self.night and self.night.max_cost):
            return None
        self._next_count = time.monotonic() + _COUNT_SECONDS
        spent = self.night.out_of_money(own_sessions(self.board.home))
        return _cut_short(spent) if spent else None

    def _overdue(self) -> Decision | None:
        session = read_session(self.board.home, self._id) or Session(self._id)
        if not session.quest:
            return Decision("idle", "the session was detached")
        if time.monotonic() >= self._next_count and (spent := self._out_of_money()):
            return spent
        blocked_since = session.since if session.state == "blocked" else 0.0
        return overdue(session.loop or Loop(math.inf), self.limits, time.time(), blocked_since)
