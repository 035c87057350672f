"""A long piece of work: what it is doing now, and the one way to stop it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from threading import Event

from garnish_tui.process.output import Output
from quests_store.model import Gate


@dataclass
class Job:
    """It lives in memory only, so a process that is killed leaves no trace of it."""

    cancel: Event = field(default_factory=Event)
    stage: str = ""  # Words for people, such as "setting up".
    is_worth_watching: bool = False  # The stage runs no gate, so only its output shows progress.
    gate: str = ""  # Empty, like the stage, while the job waits for its turn.
    waiting: tuple[str, ...] = ()
    started: datetime | None = None
    output: Output = field(default_factory=Output)
    on_stage: Callable[["Job"], object] = lambda job: None

    def begin(self, stage: str, now: datetime, *, is_worth_watching: bool = False) -> None:
        self.stage, self.gate, self.waiting, self.started = stage, "", (), now
        self.is_worth_watching = is_worth_watching
        self.output = Output()
        self.on_stage(self)

    def through(self, gates: Sequence[Gate], clock: Callable[[], datetime]) -> Iterator[Gate]:
        """Each gate in turn, shown as the one that runs."""
        names = tuple(gate.name for gate in gates)
        for count, gate in enumerate(gates, 1):
            self.gate, self.waiting, self.started = gate.name, names[count:], clock()
            yield gate
