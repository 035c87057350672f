"""Keeping an overview current: a poll, which file events can trigger early."""

import time
from collections.abc import Callable, Set
from contextlib import suppress
from pathlib import Path
from threading import Event, Lock, Thread

from garnish_tui.board.board import Board
from garnish_tui.board.catalog.overview import Catalog, Overview
from garnish_tui.board.history.snapshots import Snapshotter

FIRST_BATCH = 100
BATCH = 1000
PREVIEW_BATCH = 10_000
POLL_SECONDS = 0.5
# While file events arrive, the poll is a safety net and may take this share of one core.
IDLE_SHARE = 0.002
POLL_SHARE = 0.05  # Without them.
# Working trees are polled too: this often at most, and more rarely where git is slow.
CODE_SECONDS = 1.5
CODE_SHARE = 0.01
ROSTER_SECONDS = 1.0
_FOLDERS = ("quests", "runtime", "trust")


class LiveCatalog:
    def __init__(self, board: Board, first: str = "") -> None:
        """The quest with the key ``first`` is in the first overview, however many there are."""
        self._board = board
        self._catalog = Catalog(board)
        self._snapshotter = Snapshotter(board)
        self._lock = Lock()
        self._wake, self._wake_code, self._stop = Event(), Event(), Event()
        self._watching, self._due = False, 0.0
        self._touched: set[str] = set()
        self._threads: list[Thread] = []
        # A large board opens as it was left, and the first poll follows the first paint.
        is_small = len(self._catalog.quests.summaries) <= BATCH
        self._catalog.refresh(FIRST_BATCH, None if is_small else {first} - {""})
        if self._catalog.quests.parse_first(lambda key: key == first):
            self._catalog.refresh(1, only=set())
        self._catalog.refresh_roster()

    @property
    def overview(self) -> Overview:
        return self._catalog.overview

    def start(self, on_change: Callable[[], None]) -> None:
        """``on_change`` is called from another thread whenever ``overview`` is a new one."""
        self._threads = [
            Thread(target=self._poll, args=(on_change,), name="poll", daemon=True),
            Thread(target=self._poll_code, name="code", daemon=True),
            Thread(target=self._poll_roster, args=(on_change,), name="roster", daemon=True),
            Thread(target=self._watch, name="watch", daemon=True),
            Thread(
                target=self._snapshotter.run, args=(self._look_at_all,), name="witness", daemon=True
            ),
        ]
        for thread in self._threads:
            thread.start()

    def refresh(self, only: Set[str] | None = None) -> Overview:
        """Catch up now, as after a write of one's own, with all quests or with ``only`` these."""
        with self._lock:
            self._wake.set()  # The poll reads on, should there be more than one batch.
            return self._catalog.refresh(BATCH, only)

    def index_words(self, words: Set[str]) -> Overview:
        with self._lock:
            return self._catalog.index_words(words)

    def nudge(self) -> None:
        """Look at the working trees soon: they may have changed, or the user is back."""
        self._wake_code.set()

    def close(self) -> None:
        self._stop.set()
        self._wake_code.set()
        self._wake.set()
        self._snapshotter.stop()
        for thread in self._threads:
            # The witness may be waiting for a lock that another program holds.
            thread.join(2 if thread.name == "witness" else None)
        with self._lock:
            self._catalog.close()

    def _poll(self, on_change: Callable[[], None]) -> None:
        told: Overview | None = None
        while not self._stop.is_set():
            self._wake.clear()
            with self._lock, suppress(OSError):
                self._advance()
            if told is not (latest := self.overview):
                unknown_code = latest.checked_folders - latest.code.keys()
                if told is None or told.packed_runs != latest.packed_runs or unknown_code:
                    self.nudge()
                if not latest.unread:
                    self._snapshotter.show(latest.rows)
                told = latest
                on_change()
            if not latest.unread and not self._stop.is_set():
                self._wake.wait(max(self._due - time.monotonic(), 0))

    def _advance(self) -> None:
        """Read on, or look at the files that events named, or, when that is due, at all."""
        unread, started = self.overview.unread, time.thread_time()
        if unread > BATCH and self._catalog.preview(PREVIEW_BATCH):
            return
        touched = {self._touched.pop() for _ in range(len(self._touched))}
        if unread or time.monotonic() < self._due:
            self._catalog.refresh(BATCH, touched)
            return
        self._due = due = time.monotonic() + POLL_SECONDS
        self._catalog.refresh(BATCH)
        if self._due == due:  # No one has asked again meanwhile.
            share = IDLE_SHARE if self._watching else POLL_SHARE
            self._due += min((time.thread_time() - started) / share, 60)

    def _look_at_all(self) -> None:
        self._due = 0.0
        self._wake.set()

    def _poll_code(self) -> None:
        while not self._stop.is_set():
            self._wake_code.clear()
            started = time.monotonic()
            code = self._catalog.read_code()
            cost = time.monotonic() - started
            with self._lock:
                if self.overview is not self._catalog.set_code(code):
                    self._wake.set()
            self._wake_code.wait(min(max(CODE_SECONDS, cost / CODE_SHARE), 30))

    def _poll_roster(self, on_change: Callable[[], None]) -> None:
        """Sessions die and fall silent without any file changing."""
        while not self._stop.wait(ROSTER_SECONDS):
            with self._lock, suppress(OSError):
                if self.overview is not self._catalog.refresh_roster():
                    on_change()

    def _is_news(self, path: str) -> bool:
        """The witness may record thousands of approvals. It tells us once, when it has done."""
        return not self._snapshotter.busy or Path(path).parent.name != "trust"

    def _watch(self) -> None:
        import watchfiles

        home = self._board.home
        while not self._stop.is_set():
            # The home is watched too, to learn that a folder in it was made or replaced.
            folders = [home / name for name in _FOLDERS if (home / name).is_dir()]
            names = {str(home / name) for name in ("", *_FOLDERS)}
            with suppress(OSError, RuntimeError):
                for events in watchfiles.watch(
                    home,
                    *folders,
                    watch_filter=None,
                    recursive=False,
                    step=20,
                    debounce=120,
                    stop_event=self._stop,
                    rust_timeout=1000,
                    yield_on_timeout=True,
                ):
                    if any(path in names for _, path in events):
                        break
                    if not self._watching:
                        self._watching = True
                        self._look_at_all()
                    if news := {Path(path).stem for _, path in events if self._is_news(path)}:
                        self._touched |= news
                        self._wake.set()
            if self._watching:
                self._watching = False
                self._look_at_all()
            self._stop.wait(POLL_SECONDS)
