"""The quests that a queue could not start, and why. Every board and command reads this record."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from garnish_tui.base import paths, records
from garnish_tui.base.file_stamp import Stamp, file_stamp


class Skip(NamedTuple):
    reason: str = ""
    changed: float = 0.0  # When the quest had last changed. The skip holds only for that version.
    at: float = 0.0
    # If only another start can tell whether the cause is gone: a digest of what this one went by.
    tried_in: str = ""


class _Record(NamedTuple):
    skips: Mapping[str, Skip] = {}


def read_skips(home: Path) -> Mapping[str, Skip]:
    """By key. An open board asks every second."""
    return _read(paths.skips(home), file_stamp(paths.skips(home)))


def note_skips(home: Path, changes: Mapping[str, Skip | None]) -> None:
    """None takes a quest's skip away."""

    def changed(stored: _Record) -> _Record:
        return _Record({key: skip for key, skip in {**stored.skips, **changes}.items() if skip})

    if changes:
        records.edit(paths.skips(home), _Record, changed, durable=False)


@lru_cache(1)
def _read(path: Path, stamp: Stamp) -> Mapping[str, Skip]:
    return records.load(path, _Record).skips
