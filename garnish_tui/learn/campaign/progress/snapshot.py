"""``state.json``: the progress in a form that a hook can afford to read."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from garnish_tui.base import paths
from garnish_tui.base.file_stamp import file_stamp
from garnish_tui.base.records import Record, read_record, updating
from garnish_tui.learn.campaign.folders import setup
from garnish_tui.learn.campaign.progress import log

if TYPE_CHECKING:
    from garnish_tui.learn.campaign.packs.model import Library
    from garnish_tui.learn.campaign.progress.xp_state import State


def read_snapshot(home: Path) -> Record:
    """Rebuilt first if it is missing or behind the log."""
    snapshot = read_record(paths.progress_snapshot(home))
    if snapshot.get("logStamp") == list(file_stamp(paths.progress_log(home))):
        return snapshot
    from garnish_tui.learn.campaign.packs.library import read_library

    return _refresh(home, read_library(home))[1]


def read_state(home: Path, library: "Library") -> "State":
    """Replay the log, and update the snapshot as a side effect."""
    return _refresh(home, library)[0]


def _refresh(home: Path, library: "Library") -> tuple["State", Record]:
    from garnish_tui.learn.campaign.progress.xp_state import replay

    # Stamped before it is read, so that a racing append leaves the snapshot marked as behind.
    stamp = list(file_stamp(paths.progress_log(home)))
    state = replay(log.read_log(paths.progress_log(home)), library)
    facts = state.to_json(library)
    progress = {key: facts[key] for key in ("xpTotal", "unlockSet")} | {
        "activeLevel": facts["currentLevel"],
        "packs": [pack.id for pack in library.packs],
        "logStamp": stamp,
    }
    chosen = setup(home)
    if stamp or chosen:
        with suppress(OSError):  # A home that cannot be written can still be read.
            _save(paths.course_setup(home), chosen, {})
            _save(paths.progress_snapshot(home), progress, chosen)
    return state, chosen | progress


def _save(path: Path, fields: Record, defaults: Record) -> None:
    stored = read_record(path)
    if defaults | stored | fields != stored:
        with updating(path, durable=False) as record:
            record |= defaults | record | fields
