"""Builds the progress events to log: completions, hints, unlocks, badges and achievements."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

from garnish_tui.learn.agents.tool_locks import FEATURES
from garnish_tui.learn.campaign.packs.model import Level, Library, PackQuest, QuestId
from garnish_tui.learn.campaign.progress.log import Entry
from garnish_tui.learn.campaign.progress.ranks import Win
from garnish_tui.learn.campaign.progress.xp_state import State, given


def completion(quest: PackQuest) -> Entry:
    return given(
        type="quest_completed",
        quest_id=quest.id,
        level_id=quest.level,
        required=quest.required,
        xp=quest.xp,
    )


def win(mission: QuestId, won: Win) -> Entry:
    return {"type": "mission_completed", "quest_id": mission, **won._asdict()}


def mission_hints(state: State, mission: QuestId, count: int) -> list[Entry]:
    """Events that open whichever of the first ``count`` hints are not open yet."""
    hints = (f"hint-{number + 1}" for number in range(count))
    return [
        {"type": "hint_opened", "quest_id": mission, "hint_id": hint}
        for hint in hints
        if hint not in state.hints.get(mission, ())
    ]


def achievements(state: State, names: Iterable[str]) -> list[Entry]:
    new = (name for name in names if name not in state.logged_achievements)
    return [{"type": "achievement_award", "achievement": name} for name in new]


def pending_awards(state: State, library: Library) -> list[Entry]:
    """The unlocks, badges and achievements that are earned but not yet logged.

    Logging them makes them permanent, even if the packs change.
    """
    badges = [
        given(type="badge_award", badge=badge.name, level_id=badge.level, quest_id=badge.quest)
        for badge in state.badges
        if badge not in state.awarded
    ]
    unlocks = _missing(state, _earned(state, library))
    return [*unlocks, *badges, *achievements(state, state.achievements)]


def shortcut(state: State, library: Library, goal: Level | None, reason: str) -> list[Entry]:
    """Open a level and those before it, each with its features. Without a goal, everything."""
    levels = [level for ladder in library.ladders for level in ladder]
    if goal:
        track = next(track for track in library.ladders if goal in track)
        levels = track[: track.index(goal) + 1]
    features: set[str] = set() if goal else set(FEATURES)
    for level in levels:
        features.update(level.unlocks, *(library.quests[each].unlocks for each in level.quests))
    unlocks = [_unlock("feature", feature, reason) for feature in sorted(features)]
    return _missing(state, unlocks + [_unlock("level", level.id, reason) for level in levels])


def _earned(state: State, library: Library) -> Iterator[Entry]:
    for track in library.ladders:
        for level, following in zip_longest(track, track[1:]):
            if completed_by := state.completed_levels.get(level.id):
                done = (library.quests[each] for each in level.quests if each in state.completed)
                source = given(source_quest_id=completed_by.quest, source_level_id=level.id)
                for feature in sorted(set(level.unlocks).union(*(q.unlocks for q in done))):
                    yield _unlock("feature", feature, "quest_completed") | source
                if following:
                    yield _unlock("level", following.id, "quest_completed") | source


def _unlock(kind: str, name: str, reason: str) -> Entry:
    return {"type": "unlock", "target": {"type": kind, "id": name}, "reason": reason}


def _missing(state: State, unlocks: Iterable[Entry]) -> list[Entry]:
    held: dict[str, set[str]] = {"feature": set(state.features), "level": set(state.levels)}
    missing = []
    for unlock in unlocks:
        kind, name = unlock["target"]["type"], unlock["target"]["id"]
        if name not in held[kind]:
            held[kind].add(name)
            missing.append(unlock)
    return missing
