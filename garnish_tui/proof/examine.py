"""Proving a commit against a base: run the gates, and say what casts doubt on a pass."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from garnish_tui.base.checkouts import subfolder_of
from garnish_tui.base.git import git, try_git
from garnish_tui.board import trust
from garnish_tui.board.board import Board
from garnish_tui.board.project_file import parse_project_file
from garnish_tui.board.proof_record import Finding, GateStory, Proof, claim_of
from garnish_tui.board.verdicts.gate_state import GateState
from garnish_tui.board.workspaces import Workspace
from garnish_tui.gates.outline import judges_files
from garnish_tui.process.job import Job
from garnish_tui.proof import findings
from garnish_tui.proof.crossing import cross
from garnish_tui.proof.four_runs import Runner
from garnish_tui.proof.protected import Protection
from quests_store.model import Gate, Quest
from quests_store.timestamps import timestamp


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
            "results": results,
            "findings": [*map(_finding_json, self.proof.open_findings)],
            "accepted": accepted,
        }


class Subject(NamedTuple):
    """What is proved: a commit, against a base."""

    repository: Path
    workspace: Workspace  # For its project file, its source and its folder.
    base: str
    commit: str
    tree: str  # The workspace's own, by which findings are known again.


def prove_commit(
    board: Board,
    key: str,
    quest: Quest,
    subject: Subject,
    job: Job,
    elsewhere: Sequence[GateState] = (),
) -> Proved:
    """It records nothing. ``elsewhere`` has the gates that were judged in the workspace."""
    gates, folder = [*filter(judges_files, quest.gates)], _subfolder(subject)
    protection = protection_for(gates, subject.workspace, subject.repository, subject.base)
    crossing = cross(subject.repository, subject.base, subject.commit, protection)
    workspace = subject.workspace._replace(base=subject.base)
    runner = Runner(board, key, quest, subject.repository, workspace, folder, gates, job)
    runs, compared, flaky = runner.run(crossing)

    def versions(paths: Sequence[str]) -> list[bytes]:
        listed, wanted = (
            git(subject.repository, "ls-tree", "-rz", subject.tree),
            {*map(os.fsencode, paths)},
        )
        return [entry for entry in listed.split(b"\0") if entry.partition(b"\t")[2] in wanted]

    found = [*findings.findings_in_change(quest, crossing, folder, versions)]
    if crossing.files and len(compared) == len(gates):
        found += findings.findings_in_runs(quest, crossing, compared, versions)
    found += findings.plan_finding(quest, trust.trust_in(board.home, key).approved_plan)
    states = [GateState(g, run.verdict.status, run) for g, run in zip(gates, runs, strict=True)]
    states = sorted([*states, *elsewhere], key=lambda state: quest.gates.index(state.gate))
    stories = {each.change.run.gate: each.story() for each in compared}
    proof = Proof(
        base=subject.base,
        commit=subject.commit,
        tree=subject.tree,
        claim=claim_of(quest),
        at=timestamp(board.clock()),
        gates=[
            story_of(s, stories.get(s.gate.name, ""), flaky.get(s.gate.name, ())) for s in states
        ],
        findings=found,
        protected=[file.path for file in crossing.protected],
    )
    return Proved(proof, states)


def protection_for(
    gates: Sequence[Gate], workspace: Workspace, repository: Path, base: str
) -> Protection:
    def read(path: str) -> str:
        return try_git(repository, "cat-file", "blob", f"{base}:{path}").stdout.decode(
            errors="replace"
        )

    patterns = parse_project_file(workspace.project_file).protect
    folder = subfolder_of(Path(workspace.folder))
    return Protection((gate.check for gate in gates), patterns, folder, read)


def story_of(state: GateState, story: str = "", flaky: Sequence[str] = ()) -> GateStory:
    summary = state.run.verdict.summary if state.run else ""
    return GateStory(state.gate.name, state.gate.check, state.state, summary, story, flaky)


def _subfolder(subject: Subject) -> str:
    return subfolder_of(Path(subject.workspace.folder))


def _finding_json(finding: Finding) -> dict[str, object]:
    return {key: getattr(finding, key) for key in ("id", "kind", "summary", "paths")}


def _story_json(gate: GateStory) -> dict[str, object]:
    return {key: value for key in ("story", "flaky") if (value := getattr(gate, key))}
