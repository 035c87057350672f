"""Detects whether an agent or a person is running Garnish."""

import os
import sys
from typing import NamedTuple

from garnish_tui.agents.adapter import NAMES, adapter_for

SESSION_VARIABLE = "GARNISH_SESSION"


class Caller(NamedTuple):
    """The agent behind a call. Either part may be unknown."""

    session: str = ""
    agent: str = ""


def calling_agent() -> Caller | None:
    """None for a person.

    A marker variable is ignored when stdin is a terminal, because a person's terminal can inherit
    it from the agent's editor.
    """
    marked = filter(_has_marker, NAMES)
    caller = Caller(os.environ.get(SESSION_VARIABLE, ""), next(marked, ""))
    return caller if caller.session or (caller.agent and not sys.stdin.isatty()) else None


def _has_marker(agent: str) -> bool:
    marker = adapter_for(agent).MARKER
    return marker is not None and os.environ.get(marker[0]) == marker[1]
