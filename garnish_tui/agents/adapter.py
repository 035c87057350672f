"""The seam between Garnish and one kind of agent. Nothing outside an adapter knows its dialect."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from garnish_tui.agents.wiring import FileEdit

NAMES = ("claude", "pi")
HOOK_SECONDS = 30 * 60  # How long an agent must wait for a hook that may run gates.


class AgentEvent(NamedTuple):
    """What an agent just did, in the words of pack events.

    ``name`` is session_start, agent_start (a prompt), tool_call, tool_approval_requested,
    tool_approval_resolved, tool_result, agent_end (it wants to stop), session_shutdown or
    session_compact (the model lost its context).
    ``facts`` may hold tool, path, command, success, exit_code, source, server, resumed,
    approved, reason, assistant_turns, interrupted (an end that is no claim to be done) and
    attaches (the quest that our own MCP tool was asked for).

    A learner's agent may add headless, name, extension_loaded and size_reduced, and has two more
    signals: look (the progress log has changed) and command (``/quest``, with its ``words``).
    """

    name: str
    session: str
    cwd: str
    facts: Mapping[str, Any]
    pid: int = 0
    sent_back: bool = False  # This turn is one that we asked for.
    agent: str = ""  # The adapter's name. The hook command fills in this and the next.
    driven: bool = False  # `quest loop` started the agent, and runs the loop itself.


class Guidance(NamedTuple):
    """How things stand for a learner, after each signal."""

    tutor: str  # For the model, at every call.
    progress: str  # One line for the person.
    hidden: Sequence[str]  # Tools, as in ``gating.hidden_tools``.
    questions: Mapping[str, str] = {}  # Confirms to put to the person, by their keys.
    as_of: int = 0  # The size of the progress log that it was made from.


class LaunchContext(NamedTuple):
    """What a learner's agent is started in."""

    home: Path
    agent_dir: Path
    hook: list[str]  # The command that runs Garnish.
    framing: Path | None  # A file to add to the system prompt.
    locks: frozenset[str]
    in_sandbox: bool


class Launch(NamedTuple):
    command: list[str]
    environment: Mapping[str, str]


class Reply(NamedTuple):
    context: str = ""  # For the model to read.
    refusal: str = ""  # Why the tool call, or the stop, may not happen.
    notice: str = ""  # For the person.
    exports: Mapping[str, str] = {}  # Variables for the commands that the agent runs.
    approval: str = ""  # What the person must allow before the tool call goes ahead.
    guidance: Guidance | None = None


class Adapter(Protocol):
    """A module of this package, named as in ``NAMES``. ``LONGEST_TEXT`` may limit a context."""

    OPENS_LIVE: frozenset[str]  # The abilities that need no relaunch.
    RELAUNCH: str  # How a learner gets the others.
    KEEPS_GUIDANCE: bool  # It remembers the last, and asks again when the progress log grows.

    def parse_event(self, payload: Mapping[str, Any]) -> AgentEvent | None:
        """None for an event that means nothing to us."""

    def accepts_context(self, payload: Mapping[str, Any]) -> bool:
        """Whether a reply's ``context`` would reach the model at this event."""

    def answer(self, payload: Mapping[str, Any], reply: Reply) -> Mapping[str, Any]:
        """What to print, as JSON. Empty for nothing."""

    def wiring(self, command: list[str]) -> "list[FileEdit]":
        """What connects a project to the Garnish that ``command`` runs."""

    def launch(self, room: LaunchContext, arguments: Sequence[str]) -> Launch:
        """How to start the agent for a learner, with their own ``arguments``."""


def adapter_for(name: str) -> Adapter:
    assert name in NAMES
    adapter: Adapter = import_module(f"garnish_tui.agents.{name}.adapter")
    return adapter
