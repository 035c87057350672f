"""Progress as a pure function of the log and the packs. Each type of event has one rule."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from dataclasses import field as fresh
from typing import Any, NamedTuple

from garnish_tui.base.records import field
from garnish_tui.learn.campaign.packs.model import (
    FeatureId,
    Level,
    LevelId,
    Library,
    PackQuest,
    QuestId,
)
from garnish_tui.learn.campaign.progress import ranks
from garnish_tui.learn.campaign.progress.log import Entry

EPOCH = "1970-01-01T00:00:00.000Z"
SHORTCUTS = ("speedrun", "cheat")
IMPORTED = "opsquest"  # The source of events that came from a profile.


class Badge(NamedTuple):
    name: str
    level: str = ""
    quest: str = ""

    @property
    def title(self) -> str:
        if self.name in ranks.ACHIEVEMENTS:
            return ranks.achievement_title(self.name)
        return self.name.replace("no_hint", "no-hint").replace("_", " ").capitalize()


class LevelCompletion(NamedTuple):
    """When a level was completed, and by which quest."""

    at: str
    quest: str = ""


@dataclass
class State:
    """The player's progress. Only ``replay`` changes it. The dicts are in the order of the log."""

    xp: int = 0
    completed: dict[QuestId, str] = fresh(default_factory=dict)  # Each with its time of completion.
    completed_levels: dict[LevelId, LevelCompletion] = fresh(default_factory=dict)
    features: set[FeatureId] = fresh(default_factory=set)
    levels: set[LevelId] = fresh(default_factory=set)  # The unlocked levels.
    badges: list[Badge] = fresh(default_factory=list)
    awarded: set[Badge] = fresh(default_factory=set)  # The badges that the log itself names.
    hints: dict[QuestId, set[str]] = fresh(default_factory=dict)
    hinted_levels: set[LevelId] = fresh(default_factory=set)
    answers: dict[tuple[str, str], bool] = fresh(default_factory=dict)  # By quest and key.
    folders: dict[str, str] = fresh(default_factory=dict)  # By pack.
    took_shortcut: bool = False
    last_played: str = ""  # A quest's id.
    # Missions won, including those of removed packs.
    wins: dict[QuestId, ranks.Win] = fresh(default_factory=dict)
    commands: Counter[str] = fresh(default_factory=Counter)  # The commands practised in labs.
    pipeline: int = 0  # The number of commands in the longest pipeline so far.
    achievements: list[str] = fresh(default_factory=list)
    logged_achievements: set[str] = fresh(default_factory=set)
    imported_xp: int = 0  # Imported XP that no mission win accounts for.
    imported_commands: Counter[str] = fresh(default_factory=Counter)

    @property
    def rank(self) -> str:
        return ranks.rank(self.xp)

    @property
    def player_level(self) -> int:
        return self.xp // ranks.XP_PER_LEVEL + 1

    @property
    def badges_and_achievements(self) -> list[Badge]:
        """The badges and the achievements, which are shown together."""
        return [*self.badges, *map(Badge, self.achievements)]

    def earned(self, quest: PackQuest) -> int:
        """The XP earned for a quest. For a mission, that is after hint penalties."""
        if quest.id not in self.completed:
            return 0
        return self.wins[quest.id].xp if quest.mission else quest.xp

    def current_level(self, track: Iterable[Level]) -> Level | None:
        return next((level for level in track if level.id not in self.completed_levels), None)

    def to_json(self, library: Library) -> dict[str, Any]:
        """The original Garnish's keys, plus ``career``.

        The current level is the course's, if any.
        """
        current = self.current_level(level for track in library.ladders[::-1] for level in track)
        return {
            "completedQuests": list(self.completed),
            "xpTotal": self.xp,
            "completedLevels": list(self.completed_levels),
            "currentLevel": current.id if current else None,
            "unlockSet": {"features": sorted(self.features), "levels": sorted(self.levels)},
            "badges": [given(badge=b.name, levelId=b.level, questId=b.quest) for b in self.badges],
            "hintsOpened": {"quests": sorted(self.hints), "levels": sorted(self.hinted_levels)},
            "levelCompletions": [
                given(levelId=level, at=completed_by.at, sourceQuestId=completed_by.quest)
                for level, completed_by in self.completed_levels.items()
            ],
            "career": {
                "rank": self.rank,
                "level": self.player_level,
                "achievements": self.achievements,
                "commands": dict(self.commands.most_common()),
            },
        }


def given(**fields: Any) -> Entry:
    return {key: value for key, value in fields.items() if value != ""}


def replay(events: Iterable[Entry], library: Library) -> State:
    """An event of an unknown type, or one that lacks what its type needs, changes nothing."""
    builder = _StateBuilder(library)
    for event in events:
        if rule := _RULES.get(field(event, "type", "")):
            rule(builder, event)
    return builder.close()


