"""The entry point. It imports nothing up front, so that ``garnish hook`` can skip click."""

import os
import sys


def main(arguments: list[str] | None = None) -> int:
    """Run the command line and return the exit code."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        words, home = _without_shared_options(arguments)
        is_hook = words[:1] == ["hook"]
        if bridge := os.environ.get("GARNISH_BRIDGE"):
            from garnish_tui.cli import bridged

            if bridged.needs_bridge(words, home):
                return bridged.run(bridge, arguments, is_hook=is_hook)
        if is_hook:
            from garnish_tui.cli import hook

            return hook.run(words[1:], home)
        from garnish_tui.cli.root import run

        return run(arguments)
    except KeyboardInterrupt:
        return 130


def _without_shared_options(arguments: list[str]) -> tuple[list[str], str | None]:
    """Return the arguments without --home, --text and --json, and the value of --home."""
    words, home, rest = [], None, iter(arguments)
    for word in rest:
        flag, joined, value = word.partition("=")
        if flag == "--home":
            home = value if joined else next(rest, "")
        elif word not in ("--text", "--json"):
            words.append(word)
    return words, home
