"""Every runner that Garnish knows, and what they say together.

A gate may start any of them, behind any script, so all of them are asked.
"""

import re

from garnish_tui.base.text import ESCAPE, counted, without_escapes
from garnish_tui.gates.runners import cargo, go, jest, jvm, node, others, pytest, unittest, vitest
from garnish_tui.gates.runners.runner import Counts, Runner
from garnish_tui.process.output import was_clipped

_ANY = Runner(
    manifests=r"[^/]*\.lock|composer\.json|\.gitmodules",
    protected="""test/ tests/ spec/ e2e/ testdata/ snapshots/ __snapshots__/ *.snap *.golden
        *.expected expected.txt expected.json expected.out expected/ golden/ justfile Justfile
        Taskfile.yml Taskfile.yaml .pre-commit-config.yaml .github/workflows/ .gitattributes""",
)
# Of several that recognise a project, the last says how it is tested.
RUNNERS = (
    *(_ANY, pytest.PYTEST, unittest.UNITTEST, node.NODE, jest.JEST, vitest.VITEST, others.MOCHA),
    *(go.GO, cargo.CARGO, jvm.MAVEN, jvm.GRADLE, others.RSPEC, others.MINITEST),
    *(others.TAP, others.BATS, others.SCRIPTS, others.MAKE),
)
_UNREPORTED = (others.MOCHA, others.RSPEC, others.MINITEST, others.TAP, others.BATS)

PROTECTED = [pattern for runner in RUNNERS for pattern in runner.protected.split()]
TASK_FILES = {program: file for runner in RUNNERS for program, file in runner.task_files.items()}
MANIFEST = re.compile(f"(^|/)({'|'.join(r.manifests for r in RUNNERS if r.manifests)})$")
SAYS_MISSING = re.compile("|".join(r.says_missing for r in RUNNERS if r.says_missing), re.MULTILINE)

_LONGEST_LINE = 400  # No summary is longer, and the limit bounds the cost of matching.
_CLOSING_LINES = 5
_FAILURE = re.compile(
    r"^(?:FAIL|FAILED)\b|(?<![\w.:#-])[1-9]\d* (?:tests? )?fail(?:ed|ing|ures?)(?! \w)\b"
)


def is_test_file(path: str) -> bool:
    """Whether the file is named as one that holds only tests. Others may still import it."""
    return any(re.fullmatch(runner.test_files, path) for runner in RUNNERS if runner.test_files)


def has_unreported_runs(output: str) -> bool:
    """Whether the output shows a runner that can neither report nor pick."""
    text = _plain(output)
    return any(True for runner in _UNREPORTED for _ in runner.counts(text))


def _plain(output: str) -> str:
    lines = ESCAPE.sub("", output).split("\n")
    return "\n".join(line.rstrip().rpartition("\r")[2][:_LONGEST_LINE] for line in lines)


def counts_in(output: str) -> Counts | None:
    """The sum over every run in the output, or None if no runner is recognised."""
    text = _plain(output)
    runs = [run for runner in RUNNERS for run in runner.counts(text)]
    if not runs:
        return None
    passed, failed, skipped, exact = zip(*runs, strict=True)
    return Counts(sum(passed), sum(failed), sum(skipped), all(exact) and not was_clipped(output))


def lacks_runner(output: str) -> bool:
    """Whether no test ran because the runner is not installed, which no change of code mends."""
    text = _plain(output)
    patterns = (runner.says_absent for runner in RUNNERS if runner.says_absent)
    is_said = any(re.search(pattern, text, re.MULTILINE) for pattern in patterns)
    return is_said and counts_in(output) is None


def output_caution(output: str) -> str:
    """What in the output of a command that passed speaks against the pass, or nothing."""
    if (counts := counts_in(output)) is None:
        closing = without_escapes(output).strip().split("\n")[-_CLOSING_LINES:]
        line = next(filter(_FAILURE.search, closing), "")
        return line and f"it passed, but printed: {line.strip()[:120]}"
    return "" if was_clipped(output) and not counts.failed else counts_caution(counts)


def counts_caution(counts: Counts) -> str:
    if counts.failed:
        return f"it passed, but its output reports {counted(counts.failed, 'failed test')}"
    if counts.passed:
        return ""
    skipped = f" ({counts.skipped:,} skipped)" if counts.skipped else ""
    return f"it passed, but no test ran{skipped}"
