"""What a test runner's module states, and the helpers that those modules share."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from quests_store.text_files import read_text


class Counts(NamedTuple):
    """Errors count as failed. Pending tests and expected failures count as skipped."""

    passed: int = 0
    failed: int = 0
    skipped: int = 0
    exact: bool = True  # False if the output is known not to count every test once.

    @property
    def total(self) -> int:
        return self.passed + self.failed + self.skipped


class Found(NamedTuple):
    """How a project is tested and set up."""

    source: str = ""  # The file that showed it.
    gates: Sequence[str] = ()
    setup: str = ""


class Runner(NamedTuple):
    """A runner leaves out what does not apply to it."""

    # From the files below a project's top. Nothing is run.
    recognise: Callable[[Path], Found | None] = lambda top: None
    # The variables that make it write a JUnit report to this path.
    report_to: Callable[[Path], Mapping[str, str]] = lambda path: {}
    # One for each of its runs in an output.
    counts: Callable[[str], Iterable[Counts]] = lambda output: ()
    # The files that it reports as passing, though no test in them ran.
    empty_files: Callable[[str], Iterable[str]] = lambda output: ()
    # A regular expression for what it says when the gate names a test or task that is not there.
    says_missing: str = ""
    # How many of the failures that it counts are only such missing tests.
    missing_failures: Callable[[str, str], int] = lambda check, output: 0
    # A regular expression for the names of files that say what a set-up installs.
    manifests: str = ""
    # The files that judge the code: patterns as in .gitignore, between spaces.
    protected: str = ""
    # By the name of a program, the file that holds its tasks.
    task_files: Mapping[str, str] = {}


def find(pattern: str, text: str) -> Iterator[re.Match[str]]:
    return re.finditer(pattern, text, re.MULTILINE)


def tally(summary: str) -> Counter[str]:
    """The numbers in a text such as ``1 failed, 2 errors``, by singular noun."""
    numbers = Counter[str]()
    for number, noun in re.findall(r"(\d+) ([a-z]+(?: [a-z]+)?)", summary):
        numbers[noun.removesuffix("s")] += int(number)
    return numbers


def rest_passed(total: int, failed: int, skipped: int) -> Counts:
    return Counts(max(total - failed - skipped, 0), failed, skipped, failed + skipped <= total)


def text_of(path: Path) -> str:
    """A file that cannot be read shows nothing."""
    try:
        return read_text(path) if path.is_file() else ""
    except (OSError, ValueError):
        return ""
