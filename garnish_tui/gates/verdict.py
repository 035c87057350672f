"""What a check found."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["pass", "fail", "pending", "error"]


@dataclass(frozen=True)
class Verdict:
    """``fail`` blames the work. ``error`` blames the check, which could not be read or run."""

    status: Status
    summary: str  # The one line that says most.
    expected: str = ""
    found: str = ""
    where: str = ""
    output: str = ""
    seconds: float = 0.0
    head: str = ""  # The commit that was judged, when that is an unmerged pull request's.
