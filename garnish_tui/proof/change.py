"""A change as the steps of a proof see it: its files, and each gate's four runs."""

import os
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from garnish_tui.base.text import counted
from garnish_tui.board.proof_record import Finding
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.git.run import git_entries
from garnish_tui.proof.bench import Bench, Suite
from garnish_tui.proof.crossing import Crossing
from garnish_tui.proof.outcome import Doubt, GateOutcome

KEPT_TESTS = 20


class FourRuns(NamedTuple):
    """One gate's outcome on each commit of a crossing."""

    base: GateOutcome
    new_tests: GateOutcome
    old_tests: GateOutcome
    change: GateOutcome
    added: Sequence[str]  # The protected files that the base lacks.

    @property
    def runs_at_base(self) -> bool:
        return not self.base.lacks_what_gate_names(self.added)

    @property
    def turned_green(self) -> bool:
        """A gate that could not run on the old code is no evidence."""
        before = self.new_tests
        return before.run.verdict.status == "fail" and not before.lacks_what_gate_names(())

    @property
    def turned_by_tests_alone(self) -> bool:
        return self.new_tests.passed and self.runs_at_base and not self.base.passed

    def story(self) -> str:
        before = self.new_tests.counts
        now = self.change.counts
        if self.turned_by_tests_alone:
            return "red before, but the changed tests alone turn it green"
        if not self.turned_green:
            lead = "green before" if self.new_tests.passed else "could not run before"
            return f"{lead}, green now" + (f": {counted(now.passed, 'test')}" if now else "")
        tally = ""
        if before and before.exact and now and now.passed:
            held = min(before.passed, now.passed)
            tally = f": {counted(now.passed - held, 'test')} turned, {held:,} held"
        unrun = "" if self.runs_at_base else " (it cannot run at the base)"
        return f"red before, green now{tally}{unrun}"


class Change(NamedTuple):
    suite: Suite
    repository: Path
    tree: str  # The workspace's own, by which findings are known again.
    crossing: Crossing
    runs: Sequence[FourRuns] | None  # None if it is empty, or a gate does not pass.

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self.crossing.files]

    def versions(self, paths: Sequence[str]) -> list[bytes]:
        """What stands for the content of these files in the workspace."""
        wanted = {*map(os.fsencode, paths)}
        entries = git_entries(self.repository, "ls-tree", "-r", self.tree)
        return [entry for entry in entries if entry.partition(b"\t")[2] in wanted]

    def doubted(self, kind: str, doubts: Mapping[str, Doubt]) -> Finding:
        """One finding for the doubts of all the gates."""
        # An edit or a deletion is the likelier cause, so it is named first.
        suspects = sorted(self.crossing.protected, key=lambda file: file.status == "added")
        paths = [file.path for file in suspects] or self.paths
        tests = sorted({test for doubt in doubts.values() for test in doubt.tests})
        words = "; ".join(doubt.in_full for doubt in doubts.values()).rstrip(".")
        own_words = "; ".join(doubt.words for doubt in doubts.values())
        found = finding(kind, f"{words}.", paths, about=(self.versions(paths), [*doubts], tests))
        return found._replace(tests=tests[:KEPT_TESTS], own_words=f"{own_words}.")


def finding(kind: str, summary: str, paths: list[str], *, about: object) -> Finding:
    """An acceptance is stored by the id, so it lapses when ``paths`` or ``about`` differ.

    The summary goes into the receipt, so it must hold nothing that a gate printed.
    """
    digest = sha256(ascii((paths, about)).encode()).hexdigest()[:8]
    return Finding(f"{kind}-{digest}", kind, summary, paths, own_words=summary)


def run_crossed(
    bench: Bench, suite: Suite, crossing: Crossing, on_change: Sequence[Run]
) -> list[FourRuns] | None:
    """The crossed runs have the change's set-up, so that a new dependency is no failure."""
    if not crossing.files or any(run.verdict.status != "pass" for run in on_change):
        return None
    if not suite.gates:
        return []
    base = bench.run_old(crossing.base, suite, set_up_for=crossing.base, stage="proving: the base")
    new_tests = {crossing.base: base, crossing.change: on_change}.get(crossing.new_tests)
    if new_tests is None:
        stage = "proving: the new tests on the old code"
        new_tests = bench.run_old(
            crossing.new_tests, suite, set_up_for=crossing.change, stage=stage
        )
    old_tests = on_change
    if crossing.old_tests != crossing.change:
        stage = "proving: the old tests on the new code"
        old_tests = bench.run(crossing.old_tests, suite, stage=stage)
    added = [file.path for file in crossing.protected if file.status == "added"]
    return [
        FourRuns(GateOutcome(a), GateOutcome(b), GateOutcome(c), GateOutcome(d), added)
        for a, b, c, d in zip(base, new_tests, old_tests, on_change, strict=True)
    ]
