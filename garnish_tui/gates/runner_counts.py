"""How many tests passed, failed and were skipped, read from what test runners print."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from garnish_tui.base.text import ESCAPE, counted, without_escapes
from garnish_tui.process.output import was_clipped

_LONGEST_LINE = 400  # No summary is longer, and the limit bounds the cost of matching.
_CLOSING_LINES = 5
_FAILURE = re.compile(
    r"^(?:FAIL|FAILED)\b|(?<![\w.:#-])[1-9]\d* (?:tests? )?fail(?:ed|ing|ures?)(?! \w)\b"
)


class Counts(NamedTuple):
    """Errors count as failed. Pending tests and expected failures count as skipped."""

    passed: int = 0
    failed: int = 0
    skipped: int = 0
    exact: bool = True  # False if the output is known not to count every test once.


def counts_in(output: str) -> Counts | None:
    """The sum over every run in the output, or None if no runner is recognised."""
    lines = ESCAPE.sub("", output).split("\n")
    text = "\n".join(line.rstrip().rpartition("\r")[2][:_LONGEST_LINE] for line in lines)
    runs = [run for read in _READERS for run in read(text)]
    if not runs:
        return None
    passed, failed, skipped, exact = zip(*runs, strict=True)
    return Counts(sum(passed), sum(failed), sum(skipped), all(exact) and not was_clipped(output))


def output_caution(output: str) -> str:
    """What in the output of a command that passed speaks against the pass, or nothing."""
    if (counts := counts_in(output)) is None:
        closing = without_escapes(output).strip().split("\n")[-_CLOSING_LINES:]
        line = next(filter(_FAILURE.search, closing), "")
        return line and f"it passed, but printed: {line.strip()[:120]}"
    if counts.failed:
        return f"it passed, but its output reports {counted(counts.failed, 'failed test')}"
    if counts.passed or was_clipped(output):
        return ""
    skipped = f" ({counts.skipped:,} skipped)" if counts.skipped else ""
    return f"it passed, but no test ran{skipped}"


def _find(pattern: str, text: str) -> Iterator[re.Match[str]]:
    return re.finditer(pattern, text, re.MULTILINE)


def _tally(summary: str) -> Counter[str]:
    """The numbers in a text such as ``1 failed, 2 errors``, by singular noun."""
    tally = Counter[str]()
    for number, noun in re.findall(r"(\d+) ([a-z]+(?: [a-z]+)?)", summary):
        tally[noun.removesuffix("s")] += int(number)
    return tally


def _rest_passed(total: int, failed: int, skipped: int) -> Counts:
    return Counts(max(total - failed - skipped, 0), failed, skipped, failed + skipped <= total)


def _pytest(text: str) -> Iterator[Counts]:
    outcome = r"\d+ (?:subtests )?(?:x?passed|x?failed|skipped|deselected|warnings?|errors?|rerun)"
    collected = r"(?:no|[\d/]+) tests? collected(?: \(\d+ deselected\))?"
    summary = rf"(?:no tests ran|{collected}|{outcome})(?:, {outcome})*"
    took = r"in [\d.]+(?:s| seconds)(?: \(.*\))?"
    for found in _find(rf"^(?:=+ )?({summary}) {took}(?: =+)?$", text):
        n = _tally(found[1])
        failed = n["failed"] + n["error"] + n["subtests failed"]
        yield Counts(n["passed"] + n["xpassed"], failed, n["skipped"] + n["xfailed"])


def _unittest(text: str) -> Iterator[Counts]:
    ending = r"^Ran (\d+) tests? in [\d.]+s\n+(?:OK|FAILED|NO TESTS RAN)(?: \((.*)\))?$"
    # Each failing subtest counts as a failure, though its test ran only once.
    has_subtests = any(_find(r"^(?:FAIL|ERROR): \w+ \(\S+\) [(\[]", text))
    for found in _find(ending, text):
        n = Counter({k: int(v) for k, v in re.findall(r"(\w[\w ]*)=(\d+)", found[2] or "")})
        failed = n["failures"] + n["errors"] + n["unexpected successes"]
        counts = _rest_passed(int(found[1]), failed, n["skipped"] + n["expected failures"])
        yield counts._replace(exact=counts.exact and not has_subtests)


_NODE_SUMMARY = r"^[#\u2139] tests \d+\n(?:. suites \d+\n)?" + r"\n".join(
    rf". {name} (\d+)" for name in ("pass", "fail", "cancelled", "skipped", "todo")
)


def _node(text: str) -> Iterator[Counts]:
    for found in _find(_NODE_SUMMARY, text):
        passed, failed, cancelled, skipped, todo = map(int, found.groups())
        yield Counts(passed, failed + cancelled, skipped + todo)


def _tap(text: str) -> Iterator[Counts]:
    """Count the top level's results. Those of node are in its own summary already."""
    for stream in re.split(r"(?m)^TAP version \d+$", text):
        ends = [found.end() for found in _find(_NODE_SUMMARY, stream) if found[0][0] == "#"]
        rest = stream[max(ends, default=0) :]
        plans = [int(found[1]) for found in _find(r"^1\.\.(\d+)(?: +#.*)?$", rest)]
        if not plans:
            continue
        n = Counter[str]()
        for found in _find(r"^(not )?ok(?: (?! *\t).*)?$", rest):  # Go's "ok" has a tab.
            set_aside = re.search(r"(?i)(?<!\\)# *(?:skip|todo)", found[0])
            n["skipped" if set_aside else "failed" if found[1] else "passed"] += 1
        yield Counts(n["passed"], n["failed"], n["skipped"], n.total() == sum(plans))


