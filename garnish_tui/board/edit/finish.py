"""Turning a quest in, which takes proof or a recorded override."""

from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.verdicts import run_gates, run_log
from garnish_tui.board.verdicts.freshness import Code, code_in
from garnish_tui.board.verdicts.gate_state import GateState, gate_states
from garnish_tui.board.verdicts.judged_folder import NoFolder, folder_for
from garnish_tui.board.verdicts.run_gates import Progress
from garnish_tui.board.workspaces import read_workspace
from quests_store.folder import Change
from quests_store.model import Quest
from quests_store.timestamps import timestamp
from quests_store.turn_in import without_turn_in


class Unproven(Refusal):
    def __init__(self, quest: Quest, unmet: list[GateState], when: str = "") -> None:
        self.unmet, self.when = unmet, when
        gates = ", ".join(gate_state.describe() for gate_state in unmet)
        self.reason = f"{gates} {when}".strip()
        way_out = "Meet them, or override with --force"
        super().__init__(f"{quest.id} is not proven: {self.reason}. {way_out}")


def confirm_verdicts(board: Board, name: str, progress: Progress | None = None) -> Code:
    """Run again whatever could be out of date unseen, and return the code to judge by.

    That is the file and git probes, and each pass that rests on an assumption.
    """
    quest = board.load(name)
    try:
        folder = folder_for(board, name)
    except NoFolder:
        return code_in(board.home, None)
    run_gates.check(board, name, folder=folder, only=run_gates.is_cheap, progress=progress)
    workspace = read_workspace(board.home, board.key(name))
    code = code_in(board.home, folder).with_ticks(workspace)
    states = gate_states(quest.gates, run_log.latest(board.home, quest.id), code)
    doubted = {state.gate.name for state in states if state.assumed}
    if not doubted or not all(state.holds for state in states):
        return code
    run_gates.check(board, name, folder=folder, only=lambda g: g.name in doubted, progress=progress)
    if progress and progress.cancel.is_set():
        raise Refusal(f"cancelled: {quest.id} was not turned in")
    return code_in(board.home, folder).with_ticks(workspace)


def turn_in(
    board: Board, name: str, *, force: bool = False, progress: Progress | None = None
) -> Change:
    board.person_only("turn a quest in")
    if board.load(name).status == "done":
        return board.change(name, lambda quest: quest)
    code = confirm_verdicts(board, name, progress)
    latest = run_log.latest(board.home, board.load(name).id)

    def finish(quest: Quest) -> Quest:
        # Judged under the lock, in case a gate was added or unticked a moment ago.
        unmet = [gate for gate in gate_states(quest.gates, latest, code) if not gate.holds]
        if unmet and not force:
            raise Unproven(quest, unmet)
        return as_done(board, quest, [gate_state.describe() for gate_state in unmet])

    return board.change(name, finish)


def as_done(board: Board, quest: Quest, unmet: list[str]) -> Quest:
    """With an override, if any gates are ``unmet``."""
    quest = without_turn_in(quest, "done")
    if not unmet:
        return quest
    return quest.replace(
        override={"by": board.author, "at": timestamp(board.clock()), "gates": unmet}
    )
