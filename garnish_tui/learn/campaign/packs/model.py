"""The model of loaded, validated packs. It is plain data, so it loads quickly from the cache."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, NewType

PackId = NewType("PackId", str)
LevelId = NewType("LevelId", str)
QuestId = NewType("QuestId", str)
FeatureId = NewType("FeatureId", str)

TRACKS = ("linux", "docker", "kubernetes")  # Of missions, in playing order.


def local_id(reference: str) -> QuestId:
    """The quest's own id, from either ``quest-id`` or ``pack-id/quest-id``."""
    return QuestId(reference.rpartition("/")[2])


class PackQuest(NamedTuple):
    id: QuestId
    pack: PackId
    level: LevelId
    title: str
    description: str  # Markdown.
    xp: int
    required: bool
    checks: Sequence[Mapping[str, Any]]  # As written, and known to be valid.
    prereqs: Sequence[QuestId] = ()  # Those in other packs included.
    unlocks: Sequence[FeatureId] = ()
    hints: Sequence[str] = ()
    mission: Mapping[str, Any] | None = None  # As written. It is won in a lab, and has no checks.
    solution: str = ""  # A shell script, which only `pack test` runs.

    @property
    def track(self) -> str:
        """The mission's track. Empty for a quest that is not a mission."""
        return self.mission.get("track", TRACKS[0]) if self.mission else ""

    @property
    def unsupported(self) -> bool:
        return self.track == "kubernetes"


class Level(NamedTuple):
    id: LevelId
    pack: PackId
    title: str
    description: str
    order: int
    quests: Sequence[QuestId]  # In playing order: each after its prerequisites, else by id.
    unlocks: Sequence[FeatureId] = ()
    is_world: bool = False  # It holds missions, and is never locked.


class Pack(NamedTuple):
    id: PackId
    title: str
    description: str
    version: str
    levels: Sequence[Level]
    quests: Sequence[PackQuest]
    folder: Path
    needs_agent: bool = True
    checks_own_folder: bool = False  # It checks a folder that the learner names, not the sandbox.
    shipped: bool = False
    trusted: bool = False  # Whether its commands, as they are now, may run.
    commands: Sequence[str] = ()  # The commands of its checks, as they are shown to a person.

    @property
    def ladder(self) -> list[Level]:
        """The levels that are not worlds."""
        return [level for level in self.levels if not level.is_world]

    @property
    def worlds(self) -> list[Level]:
        return [level for level in self.levels if level.is_world]

    @property
    def missions(self) -> list[PackQuest]:
        return [quest for quest in self.quests if quest.mission]


class Rejected(NamedTuple):
    folder: Path
    problems: Sequence[str]  # Each is ``file:line: what is wrong``.


@dataclass(frozen=True)
class Library:
    """The packs in play. No two of them share the id of a quest or a level."""

    packs: Sequence[Pack] = ()
    rejected: Sequence[Rejected] = ()
    notices: Sequence[str] = ()  # Such as which pack shadows which.

    @cached_property
    def by_id(self) -> dict[PackId, Pack]:
        return {pack.id: pack for pack in self.packs}

    @cached_property
    def quests(self) -> dict[QuestId, PackQuest]:
        return {quest.id: quest for pack in self.packs for quest in pack.quests}

    @cached_property
    def levels(self) -> dict[LevelId, Level]:
        return {level.id: level for track in self.tracks for level in track}

    @cached_property
    def mission_packs(self) -> list[Pack]:
        """The packs that have missions, each without its other quests."""
        packs = (p._replace(levels=p.worlds, quests=p.missions) for p in self.packs if p.worlds)
        return sorted(packs, key=lambda pack: TRACKS.index(pack.quests[0].track))

    @cached_property
    def tracks(self) -> list[list[Level]]:
        """The ladders, and then the worlds of each pack of missions, which are never locked."""
        return [*self.ladders, *(list(pack.levels) for pack in self.mission_packs)]

    @cached_property
    def ladders(self) -> list[list[Level]]:
        """Sequences of levels, each opening the next.

        The packs that need an agent form one, so that a course can come in parts. Every other
        pack stands alone, and can be played at once.
        """
        course = [level for pack in self.packs if pack.needs_agent for level in pack.ladder]
        alone = [pack.ladder for pack in self.packs if not pack.needs_agent]
        tracks = (levels for levels in (*alone, course) if levels)
        return [sorted(levels, key=lambda level: (level.order, level.id)) for levels in tracks]
