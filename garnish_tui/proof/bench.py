"""Where gates run on any commit: a clean checkout, runs that were kept, and reruns."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from garnish_tui.attempts import setup
from garnish_tui.base.home import abbreviate
from garnish_tui.board.board import Board
from garnish_tui.board.confinement import context_for
from garnish_tui.board.trust import trust_in
from garnish_tui.board.verdicts.run_gates import run_trusted
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.gates.verdict import Verdict
from garnish_tui.process.job import Job
from garnish_tui.proof.checkout import CleanCheckout, Origin, clean_checkout
from garnish_tui.proof.outcome import Doubt, GateOutcome, red_files, repeated, unless_killed
from garnish_tui.proof.run_cache import KeptRuns, LastTime
from quests_store.model import Gate, Quest

Doubting = Callable[[GateOutcome], Doubt | None]


class Suite(NamedTuple):
    """Gates of one quest. They run in order, since one may look at what an earlier one built."""

    key: str
    quest: Quest
    gates: Sequence[Gate]
    subfolder: str


class Bench(ExitStack):
    """It takes a checkout for its first run, and holds it until the ``with`` ends.

    It records no verdict. If ``cold``, its first run on ``set_up_for`` is a fresh clone's.
    """

    def __init__(
        self, board: Board, origin: Origin, set_up_for: str, job: Job, *, cold: bool = False
    ) -> None:
        super().__init__()
        self.is_cold = cold
        self.board = board
        self._origin = origin
        self._set_up_for = set_up_for
        self._job = job
        self._untouched = set_up_for  # The checkout's commit, until a gate has run in it.
        self.flaky: dict[str, list[str]] = {}  # The tests that a rerun cleared, by gate.
        self.better: dict[tuple[str, str], GateOutcome] = {}  # Those reruns, by commit and gate.

    def run(
        self,
        commit: str,
        *suites: Suite,
        stage: str,
        only: Sequence[str] | None = None,
        seconds: float = math.inf,
    ) -> list[Run]:
        """One run of each gate, on the commit's files and nothing that an earlier call left.

        ``only`` names test files from the top. A run that is not ``picked`` ran all its tests.
        A gate that takes longer than ``seconds`` is an error.
        """
        checks = [gate.check for suite in suites for gate in suite.gates]
        kind = (re.sub(r"\d", "", stage), checks, only is None)
        last_time = LastTime(self.board, self._origin, kind)
        self._job.took_before[stage] = last_time.load()
        self._job.begin(stage, self.board.clock())
        checkout = self._checkout
        if commit != self._untouched:
            checkout.switch(commit, self._job)
        self._untouched = ""
        runs = [run for suite in suites for run in self._run_suite(checkout, suite, only, seconds)]
        last_time.save(runs)
        return runs

    @property
    def has_failed_setup(self) -> bool:
        """Whether the last run went without what the set-up builds."""
        return self._checkout.setup_failure is not None

    def place_for(self, commit: str, suite: Suite, about: str) -> tuple[Path, str]:
        """The file and stamp for a result that holds as long as the commit's runs would."""
        return self._kept(commit, suite, self._set_up_for).place_for(about)

    def keep(self, commit: str, suite: Suite, runs: Sequence[Run]) -> None:
        """Keep the passes among these whole runs, for a later proof whose base has this tree."""
        self._kept(commit, suite, self._set_up_for).save(runs)

    def run_or_recall(
        self, commit: str, suite: Suite, *, stage: str, only: Sequence[str] | None = None
    ) -> list[Run]:
        """Like ``run``, but once it has passed, later proofs of the same tree reuse that."""
        kept = self._kept(commit, suite, self._set_up_for, only)
        if (runs := kept.load()) is None:
            runs = self.run(commit, suite, stage=stage, only=only)
            kept.save(runs)
        return runs

    def run_old(
        self,
        commit: str,
        suite: Suite,
        *,
        set_up_for: str,
        stage: str,
        only: Sequence[str] | None = None,
    ) -> list[Run]:
        """Runs on code that is expected to fail. A red has repeated, and later proofs reuse it."""
        kept = self._kept(commit, suite, set_up_for, only)
        if (runs := kept.load()) is None:
            runs = self._run_with_setup(commit, suite, set_up_for, stage, only)
            kept.save(runs, reds_too=True)
        return runs

    def confirm(
        self, commit: str, suite: Suite, firsts: Sequence[tuple[GateOutcome, Doubting]]
    ) -> dict[str, Doubt]:
        """The doubts of each gate's first outcome. One that rests on one test must repeat."""
        doubts = {n: doubt for n, (first, ask) in enumerate(firsts) if (doubt := ask(first))}
        if shaky := [n for n, doubt in doubts.items() if doubt.rests_on_one_test]:
            needed = suite._replace(gates=suite.gates[: shaky[-1] + 1])
            again = self.run(commit, needed, stage="proving: once more, in case a test is flaky")
            for n in shaky:
                _, ask = firsts[n]
                second = GateOutcome(again[n])
                if second.passed and ask(second) is None:
                    tests = doubts.pop(n).tests or ["one of its tests"]
                    self.flaky.setdefault(second.run.gate, []).extend(tests)
                    self.better[commit, second.run.gate] = second
        return {suite.gates[n].name: doubt for n, doubt in doubts.items()}

    @cached_property
    def _checkout(self) -> CleanCheckout:
        claim = clean_checkout(self.board, self._origin, self._set_up_for, self._job, self.is_cold)
        return self.enter_context(claim)

    def _kept(
        self, commit: str, suite: Suite, set_up_for: str, only: Sequence[str] | None = None
    ) -> KeptRuns:
        gates = suite.gates
        return KeptRuns(self.board, self._origin, commit, gates, suite.subfolder, set_up_for, only)

    def _run_suite(
        self, checkout: CleanCheckout, suite: Suite, only: Sequence[str] | None, seconds: float
    ) -> Iterator[Run]:
        variables = checkout.variables | checkout.imports.variables
        trusted = trust_in(self.board.home, suite.key)
        folder = checkout.top / suite.subfolder
        folder.mkdir(parents=True, exist_ok=True)  # The base may lack it.
        checkout.imports.bytecode.mkdir(exist_ok=True)
        policy = checkout.policy and checkout.policy.writing(checkout.imports.bytecode)
        context = context_for(self.board, folder, variables, policy, self._job)
        for gate in self._job.through(suite.gates, self.board.clock):
            if seconds < math.inf:
                context = replace(context, job=self._job.child(seconds))
            _, run = run_trusted(self.board, trusted, suite.quest, gate, context, only)
            self._job.raise_if_cancelled()
            if foreign := checkout.imports.foreign_import():
                summary = (
                    f"it imported {abbreviate(foreign)} from another checkout, as an editable "
                    "install does: give each checkout its own environment, with setup in "
                    ".garnish.yml"
                )
                run = replace(run, verdict=replace(run.verdict, status="error", summary=summary))
            elif run.verdict.denial:  # It says nothing of the code, so it must not count as red.
                run = replace(run, verdict=replace(run.verdict, status="error"))
            yield replace(run, commit=checkout.commit[:7])

    def _run_with_setup(
        self, commit: str, suite: Suite, set_up_for: str, stage: str, only: Sequence[str] | None
    ) -> list[Run]:
        """Another set-up needs another checkout. If it fails, no gate can run."""
        if self._origin.setup_of(set_up_for) == self._origin.setup_of(self._set_up_for):
            return self._run_repeating(commit, suite, stage, only)
        try:
            with Bench(self.board, self._origin, set_up_for, self._job) as other:
                return other._run_repeating(commit, suite, stage, only)
        except setup.SetupFailed as failure:
            if self._job.cancel.is_set():
                raise
            verdict = Verdict("error", str(failure))
            return [Run(gate.name, gate.check, verdict, "") for gate in suite.gates]

    def _run_repeating(
        self, commit: str, suite: Suite, stage: str, only: Sequence[str] | None
    ) -> list[Run]:
        """Gates that fail run again: only their red files, if those fail by themselves too."""
        runs = unless_killed(self.run(commit, suite, stage=stage, only=only))
        red = [n for n, run in enumerate(runs) if run.verdict.status == "fail"]
        if not red:
            return runs
        needed = suite._replace(gates=suite.gates[: red[-1] + 1])
        stage += ", again"
        files = only or red_files(runs[n] for n in red)
        again = self.run(commit, needed, stage=stage, only=files)
        if only is None and any(again[n].picked and again[n].verdict.status == "pass" for n in red):
            again = self.run(commit, needed, stage=stage)
        again = unless_killed(again)
        return [repeated(run, again[n]) if n in red else run for n, run in enumerate(runs)]
