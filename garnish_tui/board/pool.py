"""Checks running in the background."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from garnish_tui.base.errors import Refusal
from garnish_tui.board.checking import Progress

PARALLEL_QUESTS = 4

T = TypeVar("T")


class Pool:
    """Several quests at once, and one job at a time for each."""

    def __init__(self, size: int = PARALLEL_QUESTS) -> None:
        self._threads = ThreadPoolExecutor(size, thread_name_prefix="check")
        self._running: dict[str, Progress] = {}

    @property
    def running(self) -> dict[str, Progress]:
        return dict(self._running)

    def start(self, key: str, job: Callable[[Progress], T]) -> Future[T]:
        if key in self._running:
            raise Refusal("its gates are already running")
        progress = self._running[key] = Progress()

        def work() -> T:
            try:
                return job(progress)
            finally:
                del self._running[key]

        return self._threads.submit(work)

    def cancel(self, key: str) -> None:
        if progress := self._running.get(key):
            progress.cancel.set()

    def close(self) -> None:
        """Returns once every child process is gone."""
        for key in self.running:
            self.cancel(key)
        self._threads.shutdown(cancel_futures=True)
