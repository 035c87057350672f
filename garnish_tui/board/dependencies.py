"""Quests that wait for other quests."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from garnish_tui.base.errors import EXPECTED, Refusal
from garnish_tui.board.attempt import current_attempt
from garnish_tui.board.cancelled import is_cancelled
from quests_store.folder import QuestFolder, read
from quests_store.model import Quest
from quests_store.triage import dependencies_of


class Dependency(NamedTuple):
    """A dependency on a missing quest has only an id. It blocks, since it is not done."""

    id: str
    key: str = ""
    title: str = ""
    status: str = ""
    is_unlanded: bool = False  # It is done, but its change has not reached its target.
    is_cancelled: bool = False
    is_stacked: bool = False  # It is proven and has not landed, so work starts from its change.

    @property
    def name(self) -> str:
        """What a person knows it by."""
        return self.title or self.id

    @property
    def blocks(self) -> bool:
        """Whether the dependant cannot be worked yet."""
        return not (self.is_finished or self.is_stacked)

    @property
    def is_finished(self) -> bool:
        return self.status == "done" and not (self.is_unlanded or self.is_cancelled)


def look_up(folder: QuestFolder, quest_id: str) -> Dependency:
    try:
        quest = read(path := folder.find(quest_id))
        is_unlanded = quest.status == "done" and current_attempt(folder.home, path.stem).is_unlanded
    except EXPECTED:
        return Dependency(quest_id)
    return Dependency(
        quest_id, path.stem, quest.title, quest.status, is_unlanded, is_cancelled(quest)
    )


def unknown_dependencies(folder: QuestFolder, quest: Quest) -> list[str]:
    """A warning for each. It is no error, since the quest may yet arrive with a sync."""
    return [
        f"depends_on: there is no quest {name!r}, so this one is blocked until you remove it"
        for name in dependencies_of(quest)
        if not look_up(folder, name).key
    ]


def refuse_cycle(folder: QuestFolder, before: Quest | None, after: Quest) -> None:
    """Only new dependencies are judged, so that a cycle made elsewhere can be undone here."""

    def waits_for(quest_id: str) -> list[str]:
        try:
            return dependencies_of(read(folder.find(quest_id)))
        except EXPECTED:
            return []

    known = dependencies_of(before) if before else []
    added = [name for name in dependencies_of(after) if name not in known]
    if path := _path_back(after.id, added, waits_for):
        raise Refusal(f"depends_on: that would make a cycle: {' → '.join(path)}")


def _path_back(start: str, first: Iterable[str], onward: Callable[[str], list[str]]) -> list[str]:
    reached_from = dict.fromkeys(first, start)
    queue = list(reached_from)
    for name in queue:
        if name == start:
            path = [start, reached_from[start]]
            while path[-1] != start:
                path.append(reached_from[path[-1]])
            return path[::-1]
        for following in onward(name):
            if following not in reached_from:
                reached_from[following] = name
                queue.append(following)
    return []
