"""Telling an agent's call from a person's."""

import os
import sys
from typing import NamedTuple

SESSION_VARIABLE = "GARNISH_SESSION"

# What each agent sets for the commands that it runs.
_MARKERS = {"claude": ("CLAUDECODE", "1")}


class Caller(NamedTuple):
    """The agent behind a call. Either part may be unknown."""

    session: str = ""
    agent: str = ""


def calling_agent() -> Caller | None:
    """None for a person. A terminal outweighs a marker: an agent's editor may pass it on."""
    marked = (agent for agent, (name, value) in _MARKERS.items() if os.environ.get(name) == value)
    caller = Caller(os.environ.get(SESSION_VARIABLE, ""), next(marked, ""))
    return caller if caller.session or (caller.agent and not sys.stdin.isatty()) else None
