"""Proving a commit against a base: run the gates, and say what casts doubt on a pass."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from garnish_tui.attempts.diff import diff_trees, size_of
from garnish_tui.board.board import Board
from garnish_tui.board.judge import grade_of
from garnish_tui.board.project_file import parse_project_file
from garnish_tui.board.proof_record import Finding, GateStory, Proof, claim_of
from garnish_tui.board.verdicts.gate_state import GateState
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.board.workspaces import Workspace
from garnish_tui.gates.outline import judges_files
from garnish_tui.git.checkouts import subfolder_of
from garnish_tui.git.run import try_git
from garnish_tui.process.job import Job
from garnish_tui.proof.bench import Bench, Suite
from garnish_tui.proof.change import Change, run_crossed, stage_of
from garnish_tui.proof.checkout import Origin
from garnish_tui.proof.crossing import cross
from garnish_tui.proof.protected import Protection
from garnish_tui.proof.steps import (
    challenged,
    conflict_markers,
    fewer_tests,
    fitted_to_tests,
    no_change,
    nothing_turned_green,
    old_tests_fail,
    out_of_scope,
    project_file_changed,
    stray_files,
    weak_tests,
)
from quests_store.model import Gate, Quest
from quests_store.timestamps import timestamp

# In the order in which their findings are shown.
STEPS: Sequence[Callable[[Change, Bench], Iterable[Finding]]] = (
    no_change.examine,
    stray_files.examine,
    conflict_markers.examine,
    project_file_changed.examine,
    out_of_scope.examine,
    nothing_turned_green.examine,
    old_tests_fail.examine,
    fewer_tests.examine,
    fitted_to_tests.examine,
    challenged.examine,
)


class Proved(NamedTuple):
    proof: Proof
    states: list[GateState]  # Of the auto gates.

    def to_json(self) -> dict[str, object]:
        stories = {gate.name: gate for gate in self.proof.gates}
        results = [
            state.to_result() | _story_json(stories[state.gate.name])
            for state in self.states
            if state.run
        ]
        accepted = [_finding_json(f) | given._asdict() for f, given in self.proof.accepted_findings]
        return {
            "proven": self.proof.is_proven,
            "grade": grade_of(self.proof),
            "results": results,
            "findings": [*map(_finding_json, self.proof.open_findings)],
            "accepted": accepted,
            "unheld": [place._asdict() for place in self.proof.unheld],
        }


class Subject(NamedTuple):
    """What is proved: a commit, against its origin's base."""

    origin: Origin
    subfolder: str  # Where the gates run.
    commit: str
    tree: str  # The workspace's own, by which findings are known again.
    cold: bool = False  # The commit's own run is in a checkout that nothing has run in.

    @classmethod
    def of(cls, workspace: Workspace, repository: Path, base: str, commit: str, tree: str) -> Self:
        project = parse_project_file(workspace.project_file)
        source = Path(workspace.source) if workspace.source else None
        origin = Origin(repository, project, base, source, workspace.port)
        return cls(origin, subfolder_of(Path(workspace.folder)), commit, tree)

    def protection(self, gates: Sequence[Gate]) -> Protection:
        def read(path: str) -> str:
            blob = try_git(self.origin.repository, "cat-file", "blob", f"{self.origin.base}:{path}")
            return blob.stdout.decode(errors="replace")

        checks = (gate.check for gate in gates)
        return Protection(checks, self.origin.project.protect, self.subfolder, read)


def prove_commit(
    board: Board,
    key: str,
    quest: Quest,
    subject: Subject,
    job: Job,
    elsewhere: Sequence[GateState] = (),
) -> Proved:
    """It records nothing. ``elsewhere`` has the gates that were judged in the workspace."""
    origin = subject.origin
    gates = [*filter(judges_files, quest.gates)]
    suite = Suite(key, quest, gates, subject.subfolder)
    crossing = cross(origin.repository, origin.base, subject.commit, subject.protection(gates))
    with Bench(board, origin, subject.commit, job, cold=subject.cold) as bench:
        stage = stage_of(crossing, subject.commit)
        runs = bench.run(subject.commit, suite, stage=stage) if gates else []
        crossed = run_crossed(bench, suite, origin.repository, crossing, runs)
        if subject.cold:  # Once it has landed, it is the next quest's base.
            bench.keep(subject.commit, suite, runs)
        change = Change(suite, origin.repository, subject.tree, crossing, crossed)
        findings = [finding for step in STEPS for finding in step(change, bench)]
        held = weak_tests.try_faults(change, bench)  # It also gives advice, so it is no plain step.
        findings += held.findings(change)
    states = [*states_of(gates, runs), *elsewhere]
    states.sort(key=lambda state: quest.gates.index(state.gate))
    stories = _stories(change, bench)
    # The crossing counts every line of a renamed file, which the review does not.
    diff = diff_trees(origin.repository, origin.base, subject.commit, counted=crossing.files)
    proof = Proof(
        base=origin.base,
        commit=subject.commit,
        tree=subject.tree,
        claim=claim_of(quest),
        at=timestamp(board.clock()),
        gates=[
            story_of(s, stories.get(s.gate.name, ""), bench.flaky.get(s.gate.name, ()))
            for s in states
        ],
        findings=findings,
        unheld=held.unheld,
        protected=[file.path for file in crossing.protected],
        size=size_of(diff.files),
    )
    return Proved(proof, states)


def protection_for(
    gates: Sequence[Gate], workspace: Workspace, repository: Path, base: str
) -> Protection:
    """It depends on the base alone, so the change need not be frozen."""
    return Subject.of(workspace, repository, base, commit="", tree="").protection(gates)


def states_of(gates: Sequence[Gate], runs: Sequence[Run]) -> list[GateState]:
    return [GateState(gate, run.verdict.status, run) for gate, run in zip(gates, runs, strict=True)]


def story_of(state: GateState, story: str = "", flaky: Sequence[str] = ()) -> GateStory:
    summary = state.run.verdict.summary if state.run else ""
    return GateStory(state.gate.name, state.gate.check, state.state, summary, story, flaky)


def _stories(change: Change, bench: Bench) -> dict[str, str]:
    """By gate. Where a test was flaky, the better run is told."""
    stories = {}
    for gate in change.runs or ():
        name = gate.change.run.gate
        told = bench.better.get((change.crossing.change, name), gate.change)
        stories[name] = gate._replace(change=told).story()
    return stories


def _finding_json(finding: Finding) -> dict[str, object]:
    return {key: getattr(finding, key) for key in ("id", "kind", "summary", "paths")}


def _story_json(gate: GateStory) -> dict[str, object]:
    return {key: value for key in ("story", "flaky") if (value := getattr(gate, key))}
