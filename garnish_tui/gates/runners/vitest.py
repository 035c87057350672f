"""Vitest."""

from collections.abc import Iterator

from garnish_tui.gates.runners.jest import summary_counts
from garnish_tui.gates.runners.runner import Counts, Runner, find


def _counts(text: str) -> Iterator[Counts]:
    ending = r"^(?: *Test Files  (.*)\n)? *Tests  (no tests|\d+ [\w |]+ \(\d+\))$"
    for found in find(ending, text):
        yield summary_counts(files=found[1] or "", tests=found[2])
    for _ in find(r"^No test files found(?:, exiting with code| related to files)", text):
        yield Counts()


VITEST = Runner(
    counts=_counts, says_missing="No test files found", protected="vitest.* vite.config.*"
)
