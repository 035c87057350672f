"""What one run of a gate says about its tests."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.gates.runner_counts import Counts, counts_in

# What runners say when the gate names a task or a test file that is not there.
_NO_SUCH_TASK = re.compile(
    r"No rule to make target [`'][^']*'\.  Stop|Missing script: |^Could not find '|No tests found"
    r"|No test files found|no test target named|Don't know how to build task",
    re.MULTILINE,
)
_NO_SUCH_UNITTEST = re.compile(
    r"^(?:AttributeError: .* has no attribute|ModuleNotFoundError: No module named) '([\w.]+)'",
    re.M,
)
# node --test reports a file in which no test ran as one passing test.
_NODE_FILE = re.compile(
    r"^(?:(?:not )?ok \d+ -|[✔✖]) (?:.*/)?(\S+\.[cm]?[jt]s)(?: \(.*ms\))?$", re.M
)
_PASS_LINE = re.compile(r"^\W*(?:ok|pass(?:ed)?)\b", re.I | re.M)


@dataclass(frozen=True)
class GateOutcome:
    run: Run

    @property
    def passed(self) -> bool:
        return self.run.verdict.status == "pass"

    @cached_property
    def tests(self) -> dict[str, str] | None:
        """Each test's outcome by its name. Of two with one name, the worse counts."""
        cases = self.run.tests
        return None if cases is None else {case.name: case.outcome for case in reversed(cases)}

    @cached_property
    def counts(self) -> Counts | None:
        """A gate may start several runners, of which the report holds only the last."""
        printed = counts_in(self.run.verdict.output)
        if self.run.tests is None:
            return printed
        outcomes = [case.outcome for case in self.run.tests]
        passed, skipped = outcomes.count("passed"), outcomes.count("skipped")
        reported = Counts(passed, len(outcomes) - passed - skipped, skipped)
        return printed if printed and sum(printed[:3]) > len(outcomes) else reported

    @property
    def files_without_tests(self) -> set[str]:
        return set(_NODE_FILE.findall(self.run.verdict.output))

    @property
    def pass_lines(self) -> int:
        """All there is to go by for a script that prints no count."""
        return len(_PASS_LINE.findall(self.run.verdict.output))

    def named(self, *outcomes: str) -> list[str]:
        return [name for name, outcome in (self.tests or {}).items() if outcome in outcomes]

    def lacks_what_gate_names(self, added: Sequence[str]) -> bool:
        """Whether it failed only for want of a test, a task or one of the ``added`` files."""
        if self.passed:
            return False
        check, output, counts = self.run.check, self.run.verdict.output, self.counts
        words = set(re.findall(r"\w+", check))
        missing = [n for n in _NO_SUCH_UNITTEST.findall(output) if n.rpartition(".")[2] in words]
        if counts and counts.failed:
            return "_FailedTest" in output and len(missing) >= counts.failed
        if counts and not counts.passed:
            return True
        return bool(_NO_SUCH_TASK.search(output)) or any(_is_named(check, path) for path in added)


def not_passing(expected: Iterable[str], found: dict[str, str]) -> list[str]:
    """A test's parameters may come from the code, so a set that is gone is no failure by itself."""
    passing = {name.partition("[")[0] for name, outcome in found.items() if outcome == "passed"}
    return [
        name
        for name in expected
        if found.get(name) != "passed" and (name in found or name.partition("[")[0] not in passing)
    ]


def _is_named(check: str, path: str) -> bool:
    words = (word.removeprefix("./").rstrip("/") for word in re.findall(r"[\w./-]+", check))
    return any(word and f"/{path}".endswith(f"/{word}") for word in words)
