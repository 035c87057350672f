"""A long piece of work: what it is doing now, and the one way to stop it."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from threading import Event

from garnish_tui.base.errors import Refusal
from garnish_tui.process.output import Output
from quests_store.model import Gate

POLL_SECONDS = 0.05  # How often work looks whether it was cancelled.
_ASK_SECONDS = 0.2  # A condition may read files, so it is asked less often.


class Unfinished(Refusal):
    """The work did not run to its end: it could not start, timed out or was cancelled."""


class TimedOut(Unfinished):
    pass


class Cancel(Event):
    """An event that also counts as set once its parent is, its time is up, or ``when`` holds.

    Whoever does the work asks it often, so no thread has to watch for any of these.
    """

    def __init__(
        self,
        parent: Event | None = None,
        seconds: float = math.inf,
        when: Callable[[], bool] = lambda: False,
    ) -> None:
        super().__init__()
        self._parent = parent
        self._when = when
        self._next_ask = 0.0
        self.after(seconds)

    def after(self, seconds: float) -> None:
        """Set the deadline, counting from now. It replaces the earlier one."""
        self.seconds = seconds
        self._deadline = time.monotonic() + seconds

    def is_set(self) -> bool:
        if super().is_set() or (self._parent and self._parent.is_set()):
            return True
        now = time.monotonic()
        if now >= self._next_ask:
            self._next_ask = now + _ASK_SECONDS
            if self._when():
                self.set()
        return now >= self._deadline or super().is_set()

    def wait(self, timeout: float | None = None) -> bool:
        end = math.inf if timeout is None else time.monotonic() + timeout
        while not self.is_set():
            left = end - time.monotonic()
            if left <= 0:
                return False
            # Unlike the event's own wait, this holds no lock that a signal handler could need.
            time.sleep(min(left, POLL_SECONDS))
        return True

    def cause(self) -> Unfinished:
        """Why it is set."""
        if time.monotonic() >= self._deadline:
            return TimedOut(f"timed out after {self.seconds:g} s")
        return self._parent.cause() if isinstance(self._parent, Cancel) else Unfinished("cancelled")


@dataclass
class Job:
    """It lives in memory only, so a process that is killed leaves no trace of it."""

    cancel: Cancel = field(default_factory=Cancel)
    stage: str = ""  # Words for people, such as "setting up".
    is_worth_watching: bool = False  # The stage runs no gate, so only its output shows progress.
    gate: str = ""  # Empty, like the stage, while the job waits for its turn.
    waiting: tuple[str, ...] = ()
    started: datetime | None = None
    stage_started: datetime | None = None  # ``started`` moves on with each gate.
    took_before: dict[str, float] = field(default_factory=dict)  # Seconds, by stage.
    output: Output = field(default_factory=Output)
    on_stage: Callable[["Job"], object] = lambda job: None
    has_terminal: bool = False  # Nothing else reads it, so a signer may ask for a passphrase.

    def child(self, seconds: float = math.inf, until: Callable[[], bool] = lambda: False) -> "Job":
        """A part of this job. It ends with it, and may end sooner without ending it.

        It writes to this job's output, but has stages of its own.
        """
        return Job(Cancel(self.cancel, seconds, until), output=self.output, on_stage=self.on_stage)

    def raise_if_cancelled(self) -> None:
        if self.cancel.is_set():
            raise self.cancel.cause()

    def begin(self, stage: str, now: datetime, *, is_worth_watching: bool = False) -> None:
        self.stage = stage
        self.stage_started = now
        self.is_worth_watching = is_worth_watching
        self._show("", (), now)
        self.output = Output()
        self.on_stage(self)

    def through(self, gates: Sequence[Gate], clock: Callable[[], datetime]) -> Iterator[Gate]:
        """Each gate in turn, shown as the one that runs."""
        names = tuple(gate.name for gate in gates)
        for count, gate in enumerate(gates, 1):
            self._show(gate.name, names[count:], clock())
            yield gate

    def _show(self, gate: str, waiting: tuple[str, ...], started: datetime) -> None:
        self.gate = gate
        self.waiting = waiting
        self.started = started
