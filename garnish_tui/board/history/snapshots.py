"""Keeps a revision of each quest that an open board sees, in case another program overwrites it."""

import os
import shutil
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from garnish_tui.base import paths
from garnish_tui.base.background import Worker, failures
from garnish_tui.base.errors import EXPECTED
from garnish_tui.board import trust
from garnish_tui.board.board import Board
from garnish_tui.board.catalog.row_queries import Rows
from garnish_tui.board.catalog.rows import Row
from quests_store.folder import read
from quests_store.history import History, Revision
from quests_store.model import Quest
from quests_store.timestamps import timestamp

# It works in slices too short to be felt behind a key, for this share of the time.
SLICE_SECONDS = 0.003
SHARE = 0.1
_LONGEST_REST = 0.5
_MOST_IN_A_SLICE = 10


class Snapshotter:
    def __init__(self, board: Board) -> None:
        self.busy = False
        self._board = board
        self._rows: Rows | None = None
        self._has_retried = self._approved = False
        self._on_approvals: Callable[[], object] = lambda: None
        self._worker = Worker("keeping history", self._work_a_slice)

    @property
    def failures(self) -> list[str]:
        return failures(self._worker)

    def start(self, on_change: Callable[[], object], on_approvals: Callable[[], object]) -> None:
        """``on_approvals`` is called once after a stretch of work that recorded any approval."""
        self._on_approvals = on_approvals
        self._worker.start(self._board.home, on_change)

    def show(self, rows: Rows) -> None:
        """Any thread may call this."""
        if rows is not self._rows:
            self._rows = rows
            if not self.busy:
                self._worker.wake()

    def close(self) -> None:
        self._worker.stop()
        self._worker.join(2)  # It may be waiting for a lock that another program holds.

    def _work_a_slice(self) -> float | None:
        if (rows := self._rows) is None:
            return None
        self.busy, started, tried = True, time.thread_time(), []
        try:
            if not self._has_retried:
                rows.retry_snapshots(_keys_with_history(self._board.home))
                self._has_retried = True
            for row in rows.without_snapshot(_MOST_IN_A_SLICE):
                tried.append((row, self._try_to_keep(row)))
                if time.thread_time() - started > SLICE_SECONDS:
                    break
            rows.note_snapshots(tried)
        finally:
            self.busy = bool(tried)
        if self.busy or self._rows is not rows:
            return min((time.thread_time() - started) / SHARE, _LONGEST_REST)
        if self._approved:
            self._approved = False
            self._on_approvals()
        return None

    def _try_to_keep(self, row: Row) -> bool:
        try:
            self._keep(row)
        except EXPECTED:
            return False  # What fails, as in a read-only home, is tried again at the next start.
        return True

    def _keep(self, row: Row) -> None:
        folder = self._board.folder
        path, history = folder.path / row.file, folder.history(row.key)
        quest = read(path)
        if not history.folder.is_dir():
            _begin(history, path, quest, datetime.fromtimestamp(row.changed, UTC))
        elif (latest := history.latest()) is None or latest.deleted or latest.quest != quest:
            folder.snapshot(path)
        if quest.status == "active" and quest.gates:
            trust.assume_approval(self._board.home, row.key, quest)
            self._approved = True


def _keys_with_history(home: Path) -> list[str]:
    try:
        return os.listdir(paths.history(home))  # noqa: PTH208 - a path for each would be slow.
    except OSError:
        return []


def _begin(history: History, path: Path, quest: Quest, changed: datetime) -> None:
    """Start a history without the quest's lock, which would leave a file beside every quest.

    The folder is renamed into place, and that fails if a writer got there first.
    """
    draft = History(history.folder.with_name(f".{os.urandom(8).hex()}.tmp"))
    try:
        first = Revision(1, timestamp(changed), "", "", path.name, quest)
        with draft.recording(first, durable=False):
            pass
        draft.folder.rename(history.folder)
    except OSError:
        shutil.rmtree(draft.folder, ignore_errors=True)
        raise
