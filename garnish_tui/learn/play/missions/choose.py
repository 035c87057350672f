"""Choosing a mission, and what playing one leaves in the progress log."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from garnish_tui.base.errors import Refusal
from garnish_tui.base.spelling import suggest
from garnish_tui.base.text import counted, listed
from garnish_tui.board.board import Board
from garnish_tui.learn.campaign.missions.schema import Mission
from garnish_tui.learn.campaign.packs import mission_loader
from garnish_tui.learn.campaign.packs.discovery import MISSION_SUFFIX
from garnish_tui.learn.campaign.packs.library import read_library
from garnish_tui.learn.campaign.packs.model import Library, Pack, QuestId
from garnish_tui.learn.campaign.progress import awards, ranks
from garnish_tui.learn.campaign.progress.log import Entry
from garnish_tui.learn.campaign.progress.snapshot import read_state
from garnish_tui.learn.campaign.progress.xp_state import State
from garnish_tui.learn.play import record_progress


class Briefing(NamedTuple):
    mission: Mission
    quest_id: QuestId | None  # None for a loose file, which stays out of the log.
    world_number: int
    world_total: int  # The number of worlds in its pack and track.
    world_name: str
    stage_number: int
    stage_total: int
    hints_used: int  # A replay starts with none.
    solved: bool
    pack: str = ""

    @property
    def reward(self) -> int:
        """The XP that winning now would earn: none for a replay or a loose file."""
        if self.solved or self.quest_id is None:
            return 0
        return reward(self.mission, self.hints_used)


class Award(NamedTuple):
    xp: int
    first: bool
    discovered_commands: tuple[str, ...]  # The commands that were used for the first time.
    achievements: tuple[str, ...]  # The titles of the new ones.
    rank: str  # The player's rank afterwards.


def catalog(board: Board) -> list[Briefing]:
    """Every mission in play, in playing order."""
    library = read_library(board.home)
    state = read_state(board.home, library)
    return [each for pack in library.mission_packs for each in _briefings(library, pack, state)]


def find(board: Board, name: str | None) -> Briefing:
    """By id, number or file. Without a name, the next unsolved one that can be played."""
    if name is None:
        campaign = record_progress.read_campaign(board)
        if campaign.next_mission is None:
            if not campaign.library.mission_packs:
                raise Refusal("there are no missions: add some with `garnish pack add`")
            raise Refusal("every mission that can be played is solved: name one to replay it")
        name = campaign.next_mission.id
    briefings = catalog(board)
    by_id = {briefing.mission.id: briefing for briefing in briefings}
    if name in by_id:
        return by_id[name]
    if name.isdecimal():
        return _numbered(briefings, name.lstrip("0"))
    path = board.cwd / os.path.expanduser(name)  # noqa: PTH111 - Path's raises on ~nobody.
    if "/" in name or name.lower().endswith(MISSION_SUFFIX) or os.path.isfile(path):  # noqa: PTH113
        mission = _read(path)
        loose = Briefing(mission, None, 1, 1, mission.campaign, 1, 1, 0, False)
        return next((each for each in briefings if each.mission == mission), loose)
    advice = suggest(name, by_id, "`garnish mission ls` lists them")
    raise Refusal(f"there is no mission {name!r}; {advice}")


def reward(mission: Mission, hints_used: int) -> int:
    """The XP of a first win."""
    return ranks.reward(mission.rewards.xp, mission.rewards.hint_penalty, hints_used)


def reveal_hint(board: Board, briefing: Briefing) -> Briefing:
    """Returns the briefing with the next hint used, if one is left.

    A replay's hints are not saved.
    """
    total, quest_id = len(briefing.mission.hints), briefing.quest_id
    used = min(briefing.hints_used + 1, total)
    if quest_id is None or briefing.solved:
        return briefing._replace(hints_used=used)

    def revealing(state: State) -> list[Entry]:
        nonlocal used
        if quest_id in state.wins:
            return []
        used = max(used, min(len(state.hints.get(quest_id, ())) + 1, total))
        return awards.mission_hints(state, quest_id, used)

    record_progress.record(board, read_library(board.home), revealing)
    return briefing._replace(hints_used=used)


def note_practice(board: Board, commands: Iterable[str], pipeline: int) -> Award:
    """Log the commands that succeeded on one line, and the length of its longest pipeline."""
    counts = Counter(name for name in commands if name not in ranks.NO_PRACTICE)
    practice = {"type": "commands_practised", "commands": counts, "pipeline": pipeline}
    return _earn(board, lambda state: [practice] if counts or pipeline > state.pipeline else [])


def award(board: Board, briefing: Briefing) -> Award:
    """Call it once the lab is closed. Only a mission's first win earns anything."""

    def winning(state: State) -> list[Entry]:
        if (quest_id := briefing.quest_id) is None or quest_id in state.wins:
            return []
        opened = min(len(state.hints.get(quest_id, ())), len(briefing.mission.hints))
        used = max(briefing.hints_used, opened)
        return [awards.win(quest_id, ranks.Win(reward(briefing.mission, used), used))]

    return _earn(board, winning)


def _earn(board: Board, decide: Callable[[State], list[Entry]]) -> Award:
    before, after = record_progress.record(board, read_library(board.home), decide)
    new = (name for name in after.achievements if name not in before.logged_achievements)
    return Award(
        after.xp - before.xp,
        len(after.wins) > len(before.wins),
        tuple(name for name in after.commands if name not in before.commands),
        tuple(map(ranks.achievement_title, new)),
        after.rank,
    )


def _briefings(library: Library, pack: Pack, state: State) -> Iterator[Briefing]:
    tracks = [library.quests[level.quests[0]].track for level in pack.levels]
    for position, (level, track) in enumerate(zip(pack.levels, tracks, strict=True), 1):
        for stage, quest_id in enumerate(level.quests, 1):
            mission = Mission.model_validate(library.quests[quest_id].mission)
            solved = quest_id in state.wins
            yield Briefing(
                mission,
                quest_id,
                tracks[:position].count(track),
                tracks.count(track),
                level.title,
                stage,
                len(level.quests),
                0 if solved else min(len(state.hints.get(quest_id, ())), len(mission.hints)),
                solved,
                pack.id,
            )


def _numbered(briefings: Iterable[Briefing], number: str) -> Briefing:
    found = [each for each in briefings if str(each.mission.number) == number]
    if not found:
        raise Refusal(f"no mission has the number {number or 0}: `garnish mission ls` lists them")
    if len(found) > 1:
        ids = listed([each.mission.id for each in found], 6)
        raise Refusal(f"{len(found)} packs have a mission {number}: name it by its id ({ids})")
    return found[0]


def _read(path: Path) -> Mission:
    if os.path.isdir(path):  # noqa: PTH112 - Path's raises on a name that is too long.
        raise Refusal(f"{path} is a folder: name one mission's file, or use `garnish pack add`")
    if not os.path.lexists(path):
        raise Refusal(f"there is no file {path}")
    source = mission_loader.read_source(path)
    mission = mission_loader.read_mission(source)
    if mission is None or source.problems:
        first, *others = source.problems
        more = f" (and {counted(len(others), 'more problem')}: see `garnish pack validate`)"
        raise Refusal(first + (more if others else ""))
    return mission
