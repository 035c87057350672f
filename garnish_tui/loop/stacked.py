"""Keeping a quest on its blockers' latest work: in the queue, and between its agent's turns."""

from contextlib import suppress

from garnish_tui.attempts import locks
from garnish_tui.attempts.footing import Waits
from garnish_tui.attempts.move import follow, follow_in_turn, open_conflicts, settle_conflicts
from garnish_tui.base.text import listed
from garnish_tui.board.attempt import Attempt, read_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.proof_record import Proof
from garnish_tui.board.stack import lacking_blockers
from garnish_tui.process.job import Job


def catch_up(board: Board, key: str, job: Job) -> bool:
    """Move it and prove it again. Returns whether that was done, and leaves an agent nothing."""
    from garnish_tui.proof.prove import prove_attempt  # Most hooks never get this far.

    with locks.turn(board.home, "quest", key, job.cancel):
        attempt = follow_in_turn(board, key, job)
        quest = board.load(key)
        if names := lacking_blockers(board, quest, attempt.workspace):  # It was ready a moment ago.
            raise Waits(f"it waits for {listed(names)}")
        if not attempt.workspace.has_moved or open_conflicts(attempt):
            return False
        proof = prove_attempt(board, quest, attempt, job).proof
        if not proof.gates_pass or _doubts(proof) - _doubts(attempt.proof):
            return False
        attempt.with_workspace(has_moved=False)
        return True


def before_loop(board: Board, key: str, job: Job) -> Attempt:
    """The brief then names any conflict."""
    with suppress(Waits):
        follow(board, key, job)
    return _left_to_agent(read_attempt(board.home, key))


def after_turn(board: Board, attempt: Attempt, job: Job) -> Attempt:
    """A move that conflicts is left for the next loop, since this one may be about to end."""
    attempt = settle_conflicts(attempt)
    with suppress(Waits):
        attempt = follow(board, attempt.key, job, between_turns=True)
    return _left_to_agent(attempt)


def _left_to_agent(attempt: Attempt) -> Attempt:
    return attempt.with_workspace(has_moved=False) if attempt.workspace.has_moved else attempt


def _doubts(proof: Proof) -> set[str]:
    return {finding.kind for finding in proof.open_findings}
