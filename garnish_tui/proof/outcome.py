"""What one run of a gate says about its tests."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from garnish_tui.base.text import counted, without_escapes
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.gates.runners.known import RUNNERS, SAYS_MISSING, counts_in
from garnish_tui.gates.runners.runner import Counts

_PASS_LINE = re.compile(r"^\W*(?:ok|pass(?:ed)?)\b", re.I | re.M)
# 124 is from timeout. The others are how a shell tells of HUP, INT, KILL and TERM.
_KILLED_ENDING = re.compile(r"killed by signal|timed out|exit (?:124|129|130|137|143)\b")
_KILLED_LINE = re.compile(
    r"^(?:\S+: line \d+: +\d+ )?(?:Killed|Terminated)(?:: \d+)?(?:$|  )"  # A shell.
    r"|^\S*make\S*: \*\*\* .*\] (?:Killed|Terminated|Error (?:124|137|143)$)"
    r"|^signal: (?:killed|terminated)$|\(signal: (?:9|15), SIG"  # Go and Cargo.
    r"|^npm \S+ signal SIG|^.{0,40}(?:exit (?:code|value)|npm \S+ code) (?:137|143)\b"
    r"|\bsignal=SIG(?:KILL|TERM)|signal: 'SIG(?:KILL|TERM)'"  # Workers of Jest and node.
    r"|^\[gw\d+\] node down",  # A worker of pytest.
    re.M,
)
_RED = ("failed", "unloaded")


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
        """A gate may also start a runner that writes no report."""
        printed = counts_in(self.run.verdict.output)
        if self.run.tests is None:
            return printed
        outcomes = [case.outcome for case in self.run.tests]
        passed = outcomes.count("passed")
        skipped = outcomes.count("skipped")
        reported = Counts(passed, len(outcomes) - passed - skipped, skipped)
        return printed if printed and printed.total > len(outcomes) else reported

    @property
    def names_every_test(self) -> bool:
        counts = self.counts
        return (
            self.run.is_whole and counts is not None and counts.total == len(self.run.tests or ())
        )

    @property
    def shortfall(self) -> str:
        """Why the run does not speak for all its tests, in words fit for a receipt."""
        if unloaded := self.named("unloaded"):
            return f"{counted(len(unloaded), 'test file')} could not load"
        return "the run stopped early" if self.run.stopped else ""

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


def unless_killed(runs: Sequence[Run]) -> list[Run]:
    """A kill says nothing of the code, nor does a failure after it, which may lack a build."""
    first = next((n for n, run in enumerate(runs) if _was_killed(run)), len(runs))
    return [
        _as_error(run, "a gate was killed") if n >= first and run.verdict.status == "fail" else run
        for n, run in enumerate(runs)
    ]


def _was_killed(run: Run) -> bool:
    verdict = run.verdict
    if verdict.status == "pass":
        return False
    output = without_escapes(verdict.output)
    return bool(_KILLED_ENDING.match(verdict.found) or _KILLED_LINE.search(output))


def repeated(first: Run, second: Run) -> Run:
    """What a red run and its repeat say together. A test is red only if it is so in both."""
    if second.verdict.status != "fail":
        return second
    before = GateOutcome(first).named(*_RED)
    again = GateOutcome(second)
    if (before or again.named(*_RED)) and {*before}.isdisjoint(again.named(*_RED)):
        return _as_error(first, "its failure did not repeat")
    if first.tests is None:
        return first
    cleared = {*before}.intersection(again.named("passed"))
    cases = [c._replace(outcome="passed") if c.name in cleared else c for c in first.tests]
    return replace(first, tests=cases)


def red_files(runs: Iterable[Run]) -> list[str] | None:
    """The test files that made these runs red. None if a run does not tell."""
    each = [{case.file for case in run.tests or () if case.outcome in _RED} for run in runs]
    if any(not files or "" in files for files in each):
        return None
    return sorted({file for files in each for file in files})


def _as_error(run: Run, summary: str) -> Run:
    return replace(run, verdict=replace(run.verdict, status="error", summary=summary))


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
