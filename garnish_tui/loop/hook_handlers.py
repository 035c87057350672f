"""The part of answering a hook that reads quests and runs gates."""

from contextlib import suppress
from pathlib import Path
from threading import Event

from garnish_tui.agents.adapter import HOOK_SECONDS, Reply
from garnish_tui.agents.caller import Caller
from garnish_tui.agents.feedback import way_out
from garnish_tui.agents.sessions import Session, change_session
from garnish_tui.board.board import Board
from garnish_tui.board.verdicts import run_gates
from garnish_tui.board.verdicts.gate_state import GateState
from garnish_tui.board.verdicts.judged_folder import note_work
from garnish_tui.loop import attachment, briefing, turn
from garnish_tui.process.job import Cancel, Job
from quests_store.errors import QuestError, QuestNotFound

# A hook that times out lets the agent through, so we answer with time to spare.
PATIENCE_SECONDS: float = HOOK_SECONDS - 60


def news(home: Path, session: Session, room: int | None) -> str:
    """Empty if the quest cannot be read. The person is told of that when the turn ends."""
    try:
        return briefing.news(_board(home, session), session.id, room)
    except QuestError:
        return ""


def attach(home: Path, session: Session, name: str) -> None:
    attachment.attach(_board(home, session), name, session.id)


def end_of_turn(home: Path, session: Session, sent_back: bool, cancel: Event) -> Reply:
    reply = Reply()
    try:
        reply = _judged(_board(home, session), session, sent_back, cancel)
    finally:
        change_session(home, session.id, lambda stored: _after_turn(stored, reply))
    return reply


def _judged(board: Board, session: Session, sent_back: bool, cancel: Event) -> Reply:
    job = Job(Cancel(cancel, PATIENCE_SECONDS))
    if not sent_back or session.loop is None or session.loop.stop in ("green", "idle"):
        turn.begin(board, session.id)
    elif session.loop.stop:  # Someone else's hook kept the agent going: that earns no new budget.
        return Reply()
    with suppress(QuestError):  # The loop reports a quest that cannot be read.
        note_work(board, session.quest, board.cwd)  # The agent may have moved to a worktree.
    decision = turn.judge_turn(board, session.id, turn.limits_for(board), job)
    if not decision.stop:
        return Reply(refusal=decision.feedback)
    return Reply(notice="" if decision.stop == "idle" else f"Garnish: {decision.summary}")


def _after_turn(session: Session, reply: Reply) -> Session:
    return session.doing("working" if reply.refusal else "waiting", "")


def before_pull_request(home: Path, session: Session, cancel: Event) -> Reply:
    board = _board(home, session)
    try:
        quest = board.load(session.quest)
    except QuestNotFound:
        return Reply()
    guarding = {gate.name for gate in quest.gates if gate.before == "pr"}
    if quest.status == "done" or not guarding:
        return Reply()
    job = Job(Cancel(cancel, PATIENCE_SECONDS))
    runs = run_gates.check(board, session.quest, only=lambda g: g.name in guarding, job=job)
    gate_states = run_gates.states_after(board, session.quest, quest.gates, runs)
    if not (unmet := [s for s in gate_states if s.gate.name in guarding and not s.holds]):
        return Reply()
    heading = f"The quest {quest.id} has gates that must hold before a pull request is opened:"
    return Reply(refusal="\n".join([heading, *map(_why, unmet), way_out(quest.id)]))


def _why(gate_state: GateState) -> str:
    if gate_state.gate.type != "auto":
        return f"- {gate_state.describe()}: only a person can tick it, so ask them"
    evidence = f": {gate_state.run.verdict.summary}" if gate_state.run else ""
    return f"- {gate_state.describe()}{evidence}"


def _board(home: Path, session: Session) -> Board:
    cwd = Path(session.cwd) if session.cwd else None
    return Board(home, cwd=cwd, caller=Caller(session.id, session.agent))
