"""A pack that passed validation on its own, as plain data that can be cached."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from garnish_tui.learn.campaign.packs.model import Level, Pack, PackQuest, QuestId, local_id


class Link(NamedTuple):
    """A mention of another pack's quest, which only a library can check."""

    place: str  # As file:line.
    quest: QuestId
    target: str  # As pack-id/quest-id.


class Loaded(NamedTuple):
    folder: Path
    manifest: str  # As file:line of the pack's id.
    graph: Mapping[str, Any]  # The canonical JSON.
    order: Sequence[QuestId]  # The playing order.
    links: Sequence[Link]
    commands: Sequence[str]
    warnings: Sequence[str] = ()  # Each is ``file:line: what may surprise``.

    def as_pack(self, *, shipped: bool = False) -> Pack:
        about = self.graph["pack"]
        quests = {
            quest["id"]: PackQuest(
                quest["id"],
                about["id"],
                quest["level"],
                quest["title"],
                quest["description"],
                quest["xp"],
                quest["required"],
                quest["checks"],
                tuple(dict.fromkeys(map(local_id, quest["prereqs"]))),
                tuple(quest["unlocks"]),
                tuple(quest.get("hints", ())),
                quest.get("mission"),
                quest.get("solution", ""),
            )
            for quest in self.graph["quests"]
        }
        rank = {quest: number for number, quest in enumerate(self.order)}
        levels = [
            Level(
                level["id"],
                about["id"],
                level["title"],
                level.get("description", ""),
                level["order"],
                tuple(sorted(level["quests"], key=rank.__getitem__)),
                tuple(level["unlocks"]),
                any(quests[quest].mission for quest in level["quests"]),
            )
            for level in about["levels"]
        ]
        return Pack(
            about["id"],
            about["title"],
            about.get("description", ""),
            about["version"],
            tuple(levels),
            tuple(quests[quest] for level in levels for quest in level.quests),
            self.folder,
            needs_agent="requires" not in about or bool(about["requires"]["adapters"]),
            checks_own_folder="folder" in about,
            shipped=shipped,
            trusted=shipped or not self.commands,
            commands=tuple(self.commands),
        )
