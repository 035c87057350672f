"""Jobs that run in the background: checks, set-ups and watches."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event, Lock, Thread
from typing import TypeVar

from garnish_tui.base.errors import Refusal
from garnish_tui.process.job import Cancel, Job

PARALLEL_QUESTS = 4

T = TypeVar("T")


class Busy(Refusal):
    pass


class Pool:
    """Several quests at once, and one job at a time for each.

    A long job, such as a watch, runs until it is stopped, on a thread of its own.
    """

    def __init__(
        self,
        on_change: Callable[[], object] = lambda: None,
        size: int = PARALLEL_QUESTS,
        parent: Job | None = None,
    ) -> None:
        self._threads = ThreadPoolExecutor(size, thread_name_prefix="job")
        self._all = (parent or Job()).child()
        self._running: dict[str, Job] = {}
        self._long_jobs: dict[tuple[str, str], tuple[Thread, Event]] = {}
        self._lock = Lock()
        self._on_change = on_change

    @property
    def running(self) -> dict[str, Job]:
        return dict(self._running)

    def long_jobs(self, kind: str) -> list[str]:
        """The keys of the quests with a long job of this kind."""
        jobs = dict(self._long_jobs).items()
        return [key for (of, key), (_, stop) in jobs if of == kind and not stop.is_set()]

    def start(self, key: str, task: Callable[[Job], T]) -> Future[T]:
        def work() -> T:
            try:
                return task(job)
            finally:
                del self._running[key]
                self._on_change()

        with self._lock:
            if key in self._running or self._all.cancel.is_set():
                raise Busy("its gates are already running")
            job = self._running[key] = Job(Cancel(self._all.cancel))
            future = self._threads.submit(work)
        self._on_change()
        return future

    def run(self, key: str, task: Callable[[Job], T], stop: Event) -> T | None:
        """For long jobs: wait for the quest's turn and for the result. None if stopped first."""
        while not stop.is_set():
            try:
                return self.start(key, task).result()
            except Busy:
                stop.wait(0.1)
        return None

    def start_long_job(self, kind: str, key: str, task: Callable[[Event], T]) -> Future[T]:
        if (kind, key) in self._long_jobs:
            raise Busy(f"its {kind} is still running")
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()
        stop = Cancel(self._all.cancel)

        def work() -> None:
            try:
                future.set_result(task(stop))
            except Exception as error:
                future.set_exception(error)
            finally:
                del self._long_jobs[kind, key]
                self._on_change()

        thread = Thread(target=work, name=kind)
        self._long_jobs[kind, key] = thread, stop
        thread.start()
        return future

    def stop(self, kind: str, key: str) -> None:
        if task := self._long_jobs.get((kind, key)):
            task[1].set()
            self.cancel(key)

    def cancel(self, key: str) -> None:
        if job := self._running.get(key):
            job.cancel.set()

    def close(self) -> None:
        """Returns once every child process is gone."""
        with self._lock:
            self._all.cancel.set()
        self._threads.shutdown()
        for thread, _ in list(self._long_jobs.values()):
            thread.join()
