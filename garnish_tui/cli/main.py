"""The entry point. It imports nothing up front, so a command in a hurry can go before click."""

import sys


def main(arguments: list[str] | None = None) -> int:
    """The exit code."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        from garnish_tui.cli.root import run

        return run(arguments)
    except KeyboardInterrupt:
        return 130
