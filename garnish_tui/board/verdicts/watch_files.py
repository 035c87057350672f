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
from garnish_tui.board.verdicts.run_log import DISTURBED, MERGED, UNREADABLE, Run
from garnish_tui.gates.tree_hash import UnreadableTree, tree_digest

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
    doubts: set[str] | None = None
    known_output, was_owed = set[str](), False
    while not stop.is_set():
        runs = check()
        after = _state(board.home, folder)
        # A file that changed during the run may be an edit, which is owed another run. If the
        # same files change again, or the extra run writes new ones, the gate is the writer.
        earlier, doubts = doubts, {run.stale_reason for run in runs if run.tree == DISTURBED}
        edited = _outdated(board.home, folder, runs) and not (doubts and doubts == earlier)
        written = {name for run in runs for name in run.wrote}
        created = earlier is not None and not was_owed and not written <= known_output
        known_output, was_owed = written, edited or created
        report(runs)
        if not was_owed:
            _wait_for_change(board.home, folder, after, stop)
            doubts = set()


def _outdated(home: Path, folder: Path, runs: list[Run]) -> bool:
    code = code_in(home, folder)
    local = (run for run in runs if not run.verdict.head and run.tree not in (MERGED, UNREADABLE))
    return bool(code.digest) and any(not code.is_known_as(run.tree) for run in local)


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
