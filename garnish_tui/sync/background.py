"""Syncing in the background of an open board, and counting how far ahead or behind it is."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Literal, NamedTuple

from garnish_tui.base.background import Worker, failures
from garnish_tui.base.errors import EXPECTED, Refusal, explain
from garnish_tui.base.file_stamp import Stamp, file_stamp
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
    """One thread does all the work. A home with no remote never imports the rest of sync."""

    def __init__(self, board: Board, every: float, rows: Callable[[], object]) -> None:
        """It syncs ``every`` so many seconds or, at 0, only fetches. New ``rows`` mean a change."""
        self.status: SyncStatus | None = None
        self._board, self._every, self._rows = board, every, rows
        self._requests: deque[tuple[str | None, Future[Outcome]]] = deque()
        self._worker = Worker("syncing", self._step)
        self._stop = self._worker.stopping
        self._on_change: Callable[[], None] = lambda: None
        self._due = 0.0
        self._counted: tuple[object, Stamp] = None, ()

    @property
    def failures(self) -> list[str]:
        return failures(self._worker)

    def start(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._worker.start(self._board.home, on_change)

    def request(self, remote: str | None = None) -> "Future[Outcome]":
        self._requests.append((remote, answer := Future["Outcome"]()))
        self._worker.wake()
        return answer

    def close(self) -> None:
        self._worker.stop()
        self._worker.join(2)  # It may be waiting for another process's sync.

    def _step(self) -> float:
        while self._requests and not self._stop.is_set():
            remote, answer = self._requests.popleft()
            if answer.set_running_or_notify_cancel():
                self._exchange(remote, answer)
        started = time.thread_time()
        rows, stamp = self._rows(), file_stamp(state_path(self._board.home))
        if rows is not self._counted[0] or stamp != self._counted[1]:
            self._count(self.status or SyncStatus())
            self._counted = rows, stamp
        cost = time.thread_time() - started
        if self.status and time.monotonic() >= self._due and not self._stop.is_set():
            self._exchange(None, Future() if self._every else None)
        return max(_LOOK_SECONDS if self.status else _UNLINKED_SECONDS, min(cost / _SHARE, 10))

    def _exchange(self, remote: str | None, answer: "Future[Outcome] | None") -> None:
        """Sync, or fetch without merging when ``answer`` is None."""
        from garnish_tui.sync import run_sync

        try:
            if answer is None:
                run_sync.count_behind(self._board, self._stop)
            else:
                self._show((self.status or SyncStatus())._replace(state="syncing", problem=""))
                answer.set_result(run_sync.sync(self._board, remote, self._stop))
        except EXPECTED as error:
            offline = isinstance(error, run_sync.Offline)
            trouble = SyncStatus(state="offline" if offline else "failed", problem=explain(error))
            self._count(trouble._replace(synced=self.status.synced if self.status else 0.0))
            if answer:
                answer.set_exception(error)
        except Exception as error:
            self._show(self.status and self.status._replace(state=""))
            if answer:
                answer.set_exception(Refusal(f"the sync failed unexpectedly: {error!r}"))
            raise
        else:
            self._count(SyncStatus())
        self._due = time.monotonic() + (self._every or PEEK_SECONDS)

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

    def _show(self, status: SyncStatus | None) -> None:
        if status != self.status:
            self.status = status
            self._on_change()
