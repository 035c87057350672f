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
from garnish_tui.proof.picking import files_to_pick, with_rest
from quests_store.grades import TURNED_GREEN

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

    @property
    def turned(self) -> list[str]:
        """The tests that pass now and were red on the old code, or new in a file that was."""
        before = self.new_tests.tests or {}
        passed_at_base = {*self.base.named("passed")}
        unloaded = {c.file for c in self.new_tests.run.tests or () if c.outcome == "unloaded"}
        # Where a runner names no files, any test that is new may be in the one that did not load.
        kept_out = {
            case.name
            for case in self.change.run.tests or ()
            if case.name not in before
            and unloaded
            and (not case.file or unloaded & {case.file, ""})
        } - passed_at_base
        passing = self.change.named("passed")
        return [name for name in passing if before.get(name) == "failed" or name in kept_out]

    def story(self) -> str:
        now = self.change.counts
        if self.turned_by_tests_alone:
            return "red before, but the changed tests alone make it green"
        if not self.turned_green:
            lead = "green before" if self.new_tests.passed else "could not run before"
            return f"{lead}, green now" + (f": {counted(now.passed, 'test')}" if now else "")
        shortfall = self.new_tests.shortfall
        note = f" ({shortfall} on the old code)" if shortfall else ""
        unrun = "" if self.runs_at_base else " (it cannot run at the base)"
        return f"{TURNED_GREEN}{self._tally()}{note}{unrun}"

    def _tally(self) -> str:
        before = self.new_tests.counts
        now = self.change.counts
        if not (before and now and now.passed):
            return ""
        if self.new_tests.tests and self.change.names_every_test:
            turned = {*self.turned}
            passed = {*self.base.named("passed"), *self.new_tests.named("passed")}
            held = passed.intersection(self.change.named("passed")) - turned
            return f": {counted(len(turned), 'test')}; {len(held):,} stayed green"
        if not before.exact or before.total != now.total:  # The runs were not of the same tests.
            return ""
        kept = min(before.passed, now.passed)
        return f": {counted(now.passed - kept, 'test')}; {kept:,} stayed green"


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


def stage_of(crossing: Crossing, commit: str) -> str:
    """Which of a proof's runs is on this commit, for people."""
    names = {crossing.change: "the change"}
    names.setdefault(crossing.base, "the base")
    names.setdefault(crossing.new_tests, "new tests, old code")
    names.setdefault(crossing.old_tests, "old tests, new code")
    return f"proving {[*names].index(commit) + 1} of {len(names)}: {names[commit]}"


def run_crossed(
    bench: Bench, suite: Suite, repository: Path, crossing: Crossing, on_change: Sequence[Run]
) -> list[FourRuns] | None:
    """The crossed runs have the change's set-up, so that a new dependency is no failure."""
    if not crossing.files or any(run.verdict.status != "pass" for run in on_change):
        return None
    if not suite.gates:
        return []
    stage = stage_of(crossing, crossing.base)
    on_base = bench.run_old(crossing.base, suite, set_up_for=crossing.base, stage=stage)
    known = {crossing.base: on_base, crossing.change: on_change}
    only = None
    if (new_tests := known.get(crossing.new_tests)) is None:
        only = files_to_pick(repository, crossing, on_base, on_change)
        new_tests = _run_new_tests(bench, suite, crossing, only)
        if only and not _pass_alone(bench, suite, crossing, only, new_tests, on_change):
            only = None
            new_tests = _run_new_tests(bench, suite, crossing, only)
    old_tests = on_change
    if crossing.old_tests != crossing.change:
        stage = stage_of(crossing, crossing.old_tests)
        old_tests = bench.run_or_recall(crossing.old_tests, suite, stage=stage, only=only)
    added = [file.path for file in crossing.protected if file.status == "added"]
    return [
        FourRuns(
            GateOutcome(base),
            GateOutcome(with_rest(new, only or (), same_code=base, same_tests=change)),
            GateOutcome(with_rest(old, only or (), same_code=change, same_tests=base)),
            GateOutcome(change),
            added,
        )
        for base, new, old, change in zip(on_base, new_tests, old_tests, on_change, strict=True)
    ]


def _run_new_tests(
    bench: Bench, suite: Suite, crossing: Crossing, only: Sequence[str] | None
) -> list[Run]:
    stage = stage_of(crossing, crossing.new_tests)
    return bench.run_old(
        crossing.new_tests, suite, set_up_for=crossing.change, stage=stage, only=only
    )


def _pass_alone(
    bench: Bench,
    suite: Suite,
    crossing: Crossing,
    only: Sequence[str],
    on_old_code: Sequence[Run],
    on_change: Sequence[Run],
) -> bool:
    """Files may be red only for want of the others, as under a floor on coverage."""
    pairs = zip(on_old_code, on_change, strict=True)
    red = [(old, whole) for old, whole in pairs if old.picked and old.verdict.status != "pass"]
    if all(_names(whole) <= _names(old) for old, whole in red):  # Nothing was left out.
        return True
    stage = stage_of(crossing, crossing.new_tests).replace("old code", "new code")
    runs = bench.run_or_recall(crossing.change, suite, stage=stage, only=only)
    return all(run.verdict.status == "pass" for run in runs)


def _names(run: Run) -> set[str]:
    return {case.name for case in run.tests or ()}
