"""Jobs that run in the background: checks, set-ups and watches."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Lock
from typing import TypeVar

from garnish_tui.base.errors import Refusal
from garnish_tui.process.job import Cancel, Job

PARALLEL_QUESTS = 4

T = TypeVar("T")


class Busy(Refusal):
    pass


class Pool:
    """Several quests at once, and one job at a time for each."""

    def __init__(
        self,
        on_change: Callable[[], object] = lambda: None,
        size: int = PARALLEL_QUESTS,
        parent: Job | None = None,
    ) -> None:
        self._threads = ThreadPoolExecutor(size, thread_name_prefix="job")
        self._closed = Cancel(parent.cancel if parent else None)
        self._running: dict[str, Job] = {}
        self._lock = Lock()
        self._on_change = on_change

    @property
    def running(self) -> dict[str, Job]:
        return dict(self._running)

    @property
    def is_closed(self) -> bool:
        return self._closed.is_set()

    def start(self, key: str, task: Callable[[Job], T]) -> Future[T]:
        def work() -> T:
            try:
                return task(job)
            finally:
                del self._running[key]
                self._on_change()

        with self._lock:
            if key in self._running or self._closed.is_set():
                raise Busy("its gates are already running")
            job = self._running[key] = Job(Cancel(self._closed))
            future = self._threads.submit(work)
        self._on_change()
        return future

    def run(self, key: str, task: Callable[[Job], T], caller: Job) -> T | None:
        """Wait for the quest's turn and for the result. None if the caller is cancelled first."""
        while not caller.cancel.is_set():
            try:
                return self.start(key, task).result()
            except Busy:
                caller.cancel.wait(0.1)
        return None

    def cancel(self, key: str) -> None:
        if job := self._running.get(key):
            job.cancel.set()

    def close(self) -> None:
        """Returns once every child process is gone."""
        with self._lock:
            self._closed.set()
        self._threads.shutdown()
