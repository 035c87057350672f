"""Turning a quest in, which takes proof or a recorded override."""

from contextlib import suppress
from pathlib import Path

from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.verdicts import run_gates, run_log
from garnish_tui.board.verdicts.freshness import code_for
from garnish_tui.board.verdicts.gate_state import GateState, gate_states
from garnish_tui.board.verdicts.project_folder import NoFolder
from quests_store.folder import Change
from quests_store.model import Quest
from quests_store.timestamps import timestamp


class Unproven(Refusal):
    def __init__(self, quest: Quest, unmet: list[GateState]) -> None:
        self.unmet = unmet
        gates = ", ".join(gate_state.describe() for gate_state in unmet)
        super().__init__(f"{quest.id} is not proven: {gates}. Meet them, or override with --force")


def recheck_probes(board: Board, name: str) -> None:
    """Where the gates last ran, so that all the verdicts are about one folder."""
    quest = board.load(name)
    latest = sorted(run_log.latest(board.home, quest.id).values(), key=lambda run: run.ran_at)
    folders = (Path(run.folder) for run in reversed(latest) if run.folder)
    with suppress(NoFolder):
        folder = next(filter(Path.is_dir, folders), None)
        folder = folder or run_gates.folder_for(board, name)
        run_gates.check(board, name, folder=folder, only=run_gates.is_cheap)


def turn_in(board: Board, name: str, *, force: bool = False) -> Change:
    board.person_only("turn a quest in")
    if board.load(name).status == "done":
        return board.change(name, lambda quest: quest)
    recheck_probes(board, name)
    latest = run_log.latest(board.home, board.load(name).id)
    code = code_for(board.home, latest)

    def finish(quest: Quest) -> Quest:
        # Judged under the lock, in case a gate was added or unticked a moment ago.
        unmet = [gate for gate in gate_states(quest.gates, latest, code) if not gate.holds]
        if unmet and not force:
            raise Unproven(quest, unmet)
        quest = quest.replace(status="done").without("override")
        if not unmet:
            return quest
        gates = [gate_state.describe() for gate_state in unmet]
        override = {"by": board.author, "at": timestamp(board.clock()), "gates": gates}
        return quest.replace(override=override)

    return board.change(name, finish)
