"""Driving a Questmaster session in tmux through the gate loop, by typing feedback to it."""

import os
import time
from collections.abc import Callable
from pathlib import Path

from garnish_tui.agents.questmaster import tmux
from garnish_tui.agents.questmaster.sessions import Sighting, sight, state_root
from garnish_tui.agents.sessions import Loop, Session, change_session, read_session
from garnish_tui.base import paths
from garnish_tui.base.config_values import LoopLimits
from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.verdicts.judged_folder import note_work
from garnish_tui.loop import attachment, driver, turn
from garnish_tui.loop.decide import STOPPED, Decision, overdue
from garnish_tui.process.job import Job

_POLL_SECONDS = 0.1
_PATIENCE_SECONDS = 5.0  # With a state file that cannot be read.


def quest_of(board: Board, session_id: str) -> str:
    """The key of the quest that a Questmaster session is on, by its link or by ours."""
    if (seen := sight(session_id)) is None:
        raise Refusal(f"there is no Questmaster session {session_id} in {state_root()}")
    ours = read_session(board.home, session_id)
    if not (name := seen.session.quest or (ours and ours.quest)):
        raise Refusal(f"{session_id} is not on a quest: attach it to an active one first")
    return board.key(name)


def run_questmaster(
    board: Board,
    session_id: str,
    limits: LoopLimits,
    job: Job,
    *,
    force: bool = False,
    folder: Path | None = None,
    on_turn: Callable[[Decision], None] | None = None,
) -> Decision:
    """Judge each turn that ends from now on. The loop's record is in our file of the same id."""
    board.person_only("start a loop")
    key = quest_of(board, session_id)
    driver.check_ready(board, key)
    if (seen := sight(session_id)) is None or not (cwd := folder or seen.session.cwd):
        raise Refusal(f"{session_id} has no folder on record: name one with --cwd")
    if not Path(cwd).is_dir():
        raise Refusal(f"{cwd}, the folder of {session_id}, is gone: name another with --cwd")
    tmux.primary_pane(session_id)
    with attachment.claiming(board.home):
        driver.make_way(board, key, force, session_id)
        _claim(board, seen.session, key, force)
    note_work(board, key, Path(cwd).resolve(), exactly=True)
    spill = paths.sessions(board.home) / f"{session_id}.feedback.md"
    decision = STOPPED
    judged = seen
    try:
        while True:
            ended = _await_turn(board, judged, limits, job)
            if isinstance(ended, Decision):
                decision = ended
                return decision
            judged = ended
            decision = turn.judge_turn(board, session_id, limits, job, Path(cwd))
            if decision.stop:
                return decision
            tmux.deliver(session_id, decision.feedback, spill)
            if on_turn:
                on_turn(decision)
    finally:
        _release(board, seen.session, decision if decision.stop else STOPPED)


def _claim(board: Board, theirs: Session, key: str, force: bool) -> None:
    def claim(ours: Session) -> Session:
        now = time.time()
        looping = ours.pid and ours.is_live(now) and ours.loop and not ours.loop.stop
        if (theirs.loop or looping) and not force:
            raise Refusal(f"{theirs.id} already has a loop: end it, or take over with --force")
        return (
            ours.attached_to(key)
            .doing("waiting")
            ._replace(
                agent=theirs.agent,
                cwd=theirs.cwd,
                pid=os.getpid(),
                loop=Loop(since=now, phase="waiting"),
                briefed=ours.briefed or bool(theirs.quest),  # Questmaster briefs whom it attaches.
            )
        )

    change_session(board.home, theirs.id, claim)


def _release(board: Board, theirs: Session, end: Decision) -> None:
    stop = end.stop or ""

    def release(ours: Session) -> Session:
        if ours.pid != os.getpid():
            return ours
        return ours.doing("stopped")._replace(
            pid=0,
            loop=ours.loop and ours.loop._replace(stop=stop, summary=end.summary, phase=""),
            quest="" if theirs.quest else ours.quest,  # A copy of its link would outlive it.
        )

    change_session(board.home, theirs.id, release)


def _await_turn(
    board: Board, judged: Sighting, limits: LoopLimits, job: Job
) -> Sighting | Decision:
    session_id, blocked_since, last_read = judged.session.id, 0.0, time.monotonic()
    while not job.cancel.wait(_POLL_SECONDS):
        ours, seen = read_session(board.home, session_id), sight(session_id)
        if ours is None or ours.loop is None:
            return Decision("idle", "the session was detached")
        if ours.pid != os.getpid():
            return Decision("stopped", "another loop took the session over")
        if seen is None or seen.event < judged.event:
            if time.monotonic() - last_read > _PATIENCE_SECONDS:
                return Decision("failed", "the session's state is gone")
            continue
        last_read, state = time.monotonic(), seen.session.state
        if seen.session.quest != judged.session.quest:
            return Decision("idle", "the session left the quest")
        if state == "stopped":
            return Decision("failed", "the session has stopped")
        if seen.turn_ended and seen.event > judged.event:
            return seen
        blocked_since = (blocked_since or time.time()) if state == "blocked" else 0.0
        if (phase := "paused" if blocked_since else "waiting") != ours.loop.phase:
            turn.note(board, session_id, phase=phase)
        if late := overdue(ours.loop, limits, time.time(), blocked_since):
            return late
    return STOPPED