def _bats(text: str) -> Iterator[Counts]:
    more = r"(?:, \d+ (?:skipped|timed out|not run))*(?: in \d+ seconds?)?"
    for found in _find(rf"^(\d+) tests?, (\d+) failures?({more})$", text):
        n = _tally(found[3].partition(" in ")[0])
        failed, skipped = int(found[2]) + n["timed out"], n["skipped"] + n["not run"]
        yield _rest_passed(int(found[1]), failed, skipped)


def _jest_and_vitest(text: str) -> Iterator[Counts]:
    jest = r"^(?:Test Suites: (.*)\n)?Tests: +((?:\d+ \w+, )*\d+ total)$"
    vitest = r"^(?: *Test Files  (.*)\n)? *Tests  (no tests|\d+ [\w |]+ \(\d+\))$"
    for found in (*_find(jest, text), *_find(vitest, text)):
        n = _tally(found[2])
        failed = max(n["failed"], _tally(found[1] or "")["failed"])  # A file may fail to load.
        yield Counts(n["passed"], failed, n["skipped"] + n["todo"] + n["expected fail"])
    for _ in _find(r"^No test(?:s| files) found(?:, exiting with code| related to files)", text):
        yield Counts()


def _mocha(text: str) -> Iterator[Counts]:
    ending = r"^ *(\d+) passing \(\d+\w+\)(?:\n +(\d+) pending)?(?:\n +(\d+) failing)?$"
    for found in _find(ending, text):
        passed, pending, failed = map(int, found.groups("0"))
        yield Counts(passed, failed, pending)


def _go(text: str) -> Iterator[Counts]:
    """Only ``go test -v`` names the tests that pass. Without it, a package stands for one."""
    n, is_verbose = Counter[str](), False
    for found in _find(r"^(?:--- (PASS|FAIL|SKIP): |=== RUN |(ok  |FAIL|\?   )\t\S+(.*))", text):
        if not found[2]:
            n[found[1] or ""] += 1
            is_verbose |= found[1] != "FAIL"
            continue
        if "[no test" in found[3]:
            yield Counts()
        elif found[2] == "FAIL":
            yield Counts(n["PASS"], n["FAIL"] or 1, n["SKIP"], is_verbose and n["FAIL"] > 0)
        else:
            yield Counts(n["PASS"], n["FAIL"], n["SKIP"]) if is_verbose else Counts(1, exact=False)
        n, is_verbose = Counter[str](), False


def _cargo(text: str) -> Iterator[Counts]:
    for found in _find(r"^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored;", text):
        yield Counts(int(found[1]), int(found[2]), int(found[3]))


def _rspec(text: str) -> Iterator[Counts]:
    outside = r"(?:, (\d+) errors? occurred outside of examples)?"
    for found in _find(rf"^(\d+) examples?, (\d+) failures?(?:, (\d+) pending)?{outside}$", text):
        total, failed, pending, errors = map(int, found.groups("0"))
        yield _rest_passed(total, failed, pending)._replace(failed=failed + errors)


def _minitest(text: str) -> Iterator[Counts]:
    ending = r"^(\d+) (?:runs|tests), \d+ assertions, (\d+) failures, (\d+) errors, (\d+) skips"
    for found in _find(ending, text):
        total, failed, errors, skipped = map(int, found.groups())
        yield _rest_passed(total, failed + errors, skipped)


def _maven(text: str) -> Iterator[Counts]:
    """The line for a single class goes on with its time, so only totals match."""
    total = r"Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)(?:, Flakes: \d+)?"
    for found in _find(rf"(?:^|\] ){total}$", text):
        ran, failed, errors, skipped = map(int, found.groups())
        yield _rest_passed(ran, failed + errors, skipped)
    for _ in _find(r"\[INFO\] (?:No tests to run|Tests are skipped)\.$", text):
        yield Counts()


def _gradle(text: str) -> Iterator[Counts]:
    """Gradle prints numbers only when a test fails."""
    for found in _find(r"^(\d+) tests? completed(?:, (\d+) failed)?(?:, (\d+) skipped)?$", text):
        total, failed, skipped = map(int, found.groups("0"))
        yield _rest_passed(total, failed, skipped)
    tasks = {found[1] for found in _find(r"^> Task \S*:(?:test|\w+Test)( \S+)?$", text)}
    if tasks and tasks <= {" NO-SOURCE", " SKIPPED"}:
        yield Counts()


_READERS = (
    *(_pytest, _unittest, _node, _tap, _bats, _jest_and_vitest, _mocha),
    *(_go, _cargo, _rspec, _minitest, _maven, _gradle),
)
