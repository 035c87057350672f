"""Python's unittest."""

import re
from collections import Counter
from collections.abc import Iterator

from garnish_tui.gates.runners.runner import Counts, Runner, find, rest_passed

_MISSING = (
    r"^(?:AttributeError: .* has no attribute|ModuleNotFoundError: No module named) '([\w.]+)'"
)


def _counts(text: str) -> Iterator[Counts]:
    ending = r"^Ran (\d+) tests? in [\d.]+s\n+(?:OK|FAILED|NO TESTS RAN)(?: \((.*)\))?$"
    # Each failing subtest counts as a failure, though its test ran only once.
    has_subtests = any(find(r"^(?:FAIL|ERROR): \w+ \(\S+\) [(\[]", text))
    for found in find(ending, text):
        n = Counter({k: int(v) for k, v in re.findall(r"(\w[\w ]*)=(\d+)", found[2] or "")})
        failed = n["failures"] + n["errors"] + n["unexpected successes"]
        counts = rest_passed(int(found[1]), failed, n["skipped"] + n["expected failures"])
        yield counts._replace(exact=counts.exact and not has_subtests)


def _missing_failures(check: str, output: str) -> int:
    """It makes up a failing test for each name that it cannot load."""
    if "_FailedTest" not in output:
        return 0
    named = set(re.findall(r"\w+", check))
    return sum(found[1].rpartition(".")[2] in named for found in find(_MISSING, output))


UNITTEST = Runner(
    counts=_counts,
    missing_failures=_missing_failures,
    protected="*_tests.py test.py tests.py /unittest.py /unittest/",
)
