"""Importing a player's progress from OpsQuest."""

from pathlib import Path
from typing import NamedTuple

from garnish_tui.base.errors import Refusal
from garnish_tui.base.text import counted
from garnish_tui.board.board import Board
from garnish_tui.learn.campaign.packs.library import read_library
from garnish_tui.learn.campaign.packs.source_file import Source
from garnish_tui.learn.campaign.progress import ranks
from garnish_tui.learn.campaign.progress.opsquest_profile import VERSION, Profile, missing_events
from garnish_tui.learn.play import record_progress

_FILE_NAME = "profile.json"


class ImportedProgress(NamedTuple):
    missions: list[str]
    xp: int
    achievements: list[str]
    commands: list[str]  # The commands whose practice count went up.
    hints: int
    rank: str  # The rank after the import.
    absent_missions: list[str]  # Solved in the profile, but not in any installed pack.
    unknown_achievements: list[str]


def import_profile(board: Board, path: Path) -> ImportedProgress:
    """Import the whole profile or nothing. ``path`` is the file or its folder."""
    board.person_only("import progress")
    profile = _read(path / _FILE_NAME if path.is_dir() else path)
    library = read_library(board.home)
    before, after = record_progress.record(
        board, library, lambda state: missing_events(profile, state, library)
    )
    in_play = {quest.id for pack in library.mission_packs for quest in pack.quests}
    return ImportedProgress(
        [mission for mission in after.wins if mission not in before.wins],
        after.xp - before.xp,
        [name for name in after.achievements if name not in before.achievements],
        sorted(after.commands - before.commands),
        sum(map(len, after.hints.values())) - sum(map(len, before.hints.values())),
        after.rank,
        sorted(profile.completed.keys() - in_play),
        sorted(profile.achievements.keys() - ranks.ACHIEVEMENTS),
    )


def _read(path: Path) -> Profile:
    if not path.exists():
        raise Refusal(f"there is no profile at {path}: name OpsQuest's {_FILE_NAME}")
    source = Source(path)
    source.read_json()
    fields = source.fields or {}
    if source.is_about or not (source.problems or fields.keys() & {"completed", "xp"}):
        raise Refusal(f"{path} is not an OpsQuest profile: it has neither completed nor xp")
    if isinstance(version := fields.get("version"), int | float) and version > VERSION:
        raise Refusal(f"{path} has version {version}, and Garnish reads profiles up to {VERSION}")
    if (profile := source.validate(Profile)) is None:
        first, *others = source.problems
        more = f" (and {counted(len(others), 'more problem')})" if others else ""
        raise Refusal(f"{first}{more}. Nothing was imported")
    return profile
