"""Background threads that never die in silence: a failure is shown, logged and retried."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event, Lock, Thread

from garnish_tui.base import paths
from garnish_tui.base.errors import EXPECTED, explain

LOG_BYTES = 128 * 1024
FIRST_RETRY_SECONDS = 0.5
LONGEST_RETRY_SECONDS = 30.0

# One round of work. It returns the seconds until the next, or None to wait for ``wake``.
Step = Callable[[], float | None]

_logging = Lock()
# The workers that were woken and have not yet caught up. One lock covers them all, so that work
# which passes from one to another is never seen as nobody's.
_behind: set["Worker"] = set()
_waking = Lock()


class Worker:
    """A thread that repeats one step until it is stopped."""

    def __init__(self, name: str, step: Step) -> None:
        """``name`` is shown to the user, as in "reading quests failed"."""
        self.name = name
        self.failure = ""  # Why the last step failed, until one succeeds.
        self.stopping = Event()  # A long step should watch this.
        self._step, self._woken = step, Event()
        self._thread: Thread | None = None
        self._home: Path | None = None

    def start(self, home: Path, on_change: Callable[[], object]) -> None:
        """``on_change`` is called from the thread whenever ``failure`` changes."""
        self._home = home
        if self._woken.is_set():
            self.wake()
        self._thread = Thread(target=self._run, args=(home, on_change), name=self.name, daemon=True)
        self._thread.start()

    def wake(self) -> None:
        with _waking:
            self._woken.set()
            if self._home and not (self.failure or self.stopping.is_set()):
                _behind.add(self)

    def stop(self) -> None:
        with _waking:
            self.stopping.set()
            self._woken.set()
            _behind.discard(self)

    def join(self, seconds: float | None = None) -> None:
        if self._thread:
            self._thread.join(seconds)

    def _run(self, home: Path, on_change: Callable[[], object]) -> None:
        retry = FIRST_RETRY_SECONDS
        while True:
            self._woken.clear()
            if self.stopping.is_set():
                return
            earlier = self.failure
            try:
                rest, self.failure, retry = self._step(), "", FIRST_RETRY_SECONDS
            except Exception as error:
                rest, self.failure = retry, _in_words(error)
                retry = min(retry * 2, LONGEST_RETRY_SECONDS)
                if self.failure != earlier:
                    log_failure(home, self.name, error)
            if self.failure != earlier:
                on_change()
            with _waking:
                has_more_to_do = rest == 0 or self._woken.is_set()
                if self.failure or not has_more_to_do:
                    _behind.discard(self)
            # A failing step ignores ``wake``, so that a stream of events cannot make it spin.
            (self.stopping if self.failure else self._woken).wait(rest)


def busy_workers(home: Path) -> list[str]:
    """The names of this home's workers that owe a step. Polling and retrying do not count."""
    with _waking:
        return [each.name for each in _behind if each._home == home]


def failures(*workers: Worker) -> list[str]:
    """A line for each worker whose last step failed."""
    return [f"{each.name} failed: {each.failure}" for each in workers if each.failure]


def log_failure(home: Path, activity: str, error: Exception) -> None:
    """Add the traceback to the home's error log, which keeps only its newest part."""
    import traceback

    from quests_store.files import write_atomically
    from quests_store.timestamps import now, timestamp

    entry = f"{timestamp(now())} {activity} failed\n{''.join(traceback.format_exception(error))}\n"
    path = paths.error_log(home)
    # In a read-only home the failure is still shown on the screen.
    with _logging, suppress(OSError):
        earlier = path.read_bytes() if path.exists() else b""
        content = earlier + entry.encode(errors="replace")
        write_atomically(path, content[-LOG_BYTES:], durable=False)


def _in_words(error: Exception) -> str:
    return explain(error) if isinstance(error, EXPECTED) else f"{type(error).__name__}: {error}"
