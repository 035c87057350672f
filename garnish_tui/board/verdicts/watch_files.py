"""Checking again whenever a project's files change."""

import os
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path
from threading import Event

from garnish_tui.base.file_stamp import file_stamp
from garnish_tui.board.board import Board
from garnish_tui.board.verdicts.freshness import code_in
from garnish_tui.board.verdicts.run_log import MERGED, UNREADABLE, Run
from garnish_tui.gates.tree_hash import UnreadableTree, read_tree

QUIET_SECONDS = 0.3
_BUSY_SHARE = 0.05


def watch(
    board: Board,
    folder: Path,
    stop: Event,
    check: Callable[[], list[Run]],
    report: Callable[[list[Run]], None] = lambda runs: None,
) -> None:
    """Call ``check`` now, and after every burst of changes, until stopped."""
    disturbed: set[str] = set()
    while not stop.is_set():
        runs = check()
        after = _state(board.home, folder)
        earlier, disturbed = disturbed, {run.stale_reason for run in runs if run.was_disturbed}
        # An edit during the run is owed another. The same "edit" twice running is the gate's own.
        owed = _outdated(board.home, folder, runs) and not (disturbed and disturbed == earlier)
        report(runs)
        if not owed:
            _wait_for_change(board.home, folder, after, stop)
            disturbed = set()


def _outdated(home: Path, folder: Path, runs: list[Run]) -> bool:
    digests = code_in(home, str(folder)).digests
    local = (run for run in runs if not run.verdict.head and run.tree not in (MERGED, UNREADABLE))
    return bool(digests) and any(run.tree not in digests for run in local)


def _wait_for_change(home: Path, folder: Path, checked: Hashable, stop: Event) -> None:
    """Until the files differ from those checked and have come to rest."""
    last, pause = checked, QUIET_SECONDS
    while not stop.wait(pause):
        started = time.monotonic()
        state = _state(home, folder)
        if state == last != checked:
            return
        last, pause = state, max(QUIET_SECONDS, (time.monotonic() - started) / _BUSY_SHARE)


def _state(home: Path, folder: Path) -> Hashable:
    with suppress(UnreadableTree):
        if tree := read_tree(folder, ignoring=home):
            return tree.digest
    stamps = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and Path(parent, name) != home]
        for name in names:
            stamps.append((parent, name, file_stamp(Path(parent, name))))
    return hash(frozenset(stamps))
