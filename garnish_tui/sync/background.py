"""Syncing beside an open board, and knowing how the home stands with its remote."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import TYPE_CHECKING, Literal, NamedTuple

from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.board.board import Board
from garnish_tui.sync.state import SyncState, state_path

if TYPE_CHECKING:
    from garnish_tui.sync.pull import Outcome

PEEK_SECONDS = 300.0
_LOOK_SECONDS = 1.0
_UNLINKED_SECONDS = 3.0
_SHARE = 0.02  # Of one core, for counting what is ahead.


class SyncStatus(NamedTuple):
    """The counts are of quests."""

    ahead: int = 0
    behind: int = 0
    synced: float = 0.0
    state: Literal["", "syncing", "offline", "failed"] = ""
    problem: str = ""


class BackgroundSync:
    """One thread does all of it. A home with no remote never imports the rest of sync."""

    def __init__(self, board: Board, every: float, rows: Callable[[], object]) -> None:
        """It syncs ``every`` so many seconds or, at 0, only looks. New ``rows`` mean a change."""
        self.link: SyncStatus | None = None
        self._board, self._every, self._rows = board, every, rows
        self._requests: SimpleQueue[tuple[str | None, Future[Outcome]] | None] = SimpleQueue()
        self._stop = Event()
        self._thread = Thread(target=self._run, name="sync", daemon=True)
        self._on_change: Callable[[], None] = lambda: None

    def start(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._thread.start()

    def request(self, remote: str | None = None) -> "Future[Outcome]":
        self._requests.put((remote, answer := Future["Outcome"]()))
        return answer

    def close(self) -> None:
        self._stop.set()
        self._requests.put(None)
        if self._thread.is_alive():
            self._thread.join(2)  # It may be waiting for another process's sync.

    def _run(self) -> None:
        due, pause = 0.0, 0.0
        counted: tuple[object, int] = None, 0
        while not self._stop.is_set():
            with suppress(Empty):
                request = self._requests.get(timeout=pause)
                if request and request[1].set_running_or_notify_cancel():
                    self._exchange(*request)
                    due = time.monotonic() + (self._every or PEEK_SECONDS)
            started, rows, stamp = time.thread_time(), self._rows(), self._stamp()
            if rows is not counted[0] or stamp != counted[1]:
                counted = rows, stamp
                self._count(self.link or SyncStatus())
            cost = time.thread_time() - started
            pause = max(_LOOK_SECONDS if self.link else _UNLINKED_SECONDS, min(cost / _SHARE, 10))
            if self.link and time.monotonic() >= due and not self._stop.is_set():
                self._exchange(None, Future() if self._every else None)
                due = time.monotonic() + (self._every or PEEK_SECONDS)

    def _exchange(self, remote: str | None, answer: "Future[Outcome] | None") -> None:
        """With nobody to answer, it only looks."""
        from garnish_tui.sync import run_sync

        try:
            if answer is None:
                run_sync.peek(self._board, self._stop)
            else:
                self._show((self.link or SyncStatus())._replace(state="syncing", problem=""))
                answer.set_result(run_sync.sync(self._board, remote, self._stop))
        except EXPECTED as error:
            offline = isinstance(error, run_sync.Offline)
            trouble = SyncStatus(state="offline" if offline else "failed", problem=explain(error))
            self._count(trouble._replace(synced=self.link.synced if self.link else 0.0))
            if answer:
                answer.set_exception(error)
        else:
            self._count(SyncStatus())

    def _count(self, last: SyncStatus) -> None:
        try:
            if not (state := SyncState.of(self._board.home)).remote:
                return self._show(None)
            from garnish_tui.sync.run_sync import unsent

            ahead = len(unsent(self._board, state))
        except EXPECTED as error:
            return self._show(SyncStatus(state="failed", problem=explain(error)))
        # A later sync that went well, as from the command line, ends the trouble.
        trouble = last if state.synced == last.synced else SyncStatus()
        return self._show(trouble._replace(ahead=ahead, behind=state.behind, synced=state.synced))

    def _stamp(self) -> int:
        with suppress(OSError):
            return state_path(self._board.home).stat().st_ctime_ns
        return 0

    def _show(self, link: SyncStatus | None) -> None:
        if link != self.link:
            self.link = link
            self._on_change()
