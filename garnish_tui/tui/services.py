"""The state and background work behind an open board, started and closed together."""

import sys
from collections.abc import Callable
from threading import Lock
from typing import TYPE_CHECKING

from garnish_tui.base.background import busy_workers
from garnish_tui.board.board import Board
from garnish_tui.board.catalog.live import LiveCatalog
from garnish_tui.board.history.snapshots import Snapshotter
from garnish_tui.board.history.undo import UndoStack
from garnish_tui.board.verdicts.pool import Pool
from garnish_tui.landing.conflict_watch import ConflictWatch
from garnish_tui.loop.board_queue import BoardQueue
from garnish_tui.review.live_diffstat import LiveDiffstat
from garnish_tui.sync.background import BackgroundSync

if TYPE_CHECKING:
    from garnish_tui.learn.play.auto_check import AutoChecker


class Services:
    def __init__(
        self, board: Board, on_change: Callable[[], None], *, sync_every: float, first_quest: str
    ) -> None:
        """``on_change`` is called from any thread when there is something new to draw.

        The quest with the key ``first_quest`` is read at once, however large the board is.
        """
        self._board, self._on_change = board, on_change
        self.catalog = LiveCatalog(board, first=first_quest)
        self.snapshotter = Snapshotter(board)
        self.sync = BackgroundSync(board, sync_every, lambda: self.catalog.overview.rows)
        self.diffstat = LiveDiffstat(board)
        self.conflicts = ConflictWatch(board.home, self.catalog)
        self.pool = Pool(on_change)
        self.watches = Pool(on_change, size=sys.maxsize)  # Each runs until it is cancelled.
        self.loops = BoardQueue(board, self.pool, self.catalog, on_change)
        self.undo_stack = UndoStack(board)
        self.auto_checker: AutoChecker | None = None  # Until ``start_auto_checker``.
        self.is_started = False
        self._lock, self._closed = Lock(), False

    @property
    def failures(self) -> list[str]:
        """A line for each piece of background work that is failing and being retried."""
        services = self.catalog, self.snapshotter, self.sync, self.diffstat, self.conflicts
        return [
            line
            for each in (*services, self.loops, self.auto_checker)
            if each
            for line in each.failures
        ]

    @property
    def busy_with(self) -> list[str]:
        """The work that is under way. A watch or a loop that only waits is none."""
        if not self.is_started:
            return ["starting"]
        jobs = [f"a job of {key}" for key in self.pool.running]
        return jobs + busy_workers(self._board.home)

    def start(self) -> None:
        self.catalog.rescan()  # So the board is busy until its first reading ends.
        self.snapshotter.start(self._on_change, on_approvals=self.catalog.rescan)
        self.catalog.start(self._on_catalog_change, lambda: self.snapshotter.busy)
        self.sync.start(self._on_change)
        self.diffstat.start(self._on_change)
        self.conflicts.start(self._on_change)
        self.loops.start()
        self.is_started = True

    def start_auto_checker(self) -> None:
        """This is separate from ``start`` because its imports are slow. Any thread may call it."""
        from garnish_tui.learn.play.auto_check import AutoChecker

        with self._lock:
            if not self._closed:
                self.auto_checker = AutoChecker(self._board)
                self.auto_checker.start(self._on_change)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self.sync.close()
        self.loops.close()
        self.pool.close()
        self.watches.close()
        self.diffstat.close()
        self.conflicts.close()
        if self.auto_checker:
            self.auto_checker.close()
        self.catalog.close()
        self.snapshotter.close()

    def _on_catalog_change(self) -> None:
        if not (overview := self.catalog.overview).unread:
            self.snapshotter.show(overview.rows)
            self.loops.wake()
            self.conflicts.worker.wake()
        self._on_change()
