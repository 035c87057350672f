"""Turning a quest in, which takes proof or a recorded override."""

from contextlib import suppress
from pathlib import Path

from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import views
from garnish_tui.board.proof import checking, runs
from garnish_tui.board.proof.projects import NoFolder
from garnish_tui.board.proof.standing import Standing, standings
from quests_store.folder import Change
from quests_store.model import Quest
from quests_store.stamps import timestamp


class Unproven(Refusal):
    def __init__(self, quest: Quest, unmet: list[Standing]) -> None:
        self.unmet = unmet
        gates = ", ".join(standing.describe() for standing in unmet)
        super().__init__(f"{quest.id} is not proven: {gates}. Meet them, or override with --force")


def recheck_probes(board: Board, name: str) -> None:
    """Where the gates last ran, so that all the verdicts are about one folder."""
    quest = board.load(name)
    latest = sorted(runs.latest(board.home, quest.id).values(), key=lambda run: run.ran_at)
    folders = (Path(run.folder) for run in reversed(latest) if run.folder)
    with suppress(NoFolder):
        folder = next(filter(Path.is_dir, folders), None)
        folder = folder or checking.folder_for(board, name)
        checking.check(board, name, folder=folder, only=checking.is_cheap)


def turn_in(board: Board, name: str, *, force: bool = False) -> Change:
    board.person_only("turn a quest in")
    if board.load(name).status == "done":
        return board.change(name, lambda quest: quest)
    recheck_probes(board, name)
    latest = runs.latest(board.home, board.load(name).id)
    code = views.code_for(board.home, latest)

    def finish(quest: Quest) -> Quest:
        # Judged under the lock, in case a gate was added or unticked a moment ago.
        unmet = [gate for gate in standings(quest.gates, latest, code) if not gate.holds]
        if unmet and not force:
            raise Unproven(quest, unmet)
        quest = quest.replace(status="done").without("override")
        if not unmet:
            return quest
        gates = [standing.describe() for standing in unmet]
        override = {"by": board.author, "at": timestamp(board.clock()), "gates": gates}
        return quest.replace(override=override)

    return board.change(name, finish)
