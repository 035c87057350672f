"""Getting a verdict on the code as it is now from every auto gate. A check is only advice."""

from collections.abc import Callable

from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.verdicts import run_gates, run_log
from garnish_tui.board.verdicts.freshness import Code, code_in
from garnish_tui.board.verdicts.gate_state import gate_states
from garnish_tui.board.verdicts.judged_folder import NoFolder, folder_for
from garnish_tui.process.job import Job
from quests_store.model import Gate


def confirm_verdicts(
    board: Board, key: str, job: Job, only: Callable[[Gate], bool] = lambda gate: True
) -> Code:
    """Run whatever is stale, has not run or could have changed unseen. Returns the code."""
    quest = board.load(key)
    try:
        folder = folder_for(board, key)
    except NoFolder:
        return code_in(board.home, None)
    latest = run_log.latest(board.home, quest.id)
    states = gate_states(quest.gates, latest, code_in(board.home, folder))
    due = {s.gate.name for s in states if s.assumed or s.state in ("unrun", "stale", "pending")}

    def is_due(gate: Gate) -> bool:
        return only(gate) and (gate.name in due or run_gates.is_cheap(gate))

    run_gates.check(board, key, folder=folder, only=is_due, job=job)
    if job.cancel.is_set():
        raise Refusal("cancelled")
    return code_in(board.home, folder)
