"""The optional half of an adapter: installing, launching and checking an agent for the course."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from garnish_tui.agents.adapter import NAMES
from garnish_tui.base.errors import Fault, Refusal

PackAdapterName = Literal["pi"]  # What a pack may list under ``requires.adapters``.
DEFAULT_COURSE_AGENT: PackAdapterName = "pi"
RUN_INIT = "Run `garnish init`. It keeps your progress and your work."


# It is given the home, and whether this is the agent that the learner chose.
DoctorCheck = Callable[[Path, bool], Iterator[Fault]]


class LaunchContext(NamedTuple):
    """What an adapter needs to start a learner's agent."""

    home: Path
    agent_dir: Path
    hook: list[str]  # The command that runs Garnish.
    system_prompt: Path | None  # A file to add to the system prompt.
    locks: frozenset[str]
    in_sandbox: bool


class Launch(NamedTuple):
    command: list[str]
    environment: Mapping[str, str]


class CourseAdapter(Protocol):
    """The module ``NAME.py`` beside this one. A learner's hooks import it, so keep it light."""

    UNLOCKS_LIVE: frozenset[str]  # The abilities that unlock without a relaunch.
    RELAUNCH: str  # What the learner types to get the other abilities.
    KEEPS_GUIDANCE: bool  # It caches the last guidance, and asks again when the progress log grows.
    PINNED_VERSION: str  # The version that ``install`` installs. Empty if it installs nothing.
    UNSET_VARIABLES: Sequence[str]  # These would point the agent at the user's own files.
    DOCTOR_CHECKS: Mapping[str, DoctorCheck]  # By the subject that doctor lists them under.

    def check_can_install(self, home: Path) -> None:
        """Raise a Refusal if the machine lacks something that ``install`` needs."""

    def install(self, home: Path, say: Callable[[str], None]) -> None:
        """Install the agent under the home, unless it is there already."""

    def install_report(self, home: Path) -> Mapping[str, object]:
        """Extra keys for the JSON that `garnish init` prints."""

    def version_mismatch(self, home: Path) -> str:
        """Why the installed version pauses the course, and how to fix it. Usually empty."""

    def launch(self, context: LaunchContext, arguments: Sequence[str]) -> Launch:
        """How to start the agent for a learner, with their own ``arguments``."""


def course_adapter_for(name: str) -> CourseAdapter:
    if (adapter := _find(name)) is None:
        raise Refusal(f"the course cannot be played with {name}: use {DEFAULT_COURSE_AGENT}")
    return adapter


def course_adapters() -> dict[str, CourseAdapter]:
    """The agents that support the course, by name."""
    return {name: adapter for name in NAMES if (adapter := _find(name))}


def version_mismatch(home: Path) -> str:
    """The first reason that any agent's version gives to pause the course. Usually empty."""
    reasons = (adapter.version_mismatch(home) for adapter in course_adapters().values())
    return next(filter(None, reasons), "")


def _find(name: str) -> CourseAdapter | None:
    module = f"garnish_tui.learn.agents.{name}"
    try:
        adapter: CourseAdapter = import_module(module)
    except ModuleNotFoundError as error:
        if error.name != module:
            raise
        return None
    return adapter
