"""The gate loop: it decides whether an agent may stop when its turn ends.

Each hook is a new process, so the loop keeps all its state in the session's ``Loop``.
"""

import time
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

from garnish_tui.agents import feedback
from garnish_tui.agents.feedback import Failure
from garnish_tui.agents.sessions import Loop, Session, change_session, read_session
from garnish_tui.base.checkouts import checkout_of
from garnish_tui.base.config import read_config
from garnish_tui.base.config_values import LoopLimits
from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.base.text import counted, listed, one_line
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import views
from garnish_tui.board.proof_record import Proof
from garnish_tui.board.verdicts import run_until_settled
from garnish_tui.board.verdicts.gate_state import GateState
from garnish_tui.board.workspaces import read_workspace
from garnish_tui.loop import briefing
from garnish_tui.process.job import Job
from garnish_tui.proof.examine import Proved
from garnish_tui.proof.prove import prove
from quests_store.errors import QuestNotFound
from quests_store.model import Comment
from quests_store.questions import gist, open_questions


class Judgement(NamedTuple):
    """``stop`` is empty to send the agent back with ``feedback``.

    Otherwise it is green, findings (the proof has open ones), asked (a question waits for a
    person), misconfigured, stuck, budget, blocked, pending (no verdict by the deadline), stopped
    (cancelled), idle (nothing to judge) or failed (the agent itself did).
    """

    stop: str
    feedback: str = ""
    summary: str = ""  # One line, for the person.


STOPPED = Judgement("stopped", summary="stopped on request")


def limits_for(board: Board) -> LoopLimits:
    return read_config(board.home).loop


def begin(board: Board, session_id: str) -> Session:
    def afresh(session: Session) -> Session:
        # A hook begins a loop at each prompt. Findings that wait for the person are not told again.
        last = session.loop
        told = last.told_findings if last and last.stop == "findings" else ""
        return session._replace(loop=Loop(since=time.time(), phase="waiting", told_findings=told))

    return change_session(board.home, session_id, afresh)


def note(board: Board, session_id: str, **changes: Any) -> None:
    """Change the session's loop, unless it was detached meanwhile."""
    change_session(
        board.home, session_id, lambda s: s._replace(loop=s.loop and s.loop._replace(**changes))
    )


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


def overdue(loop: Loop, limits: LoopLimits, blocked_since: float = 0.0) -> Judgement | None:
    """The limits that time alone can reach, for drivers to watch during a turn."""
    now = time.time()
    if blocked_since and 0 < limits.blocked_timeout <= now - blocked_since:
        waited = _span(limits.blocked_timeout)
        return Judgement("blocked", summary=f"the agent has waited {waited} for an answer")
    if 0 < limits.max_time <= now - loop.since:
        return Judgement("budget", summary=f"out of time after {_span(limits.max_time)}")
    return None


def judge_turn(
    board: Board,
    session_id: str,
    limits: LoopLimits,
    *,
    cancel: Event,
    deadline: float | None = None,
    job: Job | None = None,
    folder: Path | None = None,
) -> Judgement:
    """Run the auto gates, prove a started quest if they pass, and decide.

    It returns before ``deadline``, a ``time.monotonic()``. A session with no loop, or with one that
    has ended, begins a new one.
    """
    session = read_session(board.home, session_id) or Session(session_id)
    loop = session.loop if session.loop and not session.loop.stop else None
    try:
        if reason := why_idle(board, session.quest):
            if loop:
                note(board, session_id, stop="idle", phase="")
            return Judgement("idle", summary=reason)
        loop = loop or begin(board, session_id).loop or Loop()
        if questions := open_questions(board.load(session.quest)):
            note(board, session_id, stop="asked", phase="")
            return Judgement("asked", summary=_waiting_for(questions[-1]))
        note(board, session_id, phase="checking")
        running = loop

        def keep_waiting() -> bool:
            note(board, session_id, last_verdict="pending")
            return not (overdue(running, limits) or why_idle(board, session.quest))

        job, proof = job or Job(), None
        gates = run_until_settled.settle(
            board, session.quest, folder, job, cancel, deadline, keep_waiting
        )
        if gates and _needs_proof(board, session.quest, gates, folder):
            task = partial(_proved, board, session.quest, gates, job)
            proved = run_until_settled.before_deadline(task, job, cancel, deadline)
            proof, gates = proved or (None, None)
        if cancel.is_set():
            judgement = STOPPED
        elif gates is None:
            judgement = Judgement("pending", summary="the gates gave no verdict in time")
        elif reason := why_idle(board, session.quest):
            judgement = Judgement("idle", summary=reason)
        else:
            loop = _after(loop, gates, proof)
            judgement = _decide(board, session, loop, limits, gates, proof)
            if proof and loop.last_verdict == "findings" and not judgement.stop:
                kinds = {*loop.told_findings.split(), *(f.kind for f in proof.open_findings)}
                loop = loop._replace(told_findings=" ".join(sorted(kinds)))
    except EXPECTED as error:
        loop = (loop or Loop(time.time()))._replace(last_verdict="misconfigured")
        judgement = Judgement("misconfigured", summary=explain(error))
    loop = loop._replace(stop=judgement.stop, phase="" if judgement.stop else "waiting")
    note(board, session_id, **loop._asdict())
    return judgement


