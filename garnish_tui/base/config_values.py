"""The settings that a user can give, with their defaults."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from garnish_tui.base.errors import Refusal
from garnish_tui.base.home import abbreviate


class LoopLimits(NamedTuple):
    """Times are in seconds. 0 lifts a limit."""

    max_iters: int = 6
    max_time: float = 20 * 60
    stuck_after: int = 3
    blocked_timeout: float = 10 * 60


class Timeouts(NamedTuple):
    gate: float = 10 * 60


class Sync(NamedTuple):
    every: float = 0  # Never by itself.


class Config(NamedTuple):
    author: str = ""
    theme: str = "dark"
    bell: bool = False
    notify: Sequence[str] = ()
    agent: Sequence[str] = ()
    agents: Mapping[str, Mapping[str, Any]] = {}  # Each has a ``command``, and may have ``acp``.
    default_agent: str = ""
    challenger: Sequence[str] = ()  # An agent's name, or a command.
    permissions: str = "edits"
    sandbox: bool = True
    jobs: int = 2
    max_cost: float = 0.0  # For one run of a queue. 0 is no limit.
    until: str = ""  # As HH:MM.
    keys: Mapping[str, Sequence[str]] = {}  # As written: the board judges and normalises them.
    timeouts: Timeouts = Timeouts()
    loop: LoopLimits = LoopLimits()
    sync: Sync = Sync()


class BadConfig(Refusal):
    def __init__(self, path: Path, faults: Iterable[tuple[int, str]]) -> None:
        self.problems = [f"{abbreviate(path)}:{line}: {what}" for line, what in sorted(faults)]
        super().__init__("; ".join(self.problems))


SECTIONS = {"keys": dict, "agents": dict, "timeouts": Timeouts, "loop": LoopLimits, "sync": Sync}
