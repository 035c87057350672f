"""Keeps the overview of an open board current, from file events and a slower poll."""

import time
from collections.abc import Callable, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from garnish_tui.base import paths
from garnish_tui.base.background import Worker, failures
from garnish_tui.board.board import Board
from garnish_tui.board.catalog.catalog import Catalog
from garnish_tui.board.catalog.live_code import LiveCode
from garnish_tui.board.catalog.needs_you import Need, NeedsYou
from garnish_tui.board.catalog.overview import Overview

SMALL_BOARD = 1000  # A larger one opens from its cache, and is compared with the files after that.
SHOW_SECONDS = 0.5  # How often progress is shown during a long read.
JUDGED_AT_ONCE = 1000  # An edit waits for no more than these.
POLL_SECONDS, LONGEST_POLL_REST = 0.5, 300.0
# The share of one core that the poll may take, with file events and without them.
IDLE_SHARE = 0.001
POLL_SHARE = 0.05
ROSTER_SECONDS = 1.0


class Latest(NamedTuple):
    overview: Overview
    needs: Sequence[Need] | None  # None until every quest has been read.


class LiveCatalog:
    def __init__(self, board: Board, first: str = "") -> None:
        """The quest with the key ``first`` is in the first overview, however many there are."""
        self._board = board
        self._catalog = Catalog(board)
        self._lock = Lock()
        self._watching = False
        self._due = 0.0  # When all files are next compared with the cache.
        self._show_at = 0.0  # When the progress of a long read is next shown.
        self._touched: set[str] = set()
        self._announced: Latest | None = None
        self._on_change: Callable[[], object] = lambda: None
        self._approvals_pending: Callable[[], bool] = lambda: False
        self._poll = Worker("reading quests", self._read_quests)
        self._code = LiveCode(board.home, self._catalog, self._lock, self._poll, first)
        self._events = Worker("watching files", self._watch)
        self._workers = (
            self._poll,
            self._code.worker,
            self._events,
            Worker("reading agent sessions", self._read_roster),
        )
        self._needs_you = NeedsYou()
        self.latest = Latest(self._catalog.overview, None)
        if first:
            self._catalog.refresh({first})
        if len(self._catalog.overview.rows) <= SMALL_BOARD:
            self._catalog.refresh()
        self._catalog.refresh_roster()
        self._publish()

    @property
    def overview(self) -> Overview:
        return self.latest.overview

    @property
    def failures(self) -> list[str]:
        return failures(*self._workers)

    def start(
        self, on_change: Callable[[], object], approvals_pending: Callable[[], bool] = lambda: False
    ) -> None:
        """``on_change`` is called from another thread when ``overview`` or ``failures`` changes.

        While ``approvals_pending``, thousands of trust files may be written. Their events are
        ignored, and the writer calls ``rescan`` once at the end.
        """
        self._on_change, self._approvals_pending = on_change, approvals_pending
        for worker in self._workers:
            worker.start(self._board.home, self._on_failure_or_recovery)

    def refresh(self, only: Set[str] | None = None) -> Overview:
        """Catch up now, as after a write of one's own, with all quests or with ``only`` these."""
        rewritten = self._catalog.read_attempts(only) if only else {}
        with self._lock:
            self._poll.wake()
            self._catalog.refresh(only)
            self._code.set_attempts(rewritten)
            if self._catalog.overview.unread <= SMALL_BOARD:  # The poll reads more than that.
                while self._catalog.overview.unread:
                    self._catalog.read_batch()
            return self._publish()

    def nudge(self) -> None:
        """Read every checkout again soon: they may have changed, or the user is back."""
        self._code.reread_all()

    def put_first(self, key: str) -> None:
        """This quest's code is read before that of the others, and more often."""
        self._code.first = key

    def rescan(self) -> None:
        """Compare every file with the cache soon, and not only those that events named."""
        self._due = 0.0
        self._poll.wake()

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()
        for worker in self._workers:
            worker.join()

    def _publish(self) -> Overview:
        overview, needs = self._catalog.overview, self.latest.needs
        if overview is not self.overview or needs is None:
            if not (overview.unread or overview.from_memory):
                judged = self._needs_you.needs(overview, JUDGED_AT_ONCE)
                if unjudged := len(self._needs_you.unjudged):
                    overview = replace(overview, unread=unjudged)
                else:
                    needs = judged
            self.latest = Latest(overview, needs)
        return overview

    def _on_failure_or_recovery(self) -> None:
        with self._lock:
            if self._poll.failure or self._code.worker.failure:
                self._code.mark_unjudged()
                # Judging the needs may be what fails.
                self.latest = Latest(self._catalog.overview, None)
        self.nudge()
        self._on_change()

    def _read_quests(self) -> float:
        self._advance()
        with self._lock:
            unread = self._catalog.overview.unread
            if not unread or time.monotonic() >= self._show_at:
                self._show_at = time.monotonic() + SHOW_SECONDS
                self._publish()
        self._announce()
        return 0 if unread or self.overview.unread else max(self._due - time.monotonic(), 0)

    def _announce(self) -> None:
        """Tell of a new overview, and have the code read if the overview calls for that."""
        earlier, latest = self._announced, self.latest
        if earlier is latest:
            return
        self._announced = latest
        self._on_change()
        shown = latest.overview
        has_new_runs = earlier is None or earlier.overview.packed_runs is not shown.packed_runs
        if has_new_runs or not (shown.unread or shown.is_code_read):
            self._code.wake()

    def _advance(self) -> None:
        """Read the files that events named and the next batch, or every file when that is due."""
        unread = self._catalog.overview.unread
        started = time.thread_time()
        touched = {self._touched.pop() for _ in range(len(self._touched))}
        if (unread or time.monotonic() < self._due) and not self._poll.failure:
            with self._lock:
                if touched:
                    self._catalog.refresh(touched)
                    self._show_at = 0.0  # An edit must not wait for the next report of progress.
                self._catalog.read_batch()
            return
        self._due = due = time.monotonic() + POLL_SECONDS
        # On a large board this takes seconds, and the user's own changes must not wait for it.
        compared = self._catalog.compare()
        with self._lock:
            self._catalog.catch_up(compared)
        if self._due == due:  # No one has called ``rescan`` meanwhile.
            share = IDLE_SHARE if self._watching else POLL_SHARE
            self._due += min((time.thread_time() - started) / share, LONGEST_POLL_REST)

    def _read_roster(self) -> float:
        """Sessions are polled, because one can die or fall silent without any file changing."""
        with self._lock:
            if self._catalog.overview is not self._catalog.refresh_roster():
                self._poll.wake()
        return ROSTER_SECONDS

    def _watch(self) -> float:
        """Pass on file events until the set of folders changes."""
        import watchfiles

        home = self._board.home
        folders = (
            paths.quests(home),
            paths.verdicts(home),
            paths.trust(home),
            paths.workspaces(home),
        )
        # The home is watched too, to learn that a folder in it was made or replaced.
        names = {str(folder) for folder in (home, *folders)}
        try:
            # Where the system offers no events, as for a home that is missing, the poll suffices.
            with suppress(OSError, RuntimeError):
                for events in watchfiles.watch(
                    home,
                    *filter(Path.is_dir, folders),
                    watch_filter=None,
                    recursive=False,
                    step=50,
                    debounce=50,  # A stream of other events must not hold back an edit.
                    stop_event=self._events.stopping,
                    rust_timeout=1000,
                    yield_on_timeout=True,
                ):
                    if any(path in names for _, path in events):
                        break
                    self._set_watching(True)
                    self._note_touched([Path(path) for _, path in events])
                    if self._events.failure:
                        return 0  # Only a step that ends counts as a recovery.
        finally:
            self._set_watching(False)
        return POLL_SECONDS

    def _set_watching(self, watching: bool) -> None:
        if watching != self._watching:
            self._watching = watching
            self.rescan()

    def _note_touched(self, files: list[Path]) -> None:
        if any(file.parent == paths.workspaces(self._board.home) for file in files):
            self._code.wake()
        ignored = paths.trust(self._board.home) if self._approvals_pending() else None
        if keys := {file.stem for file in files if file.parent != ignored}:
            self._touched |= keys
            self._poll.wake()
