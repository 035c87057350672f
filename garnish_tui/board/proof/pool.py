"""Checks and watches running in the background."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event, Lock, Thread
from typing import TypeVar

from garnish_tui.base.errors import Refusal
from garnish_tui.board.proof.checking import Progress

PARALLEL_QUESTS = 4

T = TypeVar("T")


class Busy(Refusal):
    pass


class Pool:
    """Several quests at once, and one check at a time for each.

    A *vigil*, such as a watch, lasts until it is stopped and takes no place in the pool.
    """

    def __init__(self, on_change: Callable[[], object] = lambda: None) -> None:
        self._threads = ThreadPoolExecutor(PARALLEL_QUESTS, thread_name_prefix="check")
        self._running: dict[str, Progress] = {}
        self._vigils: dict[tuple[str, str], tuple[Thread, Event]] = {}
        self._lock, self._closed = Lock(), False
        self._on_change = on_change

    @property
    def running(self) -> dict[str, Progress]:
        return dict(self._running)

    def keeping(self, kind: str) -> list[str]:
        """The keys of the quests under a vigil of this kind."""
        vigils = dict(self._vigils).items()
        return [key for (of, key), (_, stop) in vigils if of == kind and not stop.is_set()]

    def start(self, key: str, job: Callable[[Progress], T]) -> Future[T]:
        def work() -> T:
            try:
                return job(progress)
            finally:
                del self._running[key]
                self._on_change()

        with self._lock:
            if key in self._running or self._closed:
                raise Busy("its gates are already running")
            progress = self._running[key] = Progress()
            future = self._threads.submit(work)
        self._on_change()
        return future

    def run(self, key: str, job: Callable[[Progress], T], stop: Event) -> T | None:
        """For vigils: wait for the quest's turn and for the result. None if stopped first."""
        while not stop.is_set():
            try:
                return self.start(key, job).result()
            except Busy:
                stop.wait(0.1)
        return None

    def keep(self, kind: str, key: str, vigil: Callable[[Event], T]) -> Future[T]:
        if (kind, key) in self._vigils:
            raise Busy(f"its {kind} is still running")
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()
        stop = Event()

        def work() -> None:
            try:
                future.set_result(vigil(stop))
            except Exception as error:
                future.set_exception(error)
            finally:
                del self._vigils[kind, key]
                self._on_change()

        self._vigils[kind, key] = (thread := Thread(target=work, name=kind)), stop
        thread.start()
        return future

    def stop(self, kind: str, key: str) -> None:
        if vigil := self._vigils.get((kind, key)):
            vigil[1].set()
            self.cancel(key)

    def cancel(self, key: str) -> None:
        if progress := self._running.get(key):
            progress.cancel.set()

    def close(self) -> None:
        """Returns once every child process is gone."""
        with self._lock:
            self._closed = True
        vigils = list(self._vigils.values())
        for _, stop in vigils:
            stop.set()
        for key in self.running:
            self.cancel(key)
        self._threads.shutdown()
        for thread, _ in vigils:
            thread.join()