class _StateBuilder:
    def __init__(self, library: Library) -> None:
        self.library = library
        self.state = State(levels={track[0].id for track in library.ladders})
        self.badges: dict[Badge, None] = {}
        levels = [level for ladder in library.ladders for level in ladder]
        self.required = {
            level.id: [each for each in level.quests if library.quests[each].required]
            for level in levels
        }
        self.left = {level: len(quests) for level, quests in self.required.items()}
        self.undone = {level.id: len(level.quests) for level in levels}
        for level in (level for level, left in self.left.items() if not left):
            self.state.completed_levels[level] = LevelCompletion(EPOCH)

    def quest_completed(self, event: Entry) -> None:
        state, quest_id = self.state, field(event, "quest_id", "")
        if not quest_id or quest_id in state.completed:
            return
        if (quest := self.library.quests.get(quest_id)) and quest.mission:
            return  # Another pack's quest once had this id.
        state.completed[quest_id] = at = field(event, "at", "")
        state.last_played = quest_id
        if quest is None:
            state.xp += _amount(event.get("xp"))
            return
        state.xp += quest.xp
        self.left[quest.level] -= quest.required
        self.undone[quest.level] -= 1
        if quest.required and not self.left[quest.level]:
            state.completed_levels[quest.level] = LevelCompletion(at, quest_id)
            if state.hints.keys().isdisjoint(self.required[quest.level]):
                self.badges[Badge("no_hint_clear", quest.level)] = None
        if not self.undone[quest.level]:
            self.badges[Badge("completionist", quest.level)] = None

    def mission_completed(self, event: Entry) -> None:
        """The XP comes from the event, which recorded the reward after hint penalties."""
        state, quest_id = self.state, field(event, "quest_id", "")
        if not quest_id or quest_id in state.wins:
            return
        win = ranks.Win(_amount(event.get("xp")), _amount(event.get("hints_used")))
        state.wins[quest_id] = win
        state.xp += win.xp
        if (quest := self.library.quests.get(quest_id)) and quest.mission:
            state.completed[quest_id] = at = field(event, "at", "")
            state.last_played = quest_id
            if all(each in state.wins for each in self.library.levels[quest.level].quests):
                state.completed_levels[quest.level] = LevelCompletion(at, quest_id)

    def commands_practised(self, event: Entry) -> None:
        counts = {name: _amount(count) for name, count in field(event, "commands", {}).items()}
        practised = {name: count for name, count in counts.items() if count}
        self.state.commands.update(practised)
        self.state.pipeline = max(self.state.pipeline, _amount(event.get("pipeline")))
        if event.get("source") == IMPORTED:
            self.state.imported_commands.update(practised)

    def achievement_award(self, event: Entry) -> None:
        name = field(event, "achievement", "")
        if name in ranks.ACHIEVEMENTS and name not in self.state.logged_achievements:
            self.state.achievements.append(name)
            self.state.logged_achievements.add(name)

    def unlock(self, event: Entry) -> None:
        target = field(event, "target", {})
        if (name := field(target, "id", "")) and target.get("type") in ("feature", "level"):
            (self.state.features if target["type"] == "feature" else self.state.levels).add(name)
            self.state.took_shortcut |= event.get("reason") in SHORTCUTS

    def xp_award(self, event: Entry) -> None:
        if not event.get("quest_id"):  # A quest's XP comes with its completion.
            self.state.xp += _amount(event.get("amount"))
            if event.get("source") == IMPORTED:
                self.state.imported_xp += _amount(event.get("amount"))

    def badge_award(self, event: Entry) -> None:
        badge = Badge(*(field(event, key, "") for key in ("badge", "level_id", "quest_id")))
        if badge.name:
            self.badges[badge] = None
            self.state.awarded.add(badge)

    def hint_opened(self, event: Entry) -> None:
        if quest_id := field(event, "quest_id", ""):
            self.state.hints.setdefault(quest_id, set()).add(field(event, "hint_id", ""))
            self.state.last_played = quest_id
            if level := field(event, "level_id", ""):
                self.state.hinted_levels.add(level)

    def confirm_answered(self, event: Entry) -> None:
        if quest_id := field(event, "quest_id", ""):
            self.state.answers[quest_id, field(event, "key", "")] = field(event, "yes", False)
            self.state.last_played = quest_id

    def folder_chosen(self, event: Entry) -> None:
        if folder := field(event, "folder", ""):
            self.state.folders[field(event, "pack_id", "")] = folder

    def close(self) -> State:
        has_quests = any(self.library.levels[each].quests for each in self.undone)
        if has_quests and not any(self.undone.values()):
            self.badges[Badge("completionist")] = None
        if self.state.took_shortcut and any(self.required.values()) and not any(self.left.values()):
            self.badges[Badge("speedrunner")] = None
        state = self.state
        state.badges = list(self.badges)
        earned = ranks.achieved(state.wins, state.commands, state.pipeline, self.library)
        state.achievements += (name for name in earned if name not in state.logged_achievements)
        return state


_RULES: dict[str, Callable[[_StateBuilder, Entry], None]] = {
    "quest_completed": _StateBuilder.quest_completed,
    "mission_completed": _StateBuilder.mission_completed,
    "commands_practised": _StateBuilder.commands_practised,
    "achievement_award": _StateBuilder.achievement_award,
    "unlock": _StateBuilder.unlock,
    "xp_award": _StateBuilder.xp_award,
    "badge_award": _StateBuilder.badge_award,
    "hint_opened": _StateBuilder.hint_opened,
    "confirm_answered": _StateBuilder.confirm_answered,
    "folder_chosen": _StateBuilder.folder_chosen,
}


def _amount(value: Any) -> int:
    whole = type(value) is int or (type(value) is float and value.is_integer())
    return max(int(value), 0) if whole else 0
