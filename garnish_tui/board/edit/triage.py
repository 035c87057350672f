"""Setting a quest's priority, labels and dependencies."""

from collections.abc import Sequence

from garnish_tui.board.board import Board
from quests_store.folder import Change
from quests_store.model import Quest
from quests_store.triage import dependencies_of, labels_of, with_key


def prioritise(board: Board, name: str, priority: str) -> Change:
    return board.change(name, lambda quest: with_key(quest, "priority", priority))


def relabel(board: Board, name: str, add: Sequence[str], remove: Sequence[str]) -> Change:
    def change(quest: Quest) -> Quest:
        unwanted = {label.casefold() for label in remove}
        kept = [label for label in labels_of(quest) if label.casefold() not in unwanted]
        known = {label.casefold() for label in kept}
        return with_key(quest, "labels", [*kept, *(n for n in add if n.casefold() not in known)])

    return board.change(name, change)


def depend(board: Board, name: str, other_id: str, *, wanted: bool) -> Change:
    def change(quest: Quest) -> Quest:
        others = [each for each in dependencies_of(quest) if each != other_id]
        return with_key(quest, "depends_on", [*others, other_id] if wanted else others)

    return board.change(name, change)
