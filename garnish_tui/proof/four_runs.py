"""Running the gates on each crossing of old and new. Runs on the old code are cached."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from garnish_tui.attempts import setup
from garnish_tui.attempts.locks import short_hash
from garnish_tui.base import disk_cache, paths
from garnish_tui.base.file_stamp import file_stamp
from garnish_tui.base.git_history import tree_of
from garnish_tui.board.board import Board
from garnish_tui.board.project_file import parse_project_file
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.board.workspaces import Workspace
from garnish_tui.gates.verdict import Verdict
from garnish_tui.process.job import Job
from garnish_tui.proof.clean_checkout import CleanCheckout, clean_checkout, setup_fingerprint
from garnish_tui.proof.compare import FourRuns
from garnish_tui.proof.crossing import Crossing
from garnish_tui.proof.gate_runs import run_in_checkout
from garnish_tui.proof.outcome import GateOutcome
from quests_store.model import Gate, Quest


@dataclass
class Runner:
    board: Board
    key: str
    quest: Quest
    repository: Path
    workspace: Workspace
    subfolder: str
    gates: Sequence[Gate]
    job: Job

    def run(self, crossing: Crossing) -> tuple[list[Run], list[FourRuns], dict[str, list[str]]]:
        """The runs on the change, the four runs of each gate, and its flaky tests by its name.

        Unless the gates pass on a change that is not empty, there is nothing to compare.
        """
        if not self.gates:
            return [], [], {}
        self.job.begin("proving: the change", self.board.clock())
        with self._checkout(crossing.change) as checkout:
            change = self._run(checkout, self.gates)
            if not crossing.files or any(run.verdict.status != "pass" for run in change):
                return change, [], {}
            base = self._base(checkout, crossing)
            known = {crossing.base: base, crossing.change: change}
            new_tests = known.get(crossing.new_tests) or self._cached(
                checkout, crossing.new_tests, crossing.change, "the new tests on the old code"
            )
            # With the change's set-up, so that a new dependency is no failure.
            old_tests = change if crossing.old_tests == crossing.change else None
            old_tests = old_tests or self._at(
                checkout, crossing.old_tests, "the old tests on the new code"
            )
            added = [file.path for file in crossing.protected if file.status == "added"]
            compared = [
                FourRuns(GateOutcome(a), GateOutcome(b), GateOutcome(c), GateOutcome(d), added)
                for a, b, c, d in zip(base, new_tests, old_tests, change, strict=True)
            ]
            return change, compared, self._rule_out_flakiness(checkout, crossing, compared)

    def _rule_out_flakiness(
        self, checkout: CleanCheckout, crossing: Crossing, compared: list[FourRuns]
    ) -> dict[str, list[str]]:
        """Where a finding would rest on one test, run again. The better run replaces the first."""
        flaky: dict[str, list[str]] = {}
        for field, commit, judge in (
            ("old_tests", crossing.old_tests, FourRuns.old_tests_fail),
            ("change", crossing.change, FourRuns.fewer_tests),
        ):
            doubts = {
                n: d
                for n, gate in enumerate(compared)
                if (d := judge(gate)) and d.rests_on_one_test
            }
            if not doubts:
                continue
            # The gates before it run too, since it may need what they build.
            again = self._at(
                checkout, commit, "once more, in case a test is flaky", max(doubts) + 1
            )
            for n, doubt in doubts.items():
                second = compared[n]._replace(**{field: GateOutcome(again[n])})  # type: ignore[arg-type]
                if again[n].verdict.status == "pass" and judge(second) is None:
                    compared[n] = second
                    flaky.setdefault(again[n].gate, []).extend(doubt.tests or ["one of its tests"])
        return flaky

    def _base(self, checkout: CleanCheckout, crossing: Crossing) -> list[Run]:
        if self._setup_of(crossing.base) == self._setup_of(crossing.change):
            return self._cached(checkout, crossing.base, crossing.base, "the base")
        return self._cached(None, crossing.base, crossing.base, "the base")

    def _cached(
        self, checkout: CleanCheckout | None, commit: str, set_up_for: str, what: str
    ) -> list[Run]:
        source = Path(self.workspace.source or self.repository)
        included = [(name, file_stamp(source / name)) for name in setup.included_files(source)]
        stamp = str(
            (tree_of(self.repository, commit), self._setup_of(set_up_for), self.subfolder, included)
        )
        checks = [gate.check.strip() for gate in self.gates]
        stamps = [f"{stamp} {self.workspace.base} {checks[: n + 1]}" for n in range(len(checks))]
        files = [paths.cache(self.board.home, "old-runs", short_hash(each)) for each in stamps]
        records = [disk_cache.load(file, each) for file, each in zip(files, stamps, strict=True)]
        if all(records):
            return [Run.from_record(g.name, r) for g, r in zip(self.gates, records, strict=True)]
        runs = self._at(checkout, commit, what) if checkout else self._in_own_checkout(commit)
        for file, each, run in zip(files, stamps, runs, strict=True):
            if run.verdict.status != "error":
                disk_cache.save(file, each, run.to_record() | {"tests": run.tests})
        return runs

    def _in_own_checkout(self, base: str) -> list[Run]:
        self.job.begin("proving: the base", self.board.clock())
        try:
            with self._checkout(base) as checkout:
                return self._run(checkout, self.gates)
        except setup.SetupFailed as failure:
            if self.job.cancel.is_set():
                raise
            return [Run(g.name, g.check, Verdict("error", str(failure)), "") for g in self.gates]

    def _at(
        self, checkout: CleanCheckout, commit: str, what: str, count: int | None = None
    ) -> list[Run]:
        self.job.begin(f"proving: {what}", self.board.clock())
        checkout.switch(commit, self.job)
        return self._run(checkout, self.gates[:count])

    def _run(self, checkout: CleanCheckout, gates: Sequence[Gate]) -> list[Run]:
        return run_in_checkout(
            self.board, self.key, self.quest, checkout, self.subfolder, gates, self.job
        )

    def _checkout(self, commit: str) -> AbstractContextManager[CleanCheckout]:
        return clean_checkout(self.board, self.repository, self.workspace, commit, self.job)

    def _setup_of(self, commit: str) -> str:
        script = parse_project_file(self.workspace.project_file).setup
        return setup_fingerprint(self.repository, commit, script)
