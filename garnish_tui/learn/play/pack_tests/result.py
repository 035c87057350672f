"""What testing one quest or mission showed."""

from typing import Literal, NamedTuple


class Result(NamedTuple):
    """``passed`` means that it was seen unmet, and then met after its solution."""

    status: Literal["passed", "failed", "skipped"]
    reason: str = ""


MET_AT_START = Result("failed", "it is met before its solution, so it asks for nothing")
NO_SOLUTION = Result("skipped", "it is unmet at the start, but has no solution")
