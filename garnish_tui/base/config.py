"""The user's settings. They are parsed only when ``config.yml`` has changed."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from garnish_tui.base import sealed
from garnish_tui.base.errors import Refusal
from garnish_tui.base.home import abbreviate
from quests_store.files import bounded

FILE = "config.yml"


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
    agent: Sequence[str] = ()
    keys: Mapping[str, Sequence[str]] = {}  # As written: the board judges and normalises them.
    timeouts: Timeouts = Timeouts()
    loop: LoopLimits = LoopLimits()
    sync: Sync = Sync()


class BadConfig(Refusal):
    def __init__(self, path: Path, faults: Iterable[tuple[int, str]]) -> None:
        self.problems = [f"{abbreviate(path)}:{line}: {what}" for line, what in sorted(faults)]
        super().__init__("; ".join(self.problems))


SECTIONS = {"keys": dict, "timeouts": Timeouts, "loop": LoopLimits, "sync": Sync}


def read_config(home: Path) -> Config:
    """Raises BadConfig."""
    if not (path := home / FILE).exists():
        return Config()
    cache, stamp = home / "cache" / "config", ""
    with suppress(OSError):  # The parser words that.
        parser = sealed.file_stamp(Path(__file__).with_name("config_file.py"))
        # The file's own stamp never recurs, so an edit just before the parser reads does no harm.
        if path.is_file():
            stamp = f"{parser} {sealed.file_stamp(path)} {bounded(path).read_bytes().hex()}"
    if stamp and (given := sealed.recall(cache, stamp)) is not None:
        return _config_from(given)
    from garnish_tui.base.config_file import ConfigFile

    sealed.keep(cache, stamp, given := ConfigFile(home).given())
    return _config_from(given)


def _config_from(given: Mapping[str, Any]) -> Config:
    """The defaults, but for what the user gave."""
    sections = {name: shape(**given.get(name, {})) for name, shape in SECTIONS.items()}
    return Config(**{**given, **sections})
