"""Proving a quest: freeze its change, run the gates on it, and say what casts doubt on a pass."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from garnish_tui.attempts.project_file import parse_project_file
from garnish_tui.attempts.snapshot import Snapshot, take_snapshot
from garnish_tui.base.checkouts import subfolder_of
from garnish_tui.base.errors import Refusal
from garnish_tui.base.git import git, try_git
from garnish_tui.board import trust
from garnish_tui.board.board import Board
from garnish_tui.board.proof_record import Acceptance, Finding, GateStory, Proof, claim_of
from garnish_tui.board.verdicts import run_gates, run_log
from garnish_tui.board.verdicts.freshness import code_in
from garnish_tui.board.verdicts.gate_state import GateState
from garnish_tui.board.workspaces import Workspace, change_proof, read_workspace
from garnish_tui.process.job import Job
from garnish_tui.proof import findings
from garnish_tui.proof.crossing import cross
from garnish_tui.proof.four_runs import Runner
from garnish_tui.proof.protected import Protection
from quests_store.model import Gate, Quest
from quests_store.rules import validate
from quests_store.timestamps import timestamp

_SNAPSHOT_TRIES = 3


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


def prove(board: Board, name: str, job: Job | None = None) -> Proved:
    """The runs on the change count as the gates' verdicts for the workspace as it was frozen."""
    key, quest, job = board.key(name), board.load(name), job or Job()
    validate(quest)
    workspace = read_workspace(board.home, key)
    job.begin("proving", board.clock())
    elsewhere = judge_in_workspace(board, key, quest, workspace, job)
    snapshot, digest = freeze(board, workspace)
    subject = Subject(snapshot.top, workspace, snapshot.base, snapshot.commit(), snapshot.tree)
    proved = prove_commit(board, key, quest, subject, job, elsewhere)
    runs = (s.run for s in proved.states if s.run and run_gates.judges_files(s.gate))
    folder, subfolder = workspace.folder, _subfolder(subject)
    here = (replace(run, tree=digest, folder=folder, subfolder=subfolder) for run in runs)
    run_log.record(board.home, quest.id, *here)
    return keep(board, key, proved._replace(proof=proved.proof._replace(digest=digest)))


def judge_in_workspace(
    board: Board, key: str, quest: Quest, workspace: Workspace, job: Job
) -> list[GateState]:
    """The auto gates that judge no files run once, where the work is."""
    gates = [
        gate for gate in quest.gates if gate.type == "auto" and not run_gates.judges_files(gate)
    ]
    if not gates or workspace.top is None:
        return []
    folder = Path(workspace.folder)
    runs = run_gates.check(board, key, folder=folder, only=gates.__contains__, job=job)
    return run_gates.states_after(board, key, gates, runs)


def freeze(board: Board, workspace: Workspace) -> tuple[Snapshot, str]:
    """A snapshot, and the digest of the files that it was made from."""
    for _ in range(_SNAPSHOT_TRIES):
        before = code_in(board.home, Path(workspace.folder)).digest
        snapshot = take_snapshot(board.home, workspace)
        if code_in(board.home, Path(workspace.folder)).digest == before:
            return snapshot, before
    raise Refusal("the workspace keeps changing: prove it when the work has stopped")


def prove_commit(
    board: Board,
    key: str,
    quest: Quest,
    subject: Subject,
    job: Job,
    elsewhere: Sequence[GateState] = (),
) -> Proved:
    """It records nothing. ``elsewhere`` has the gates that were judged in the workspace."""
    gates, folder = [*filter(run_gates.judges_files, quest.gates)], _subfolder(subject)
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


def keep(board: Board, key: str, proved: Proved) -> Proved:
    """Store it as the quest's latest proof, with the findings that were accepted before."""
    proof = change_proof(board.home, key, lambda old: proved.proof._replace(accepted=old.accepted))
    return proved._replace(proof=proof)


def accept(board: Board, name: str, finding_id: str, why: str) -> Finding:
    """``finding_id`` may be just its kind. It stays accepted until what it is about changes."""
    board.person_only("accept a finding")
    key = board.key(name)
    if not why.strip():
        raise Refusal("say why the finding is acceptable")
    known = read_workspace(board.home, key).proof.findings
    if (finding := next((f for f in known if finding_id in (f.id, f.kind)), None)) is None:
        has = f"it has {', '.join(f.id for f in known)}" if known else "prove it first"
        raise Refusal(f"the last proof of {name} has no finding {finding_id!r}: {has}")
    given = {finding.id: Acceptance(why.strip(), board.author, timestamp(board.clock()))}
    change_proof(board.home, key, lambda old: old._replace(accepted={**old.accepted, **given}))
    return finding


def _subfolder(subject: Subject) -> str:
    return subfolder_of(Path(subject.workspace.folder))


def _finding_json(finding: Finding) -> dict[str, object]:
    return {key: getattr(finding, key) for key in ("id", "kind", "summary", "paths")}


def _story_json(gate: GateStory) -> dict[str, object]:
    return {key: value for key in ("story", "flaky") if (value := getattr(gate, key))}
