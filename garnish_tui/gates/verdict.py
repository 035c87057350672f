"""What a check found."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from garnish_tui.base.text import without_escapes

Status = Literal["pass", "fail", "pending", "error"]

# From the line that explains a failure down to the line that merely reports one.
_TELLING = [
    re.compile(pattern)
    for pattern in (
        r"^E {3}\S|^[\w.]*(Error|Exception): \S",
        r"^\S+\.\w+:\d+(:\d+)?:? +(?!warning|note|in )\S",
        r"(?i)^(error|fatal|panic)\b.*[:!] \S|\b(expected|want(ed)?)\b.+|not found|no such file",
        r"(?i)^(?!make(\[\d+\])?: )(?!.*\b0 (fail|error)).*\b(fail(ed|ure)?|error)\b",
        r"^(?!make(\[\d+\])?: )",
    )
]


@dataclass(frozen=True)
class Verdict:
    """``fail`` means that the work is wrong, and ``error`` that the check could not run."""

    status: Status
    summary: str  # The one line that says most.
    expected: str = ""
    found: str = ""
    where: str = ""
    output: str = ""
    seconds: float = 0.0
    head: str = ""  # The commit that was judged, when that is an unmerged pull request's.
    caution: str = ""  # What in the output of a pass speaks against it.
    sandbox: Literal["", "on", "off"] = ""  # Empty if the check runs none of the project's code.
    denial: str = ""  # What the sandbox refused, if that may be why it did not pass.


Outcome = Literal["failed", "unloaded", "skipped", "passed"]  # Unloaded is a whole module.


class Case(NamedTuple):
    """One test of a run."""

    name: str
    outcome: Outcome
    message: str = ""
    file: str = ""  # From the checkout's top. Empty if the runner does not tell.


def telling_line(output: str) -> str:
    """The line that best says why a command failed."""
    lines = [line.strip()[:300] for line in without_escapes(output).split("\n") if line.strip()]
    for pattern in _TELLING[:-1]:
        if found := next(filter(pattern.search, lines), None):
            return found.removeprefix("E   ").strip()
    return next(filter(_TELLING[-1].search, reversed(lines)), lines[-1] if lines else "")
