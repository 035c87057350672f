"""Jest."""

from collections.abc import Iterator

from garnish_tui.gates.runners.runner import Counts, Runner, find, tally


def _counts(text: str) -> Iterator[Counts]:
    for found in find(r"^(?:Test Suites: (.*)\n)?Tests: +((?:\d+ \w+, )*\d+ total)$", text):
        yield summary_counts(files=found[1] or "", tests=found[2])
    for _ in find(r"^No tests found(?:, exiting with code| related to files)", text):
        yield Counts()


def summary_counts(files: str, tests: str) -> Counts:
    n = tally(tests)
    failed = max(n["failed"], tally(files)["failed"])  # A file may fail to load.
    return Counts(n["passed"], failed, n["skipped"] + n["todo"] + n["expected fail"])


JEST = Runner(counts=_counts, says_missing="No tests found", protected="jest.*")
