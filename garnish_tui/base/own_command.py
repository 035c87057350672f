"""The command that starts this Garnish in another process."""

import sys


def own_command(module: str = "garnish_tui") -> list[str]:
    """It needs no PATH. ``-P`` keeps a project's own ``json.py`` from standing in for Python's."""
    return [sys.executable, "-P", "-m", module]
