"""What one run of a gate says about its tests."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.gates.runners.known import RUNNERS, SAYS_MISSING, counts_in
from garnish_tui.gates.runners.runner import Counts

_PASS_LINE = re.compile(r"^\W*(?:ok|pass(?:ed)?)\b", re.I | re.M)


class Doubt(NamedTuple):
    """What one gate's outcome adds to a finding."""

    words: str
    tests: Sequence[str] = ()
    rests_on_one_test: bool = False
    printed: str = ""  # What the gate said, such as the names of tests. ``words`` has none of it.

    @property
    def in_full(self) -> str:
        return self.words + self.printed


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
        passed = outcomes.count("passed")
        skipped = outcomes.count("skipped")
        reported = Counts(passed, len(outcomes) - passed - skipped, skipped)
        return printed if printed and printed.total > len(outcomes) else reported

    @property
    def files_without_tests(self) -> set[str]:
        return {file for runner in RUNNERS for file in runner.empty_files(self.run.verdict.output)}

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
        check = self.run.check
        output = self.run.verdict.output
        if self.counts and self.counts.failed:
            missing = sum(runner.missing_failures(check, output) for runner in RUNNERS)
            return missing >= self.counts.failed
        if self.counts and not self.counts.passed:
            return True
        return bool(SAYS_MISSING.search(output)) or any(_is_named(check, path) for path in added)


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
