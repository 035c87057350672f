"""The interface to one kind of agent, and the registry of agents.

Only an adapter knows the format of its agent's events and replies.
"""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple, Protocol

# The registry of agents. Each name is a package beside this file.
NAMES = ("claude", "pi")

HOOK_SECONDS = 30 * 60  # How long an agent must wait for a hook that may run gates.


class AgentEvent(NamedTuple):
    """What an agent just did, in the words of pack events.

    ``name`` is session_start, agent_start (a prompt), tool_call, tool_approval_requested,
    tool_approval_resolved, tool_result, agent_end (it wants to stop), session_shutdown or
    session_compact (the model lost its context).
    ``facts`` may hold tool, path, command, success, exit_code, source, server, resumed,
    approved, reason, assistant_turns, interrupted (an end that is no claim to be done), error
    (what cut the turn short), waits_for (what will wake the agent after this end) and attaches
    (the quest that our own MCP tool was asked for).

    A learner's agent may add headless, name, extension_loaded and size_reduced, and has two more
    events: look (the progress log has changed) and command (``/quest``, with its ``words``).
    """

    name: str
    session: str
    cwd: str
    facts: Mapping[str, Any]
    pid: int = 0
    sent_back: bool = False  # The gate loop started this turn, by refusing a stop.
    agent: str = ""  # The adapter's name. The hook command sets this and ``driven``.
    driven: bool = False  # `quest loop` started the agent, and runs the loop itself.
    subagent: str = ""  # The id of the subagent that did it, if the agent itself did not.


class Guidance(NamedTuple):
    """The learner's current quest, progress and locked tools, sent with each hook reply."""

    quest_note: str  # Describes the current quest to the model, at every call.
    progress: str  # One line for the person.
    hidden: Sequence[str]  # The tools that are still locked.
    questions: Mapping[str, str] = {}  # Yes-or-no questions for the person, by key.
    as_of: int = 0  # The size of the progress log that it was made from.


class Reply(NamedTuple):
    context: str = ""  # For the model to read.
    refusal: str = ""  # Why the tool call, or the stop, may not happen.
    notice: str = ""  # For the person.
    exports: Mapping[str, str] = {}  # Variables for the commands that the agent runs.
    approval: str = ""  # What the person must allow before the tool call goes ahead.
    guidance: Guidance | None = None


class FileEdit(NamedTuple):
    """A change to a project's file. Each function maps old text to new, with None for no file."""

    path: str  # Relative to the project.
    connect: Callable[[str | None], str]
    disconnect: Callable[[str | None], str | None]


class Adapter(Protocol):
    """The module ``agents/NAME/adapter.py``: all that hooks and `garnish connect` need.

    To support the course as well, an agent adds a ``CourseAdapter``.
    """

    MARKER: tuple[str, str] | None  # A variable and value that it sets for the commands it runs.
    MCP_CLIENT_NAME: str | None  # What it calls itself to an MCP server.
    LONGEST_TEXT: int | None  # The most characters of context that it accepts.

    def parse_event(self, payload: Mapping[str, Any]) -> AgentEvent | None:
        """None for an event that Garnish ignores."""

    def accepts_context(self, payload: Mapping[str, Any]) -> bool:
        """Whether a reply's ``context`` would reach the model at this event."""

    def format_reply(self, payload: Mapping[str, Any], reply: Reply) -> Mapping[str, Any]:
        """The JSON object that the hook prints. If it is empty, nothing is printed."""

    def wiring(self, command: list[str]) -> list[FileEdit]:
        """The edits that connect a project to the Garnish that ``command`` runs."""


def adapter_for(name: str) -> Adapter:
    assert name in NAMES
    adapter: Adapter = import_module(f"garnish_tui.agents.{name}.adapter")
    return adapter


def agent_for_mcp_client(client_name: str) -> str:
    """The adapter's name for a known MCP client. Any other client keeps its own name."""
    known = (name for name in NAMES if client_name == adapter_for(name).MCP_CLIENT_NAME)
    return next(known, client_name)
