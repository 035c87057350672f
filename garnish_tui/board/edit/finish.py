"""What turning a quest in takes, and what it leaves in the quest."""

from collections.abc import Container, Sequence

from garnish_tui.base.errors import Refusal
from garnish_tui.board import trust
from garnish_tui.board.board import Board
from garnish_tui.board.receipt import VERSION
from garnish_tui.board.verdicts import run_gates, run_log
from garnish_tui.board.verdicts.freshness import Code, code_in
from garnish_tui.board.verdicts.gate_state import GateState, gate_states
from garnish_tui.board.verdicts.judged_folder import NoFolder, folder_for
from garnish_tui.board.workspaces import read_workspace
from garnish_tui.process.job import Job
from quests_store.model import Gate, Quest, Receipt
from quests_store.timestamps import timestamp
from quests_store.turn_in import without_turn_in


class Unproven(Refusal):
    """``doubts`` are reasons other than gates, such as open findings."""

    def __init__(
        self, quest: Quest, unmet: list[GateState], when: str = "", doubts: Sequence[str] = ()
    ) -> None:
        self.unmet, self.when, self.doubts = unmet, when, doubts
        gates = ", ".join(gate_state.describe() for gate_state in unmet)
        self.reason = "; ".join(filter(None, [gates and f"{gates} {when}".strip(), *doubts]))
        way_out = (
            "Meet them" if unmet else "Put that right, run `garnish quest accept` on a finding"
        )
        super().__init__(
            f"{quest.id} is not proven: {self.reason}. {way_out}, or override with --force"
        )


def confirm_verdicts(
    board: Board, name: str, job: Job | None = None, proved: Container[Gate] = ()
) -> Code:
    """Run again whatever could be out of date unseen, and return the code to judge by.

    That is the file and git probes, and each pass that rests on an assumption. Gates that
    were ``proved`` in a clean checkout are left alone.
    """
    quest = board.load(name)
    try:
        folder = folder_for(board, name)
    except NoFolder:
        return code_in(board.home, None)
    run_gates.check(
        board,
        name,
        folder=folder,
        only=lambda gate: run_gates.is_cheap(gate) and gate not in proved,
        job=job,
    )
    workspace = read_workspace(board.home, board.key(name))
    code = code_in(board.home, folder).with_ticks(workspace)
    states = gate_states(
        [g for g in quest.gates if g not in proved], run_log.latest(board.home, quest.id), code
    )
    doubted = {state.gate.name for state in states if state.assumed}
    if not doubted or not all(state.holds for state in states):
        return code
    run_gates.check(board, name, folder=folder, only=lambda g: g.name in doubted, job=job)
    if job and job.cancel.is_set():
        raise Refusal(f"cancelled: {quest.id} was not turned in")
    return code_in(board.home, folder).with_ticks(workspace)


def as_done(board: Board, key: str, quest: Quest, unmet: Sequence[str], receipt: Receipt) -> Quest:
    """With its receipt, and with an override if anything is ``unmet``."""
    signed = {"by": board.author, "at": timestamp(board.clock())}
    receipt = receipt.replace(version=VERSION, **signed, proven=receipt.proven and not unmet)
    trust.note_receipt(board.home, key, receipt)
    quest = without_turn_in(quest, "done").replace(proof=receipt.to_dict())
    return quest.replace(override={**signed, "gates": list(unmet)}) if unmet else quest
