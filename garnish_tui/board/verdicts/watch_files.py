"""Checking again whenever a project's files change."""

import os
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path
from threading import Event

from garnish_tui.base.file_stamp import file_stamp
from garnish_tui.board.board import Board
from garnish_tui.board.verdicts.freshness import read_files
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.gates.tree_hash import Tree, UnreadableTree, Writes, tree_digest

MOST_REPEATS = 5  # A gate that changes a tracked file on every run must not be run for ever.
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
    last: Writes | None = None
    is_rerun, repeats = False, 0
    while not stop.is_set():
        before = read_files(board.home, folder)
        runs = check()
        after = read_files(board.home, folder)
        checked = after.digest if isinstance(after, Tree) else _state(board.home, folder)
        report(runs)
        writes = Writes()
        if isinstance(before, Tree) and isinstance(after, Tree):
            writes = before.writes_until(after)
        repeats = repeats + 1 if is_rerun and last and writes.tracked == last.tracked else 0
        was_edited = bool(writes.tracked) and repeats < MOST_REPEATS
        # An untracked file that the last run did not write may be an edit too. It earns one run.
        has_new_file = last is not None and not writes.untracked <= last.untracked
        is_rerun = was_edited or (has_new_file and not is_rerun)
        last = writes
        _wait_for_change(board.home, folder, None if is_rerun else checked, stop)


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
        if digest := tree_digest(folder, home):
            return digest
    stamps = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and Path(parent, name) != home]
        for name in names:
            stamps.append((parent, name, file_stamp(Path(parent, name))))
    return hash(frozenset(stamps))
