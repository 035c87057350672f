"""The end of an agent's turn: get the verdicts, decide, and record the decision.

Each hook is a new process, so a loop keeps all its state in the session's ``Loop``.
"""

import time
from pathlib import Path
from typing import Any

from garnish_tui.agents.commands import AgentCommand
from garnish_tui.agents.sessions import Loop, Session, change_loop, change_session, read_session
from garnish_tui.base.config import read_config
from garnish_tui.base.config_values import LoopLimits
from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.base.text import one_line
from garnish_tui.board.attempt import Attempt, read_attempt
from garnish_tui.board.board import Board
from garnish_tui.loop import briefing
from garnish_tui.loop.decide import (
    STOPPED,
    UNHELD,
    Decision,
    count_turn,
    decide,
    overdue,
    send_back,
)
from garnish_tui.loop.verdicts import check_and_prove
from garnish_tui.process.job import Job, TimedOut
from quests_store.errors import QuestNotFound
from quests_store.questions import gist, open_questions


def limits_for(board: Board) -> LoopLimits:
    return read_config(board.home).loop


def begin(board: Board, session_id: str) -> Session:
    def afresh(session: Session) -> Session:
        # A hook begins a loop at each prompt. Findings that wait for the person are not told again.
        last = session.loop
        told = last.told_findings if last and last.stop == "findings" else ""
        if last and UNHELD in last.told_findings:
            told = told or UNHELD
        loop = Loop(since=time.time(), phase="waiting", told_findings=told)
        return session._replace(loop=loop.with_spending_of(last))

    return change_session(board.home, session_id, afresh)


def note(board: Board, session_id: str, **changes: Any) -> None:
    """Change the session's loop, unless it was detached meanwhile."""
    change_loop(board.home, session_id, lambda loop: loop._replace(**changes))


def why_idle(board: Board, name: str) -> str:
    """Why a loop has nothing to do on this quest, if that is so."""
    if not name:
        return "the session is not on a quest"
    try:
        quest = board.load(name)
    except QuestNotFound:
        return f"there is no quest {name}"
    if quest.status != "active":
        return f"{quest.id} is {'a draft' if quest.status == 'wip' else 'done'}, not active"
    if not any(gate.type == "auto" for gate in quest.gates):
        return f"{quest.id} has no auto gate to judge the work by"
    return ""


def judge_turn(
    board: Board,
    session_id: str,
    limits: LoopLimits,
    job: Job,
    folder: Path | None = None,
    challenger: AgentCommand | None = None,
) -> Decision:
    """A session with no loop, or with one that has ended, begins a new one."""
    session = read_session(board.home, session_id) or Session(session_id)
    loop = session.loop if session.loop and not session.loop.stop else None
    try:
        if reason := why_idle(board, session.quest):
            if loop:
                note(board, session_id, stop="idle", summary=reason, phase="")
            return Decision("idle", reason)
        loop = loop or begin(board, session_id).loop or Loop()
        loop, decision = _judged(board, session, loop, limits, job, folder, challenger)
    except EXPECTED as error:
        loop = loop or Loop(time.time())
        if not job.cancel.is_set():
            loop = loop._replace(last_verdict="misconfigured")
            decision = Decision("misconfigured", explain(error))
        elif isinstance(job.cancel.cause(), TimedOut):
            decision = Decision("pending", "the gates gave no verdict in time")
        else:
            decision = STOPPED
    loop = loop._replace(stop=decision.stop or "", phase="" if decision.stop else "waiting")
    loop = loop._replace(summary=decision.summary if decision.stop else "")
    change_loop(board.home, session_id, loop.with_spending_of)
    return decision


def challenger_tests(attempt: Attempt) -> str:
    """What the worker is told of those that it fails."""
    if not attempt.challenge.files:
        return ""
    from garnish_tui.loop.challenge import for_worker  # Most hooks never get this far.

    return for_worker(attempt)


def _judged(
    board: Board,
    session: Session,
    loop: Loop,
    limits: LoopLimits,
    job: Job,
    folder: Path | None,
    challenger: AgentCommand | None,
) -> tuple[Loop, Decision]:
    key = session.quest
    if questions := open_questions(board.load(key)):
        last = questions[-1]
        return loop, Decision("asked", f"{last.id} waits for an answer: {one_line(gist(last))}")

    def keep_waiting() -> bool:
        note(board, session.id, last_verdict="pending")
        return not (overdue(loop, limits, time.time()) or why_idle(board, key))

    note(board, session.id, phase="checking")
    attempt = read_attempt(board.home, key)
    standing = check_and_prove(board, attempt, folder, job, keep_waiting)
    outcome = None
    if challenger and standing.is_met and standing.proof:
        from garnish_tui.loop.challenge import challenge_if_due

        outcome = challenge_if_due(board, key, challenger, job, payer=session.id)
    if outcome and outcome.result == "challenged":
        standing = check_and_prove(board, read_attempt(board.home, key), folder, job, keep_waiting)
        # These tests are news, even if the worker has heard of an earlier round's.
        loop = loop._replace(told_findings=loop.told_findings.replace("challenged", ""))
    job.raise_if_cancelled()
    if reason := why_idle(board, key):
        return loop, Decision("idle", reason)
    loop = count_turn(loop, standing)
    has_new_comments = briefing.has_new_comments(board, session.id)
    decision = decide(loop, standing, limits, time.time(), has_new_comments)
    if outcome:
        decision = decision._replace(summary=f"{decision.summary}; {outcome.summary}")
    if decision.stop:
        return loop, decision
    notes = (
        challenger_tests(read_attempt(board.home, key)),
        briefing.directions(attempt.workspace, session),
        briefing.news(board, session.id),
    )
    loop, feedback = send_back(loop, standing, key, "\n\n".join(filter(None, notes)))
    return loop, decision._replace(feedback=feedback)
