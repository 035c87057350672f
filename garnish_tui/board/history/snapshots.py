"""Keeps a revision of each quest that an open board sees, in case another program overwrites it."""

import os
import shutil
import sqlite3
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from garnish_tui.base import paths
from garnish_tui.base.background import Worker, failures
from garnish_tui.base.errors import EXPECTED
from garnish_tui.board import trust
from garnish_tui.board.board import Board
from garnish_tui.board.catalog.rows import Row
from quests_store.folder import read
from quests_store.history import History, Revision
from quests_store.model import Quest
from quests_store.timestamps import timestamp

# It works in slices too short to be felt behind a key, for this share of the time.
SLICE_SECONDS = 0.003
SHARE = 0.1
_LONGEST_REST = 0.5


class Snapshotter:
    def __init__(self, board: Board) -> None:
        self.busy = False
        self._board = board
        self._rows: Mapping[str, Row] | None = None
        self._noticed: Mapping[str, Row] = {}
        self._waiting: dict[str, Row] = {}  # The last goes first.
        self._cache = _SnapshotCache(paths.cache(board.home, "witnessed-1.db"))
        self._kept: dict[str, float] | None = None  # Each file's time, as an earlier run saw it.
        self._approved = False
        self._on_approvals: Callable[[], object] = lambda: None
        self._worker = Worker("keeping history", self._work_a_slice)

    @property
    def failures(self) -> list[str]:
        return failures(self._worker)

    def start(self, on_change: Callable[[], object], on_approvals: Callable[[], object]) -> None:
        """``on_approvals`` is called once after a stretch of work that recorded any approval."""
        self._on_approvals = on_approvals
        self._worker.start(self._board.home, on_change)

    def show(self, rows: Mapping[str, Row]) -> None:
        """Any thread may call this. A row is a new object whenever its file has changed."""
        if rows is not self._rows:
            self._rows = rows
            if not self.busy:
                self._worker.wake()

    def close(self) -> None:
        self._worker.stop()
        self._worker.join(2)  # It may be waiting for a lock that another program holds.

    def _work_a_slice(self) -> float | None:
        if self._rows is None:
            return None
        self.busy, started = True, time.thread_time()
        try:
            self._queue_changed(self._rows)
            while self._waiting and time.thread_time() - started < SLICE_SECONDS:
                # What fails, as in a read-only home, is tried again at the next start.
                with suppress(*EXPECTED):
                    self._keep(self._waiting.popitem()[1])
            self._cache.save()
        finally:
            self.busy = bool(self._waiting)
        if self.busy or self._rows is not self._noticed:
            return min((time.thread_time() - started) / SHARE, _LONGEST_REST)
        self._cache.close()
        if self._approved:
            self._approved = False
            self._on_approvals()
        return None

    def _queue_changed(self, rows: Mapping[str, Row]) -> None:
        if self._kept is None:
            self._kept = self._cache.load(paths.history(self._board.home))
        if rows is self._noticed:
            return
        known, self._noticed = self._noticed, rows
        fresh = [row for key, row in self._noticed.items() if known.get(key) is not row]
        fresh = [row for row in fresh if self._kept.pop(row.key, None) != row.changed]
        # A file that changed while the board was open is the likeliest to change again.
        for row in sorted(fresh, key=lambda row: (row.key in known, row.changed)):
            self._waiting.pop(row.key, None)
            if not row.broken:
                self._waiting[row.key] = row

    def _keep(self, row: Row) -> None:
        folder = self._board.folder
        path, history = folder.path / row.file, folder.history(row.key)
        quest = read(path)
        if not history.folder.is_dir():
            _begin(history, path, quest, datetime.fromtimestamp(row.changed, UTC))
        elif (latest := history.latest()) is None or latest.deleted or latest.quest != quest:
            folder.snapshot(path)
        if quest.status == "active" and quest.gates:
            trust.assume_approval(self._board.home, row.key, quest.gates)
            self._approved = True
        self._cache.note(row.key, row.changed)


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


class _SnapshotCache:
    """Remembers which version of each file has a snapshot. Losing it only repeats work."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._database: sqlite3.Connection | None = None
        self._unsaved: list[tuple[bytes, float]] = []

    def load(self, histories: Path) -> dict[str, float]:
        """Leaves out the quests whose history someone has removed."""
        try:
            rows = self._open().execute("SELECT key, changed FROM kept").fetchall()
            present = {os.fsencode(folder.name) for folder in histories.iterdir()}
        except (sqlite3.Error, OSError):
            return {}
        return {os.fsdecode(key): changed for key, changed in rows if key in present}

    def note(self, key: str, changed: float) -> None:
        self._unsaved.append((os.fsencode(key), changed))

    def save(self) -> None:
        unsaved, self._unsaved = self._unsaved, []
        if unsaved:
            with suppress(sqlite3.Error, OSError), self._open() as database:
                database.executemany("REPLACE INTO kept VALUES (?, ?)", unsaved)

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def _open(self) -> sqlite3.Connection:
        if self._database is None:
            self._path.parent.mkdir(mode=0o700, exist_ok=True)
            database = sqlite3.connect(self._path, timeout=0.2)
            try:
                database.executescript(
                    "PRAGMA synchronous = OFF;"
                    "CREATE TABLE IF NOT EXISTS kept (key BLOB PRIMARY KEY, changed REAL);"
                )
            except sqlite3.Error:
                database.close()
                self._path.unlink(missing_ok=True)
                raise
            self._database = database
        return self._database