def _waiting_for(question: Comment) -> str:
    return f"{question.id} waits for an answer: {one_line(gist(question))}"


def _needs_proof(board: Board, key: str, gates: list[GateState], folder: Path | None) -> bool:
    """A proof is about the workspace, so a loop that was pointed elsewhere makes none."""
    workspace = read_workspace(board.home, key)
    if not (workspace.is_started and all(gate.holds for gate in gates)):
        return False
    return folder is None or checkout_of(folder.resolve()) == workspace.top


def _proved(board: Board, key: str, gates: list[GateState], job: Job) -> Proved:
    """A proof of this very code is not made twice."""
    seen = views.view(board, key)
    if seen.proof_state in ("proven", "findings") and not seen.attempt.proof.merged_with:
        return Proved(seen.attempt.proof, gates)
    try:
        return prove(board, key, job)
    finally:
        job.begin("", board.clock())  # The loop goes on, and is no longer proving.


def _after(loop: Loop, gates: list[GateState], proof: Proof | None) -> Loop:
    """The loop with one more verdict. Waiting for CI uses up no turn."""
    failures = _failures(gates)
    if _broken(gates):
        verdict = "misconfigured"
    elif failures:
        verdict = "fail"
    elif all(gate.holds for gate in gates):
        verdict = "findings" if proof and proof.open_findings else "green"
    else:
        return loop._replace(last_verdict="pending")
    failure = feedback.fingerprint(failures) if failures else ""
    repeats = loop.repeats + 1 if failure == loop.failure else 1
    return loop._replace(
        iterations=loop.iterations + 1,
        last_verdict=verdict,
        failure=failure,
        repeats=repeats if failure else 0,
    )


def _decide(
    board: Board,
    session: Session,
    loop: Loop,
    limits: LoopLimits,
    gates: list[GateState],
    proof: Proof | None,
) -> Judgement:
    if broken := _broken(gates):
        return Judgement("misconfigured", summary=broken)
    unmet = listed([gate.describe() for gate in gates if not gate.holds])
    late = overdue(loop, limits)
    spent = late.summary if late else ""
    if loop.last_verdict == "pending":
        return Judgement("budget" if late else "pending", summary=f"{spent or 'waiting'}: {unmet}")
    if 0 < limits.max_iters <= loop.iterations:
        spent = f"out of turns after {loop.iterations}"
    if loop.last_verdict in ("green", "findings"):
        return _decide_on_pass(board, session, loop, proof, may_go_on=not spent)
    if 0 < limits.stuck_after <= loop.repeats:
        times = counted(loop.repeats, "time")
        return Judgement("stuck", summary=f"the same failure {times} running: {unmet}")
    if spent:
        return Judgement("budget", summary=f"{spent}: {unmet}")
    where = feedback.IN_A_CLEAN_CHECKOUT if proof else ""
    notes = (where, briefing.directions(board, session), briefing.news(board, session.id))
    news = "\n\n".join(filter(None, notes))
    return Judgement("", feedback.for_failures(session.quest, _failures(gates), news), unmet)


def _decide_on_pass(
    board: Board, session: Session, loop: Loop, proof: Proof | None, may_go_on: bool
) -> Judgement:
    found = proof.open_findings if proof else []
    doubts = f"the gates pass, but it is not proven: {', '.join(f.kind for f in found)}"
    if may_go_on and any(f.kind not in loop.told_findings.split() for f in found):
        notes = (briefing.directions(board, session), briefing.news(board, session.id))
        told = ((f.kind, f.summary, f.paths) for f in found)
        news = "\n\n".join(filter(None, notes))
        return Judgement("", feedback.for_findings(session.quest, told, news), doubts)
    # Otherwise only comments send the agent back: ``news`` could also be its first brief.
    commented = any(c.status == "open" for c in board.load(session.quest).comments)
    if commented and may_go_on and (news := briefing.news(board, session.id)):
        return Judgement("", feedback.for_comments(news), "the gates pass, with new comments")
    if found:
        return Judgement("findings", summary=doubts)
    passes = f"every auto gate passes after {counted(loop.iterations, 'turn')}"
    return Judgement("green", summary=f"proven: {passes}" if proof else passes)


def _broken(gates: list[GateState]) -> str:
    runs = (gate.run for gate in gates if gate.run and gate.run.verdict.status == "error")
    return "; ".join(f"{run.gate} could not run: {run.verdict.summary}" for run in runs)


def _failures(gates: list[GateState]) -> list[Failure]:
    return [_failure(gate) for gate in gates if gate.state not in ("pass", "pending")]


def _failure(gate_state: GateState) -> Failure:
    gate, run = gate_state.gate, gate_state.run
    if run is None or run.verdict.status != "fail":
        return Failure(gate.name, gate.check, f"No proof for this code: {gate_state.describe()}")
    reason = run.verdict.summary + (
        f" ({gate_state.caveat})" if gate_state.state == "stale" else ""
    )
    return Failure(gate.name, gate.check, reason, run.verdict.output)


def _span(seconds: float) -> str:
    return f"{seconds:g} s" if seconds % 60 else f"{seconds / 60:g} min"
