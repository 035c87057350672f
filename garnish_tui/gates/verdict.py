"""What a check found."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Status = Literal["pass", "fail", "pending", "error"]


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


Outcome = Literal["failed", "unloaded", "skipped", "passed"]  # Unloaded is a whole module.


class Case(NamedTuple):
    """One test of a run."""

    name: str
    outcome: Outcome
    message: str = ""
