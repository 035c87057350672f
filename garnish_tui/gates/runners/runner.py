"""What a test runner's module states, and the helpers that those modules share."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from garnish_tui.base.errors import Refusal
from garnish_tui.base.text import one_line
from garnish_tui.gates.verdict import Case, Outcome
from quests_store.files import MAX_BYTES
from quests_store.text_files import read_text

_LONGEST_MESSAGE = 200
_MOST_TESTS = 250_000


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


class BadReport(Refusal):
    """A report is there, but is too large to read. The gate's verdict becomes an error."""


class Request(NamedTuple):
    """What one run of a gate asks of one runner, which the gate may start any number of times."""

    reports: Path  # An empty folder of this runner's own, which the gate may write to.
    top: Path  # Of the checkout.
    folder: Path  # Where the gate starts.
    environment: Mapping[str, str]  # What the gate would get, with what earlier runners added.
    # Of the tests that it would run, it may leave out all but those in these files, which are
    # named from the top. If that leaves none, it must pass, so that the gate goes on.
    only: Sequence[str] | None = None
    check: str = ""  # The gate in words, which hold its command.

    def case(self, name: str, outcome: Outcome, message: str = "", file: str = "") -> Case:
        """A case that reads the same in every checkout. The file may be an absolute path."""
        # The paths go first, since the width of a tab depends on what stands before it.
        name = one_line(name.replace(f"{self.folder}/", "").replace(f"{self.top}/", ""))
        message = one_line(message.strip().partition("\n")[0][:_LONGEST_MESSAGE])
        return Case(name, outcome, message, file.removeprefix(f"{self.top}/"))


class Report(NamedTuple):
    """What one start of a runner did."""

    cases: Sequence[Case] = ()
    stopped: bool = False  # It ended before it had run every test that it meant to.
    picked: bool = False  # It kept to ``Request.only``.


class Runner(NamedTuple):
    """A runner leaves out what does not apply to it."""

    name: str = ""  # Of its folder of reports. Only a runner that reports needs one.
    # From the files below a project's top. Nothing is run.
    recognise: Callable[[Path], Found | None] = lambda top: None
    # The variables that make it report, and pick. It may put files into ``Request.reports``.
    prepare: Callable[[Request], Mapping[str, str]] = lambda request: {}
    # One for each time that it started. It is also given the gate's output.
    read: Callable[[Request, str], Iterable[Report]] = lambda request, output: ()
    # Given a gate's variables, those that keep it from reusing a result of other code.
    uncached: Callable[[Request], Mapping[str, str]] = lambda request: {}
    # A regular expression for the whole path of a plain test file: no helper, and no settings.
    test_files: str = ""
    # One for each of its runs in an output, for when it writes no report.
    counts: Callable[[str], Iterable[Counts]] = lambda output: ()
    # A regular expression for what it says when the gate names a test or task that is not there.
    says_missing: str = ""
    # A regular expression for what the program that should start it says if it is not installed.
    says_absent: str = ""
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


def check_size(files: Iterable[Path]) -> list[Path]:
    """Those of the reports that are plain files, unless together they are too large to read."""
    plain = sorted(file for file in files if file.is_file())
    if sum(file.stat().st_size for file in plain) > MAX_BYTES:
        limit = f"the limit is {MAX_BYTES >> 20} MiB"
        raise BadReport(f"its test report is too large ({limit}): keep the tests' output out of it")
    return plain


def check_count(tests: int) -> None:
    if tests > _MOST_TESTS:
        raise BadReport(f"its test report is too large: the limit is {_MOST_TESTS:,} tests")
