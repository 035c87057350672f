"""Running what a turn is judged by: the auto gates, the wait for CI, and the proof."""

from collections.abc import Callable, Collection
from pathlib import Path

from garnish_tui.board.attempt import Attempt
from garnish_tui.board.board import Board
from garnish_tui.board.judge import Standing, judge
from garnish_tui.board.proof_record import Proof, claim_of
from garnish_tui.board.trust import drift_in
from garnish_tui.board.verdicts import run_log
from garnish_tui.board.verdicts.confirm import confirm_verdicts
from garnish_tui.board.verdicts.freshness import code_in
from garnish_tui.board.verdicts.judged_folder import folder_or_here
from garnish_tui.git.checkouts import checkout_of
from garnish_tui.landing.for_agent import propose
from garnish_tui.loop.stacked import after_turn
from garnish_tui.process.job import Job
from quests_store.model import Gate

CI_POLL_SECONDS = 15.0


def check_and_prove(
    board: Board, attempt: Attempt, folder: Path | None, job: Job, keep_waiting: Callable[[], bool]
) -> Standing:
    """The standing of the auto gates. ``keep_waiting`` is asked while only CI is left."""
    attempt = after_turn(board, attempt, job)
    folder = (folder or folder_or_here(board, attempt.key)).resolve()
    checked = _check(board, attempt.key, folder, job)
    while _waits_for_ci(checked) and keep_waiting():
        job.cancel.wait(CI_POLL_SECONDS)
        pending = {state.gate.name for state in checked.unmet}
        checked = _check(board, attempt.key, folder, job, pending)
    # A proof is about the workspace, so a loop that was pointed elsewhere makes none.
    workspace = attempt.workspace
    if not checked.is_met:
        return checked
    if not (workspace.is_started and checkout_of(folder) == workspace.top):
        unproved = Proof(accepted=attempt.proof.accepted)
        return _standing(board, Attempt(board.home, attempt.key, proof=unproved), folder)
    earlier = _standing(board, attempt, Path(workspace.folder))
    if earlier.proof and not (earlier.unmet or earlier.proof.merged_with):
        return earlier  # This very code is not proved twice.
    from garnish_tui.proof.prove import prove_attempt  # Most hooks never get this far.

    proved = prove_attempt(board, board.load(attempt.key), attempt, job)
    return _standing(board, attempt._replace(proof=proved.proof), Path(workspace.folder))


def _check(
    board: Board, key: str, folder: Path, job: Job, names: Collection[str] | None = None
) -> Standing:
    """What these gates, or all of them, show in the folder, whatever was proved or approved."""

    def is_named(gate: Gate) -> bool:
        return names is None or gate.name in names

    confirm_verdicts(board, key, job, is_named, folder=folder, failures_too=True, propose=propose)
    return _standing(board, Attempt(board.home, key), folder)._replace(drift=None)


def _standing(board: Board, attempt: Attempt, folder: Path) -> Standing:
    quest = board.load(attempt.key)
    runs = run_log.latest(board.home, quest.id)
    code = code_in(board.home, folder)
    drift = drift_in(board.home, attempt.key, quest)
    return judge(quest.gates, claim_of(quest), attempt, runs, code, drift).without_toggles


def _waits_for_ci(standing: Standing) -> bool:
    return {gate.state for gate in standing.unmet} == {"pending"}
