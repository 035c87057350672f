"""The warning that background work is failing."""

from collections.abc import Sequence
from pathlib import Path

from garnish_tui.base.home import abbreviate
from garnish_tui.base.text import capitalised
from garnish_tui.layout.lines import Line, hang

SHOWN_FAILURES = 3


def failure_lines(failures: Sequence[str], error_log: Path, width: int) -> list[Line]:
    """A line for each of the first few failures, then the log's whole path."""
    if not failures:
        return []
    lines: list[Line] = [
        [(" ⚠ ", "bad bold"), (capitalised(failure), "bad bold")]
        for failure in failures[:SHOWN_FAILURES]
    ]
    hidden = len(failures) - SHOWN_FAILURES
    more = f"And {hidden} more. " if hidden > 0 else ""
    advice = f"{more}Retrying; the board may be out of date. See {abbreviate(error_log)}"
    return lines + hang([("   ", "")], [(advice, "warn")], width)
