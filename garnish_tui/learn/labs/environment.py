"""The interface between a mission's session and its lab."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple, Protocol

from garnish_tui.base.errors import Refusal
from garnish_tui.learn.campaign.missions.schema import Condition, Mission

# Given a file's path and text, it returns the text to save, or None to leave the file alone.
Editor = Callable[[str, str], Awaitable[str | None]]


class LabError(Refusal):
    """The lab cannot be set up, used or cleaned up. The message says what is missing."""


class Result(NamedTuple):
    """What one typed line did."""

    stdout: str = ""
    stderr: str = ""
    failed: bool = False  # True after a command error. A grep that finds nothing is not one.
    commands: tuple[str, ...] = ()  # The names of those that succeeded.
    pipeline: int = 0  # The stages of the longest pipeline that succeeded.
    clears: bool = False  # The screen is to be cleared first.


class Environment(Protocol):
    async def open(self) -> None:
        """Set the lab up. If this fails half way, ``close`` still cleans up."""

    def prompt(self) -> str: ...

    async def execute(self, line: str) -> Result:
        """Cancelling the task interrupts the command, and leaves the lab usable."""

    async def observe(self, condition: Condition) -> bool:
        """Whether a condition holds. ``Attempt`` checks the conditions on output itself."""

    async def complete(self, line: str) -> list[str]:
        """The ways to finish the line's last word, each as the whole line."""

    async def close(self) -> None:
        """Raises LabError if something is left, and may then be called again."""


Factory = Callable[[Mission, Editor], Environment]


def trimmed(text: str) -> str:
    """Text as conditions compare it: line ends and outer white space do not count."""
    return text.replace("\r\n", "\n").strip()
