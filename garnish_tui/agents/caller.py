"""Detects whether an agent or a person is running Garnish."""

import os
import sys
from typing import NamedTuple

from garnish_tui.agents.adapter import NAMES, adapter_for
from garnish_tui.base.errors import Refusal

SESSION_VARIABLE = "GARNISH_SESSION"
OWN_QUEST_VARIABLE = "GARNISH_OWN_QUEST"  # Set for a command that came from a loop's sandbox.
# These agents mark only the commands that they run, and may give those a terminal.
_COMMAND_MARKERS = {"GEMINI_CLI": "gemini", "CODEX_THREAD_ID": "codex"}


class Caller(NamedTuple):
    """The agent behind a call. Either part may be unknown."""

    session: str = ""
    agent: str = ""


def calling_agent() -> Caller | None:
    """None for a person.

    An adapter's marker is ignored when stdin is a terminal, because a person's terminal can
    inherit it from the agent's editor.
    """
    session = os.environ.get(SESSION_VARIABLE, "")
    for variable, agent in _COMMAND_MARKERS.items():
        if os.environ.get(variable):
            return Caller(session, agent)
    caller = Caller(session, next(filter(_has_marker, NAMES), ""))
    return caller if session or (caller.agent and not sys.stdin.isatty()) else None


def check_own_quest(key: str) -> None:
    """Another quest's commands could run in a folder that this agent's sandbox keeps from it."""
    if (own := os.environ.get(OWN_QUEST_VARIABLE, key)) != key:
        raise Refusal(f"an agent in the sandbox works only on its own quest, which is {own}")


def _has_marker(agent: str) -> bool:
    marker = adapter_for(agent).MARKER
    return marker is not None and os.environ.get(marker[0]) == marker[1]
