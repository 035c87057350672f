"""Proving a quest's change as it is now, keeping that proof, and accepting its findings."""

from dataclasses import replace
from pathlib import Path

from garnish_tui.attempts.footing import Waits
from garnish_tui.attempts.move import follow, refuse_conflicts, settle_conflicts
from garnish_tui.attempts.snapshot import Snapshot, take_snapshot
from garnish_tui.base.errors import Refusal
from garnish_tui.board.attempt import Attempt, read_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.proof_record import Acceptance, Finding, Proof
from garnish_tui.board.stack import blocker_keys
from garnish_tui.board.trust import drift_in
from garnish_tui.board.verdicts import run_gates, run_log
from garnish_tui.board.verdicts.freshness import code_in
from garnish_tui.board.verdicts.gate_state import GateState
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.board.workspaces import Workspace
from garnish_tui.gates.outline import judges_files
from garnish_tui.git.checkouts import subfolder_of
from garnish_tui.process.job import Job
from garnish_tui.proof.challenge_tests import join_passing
from garnish_tui.proof.examine import Proved, Subject, prove_commit
from quests_store.model import Quest
from quests_store.rules import validate
from quests_store.timestamps import timestamp

_SNAPSHOT_TRIES = 3


def prove(board: Board, name: str, job: Job | None = None) -> Proved:
    """An agent's files do not move under it, so it proves against the base that it has."""
    key, job = board.key(name), job or Job()
    attempt = read_attempt(board.home, key) if board.caller else onto_its_base(board, key, job)
    return prove_attempt(board, board.load(key), attempt, job)


def onto_its_base(board: Board, key: str, job: Job) -> Attempt:
    """Refuses if no proof of it could count. A conflict is refused once, when it arises."""
    before = settle_conflicts(read_attempt(board.home, key))
    try:
        attempt = follow(board, key, job)
    except Waits:
        if before.depending_on(blocker_keys(board, board.load(key))).is_behind:
            raise
        return before
    if attempt.workspace.base != before.workspace.base:
        refuse_conflicts(attempt)
    return attempt


def prove_attempt(board: Board, quest: Quest, attempt: Attempt, job: Job) -> Proved:
    """The runs on the change count as the gates' verdicts for the workspace as it was frozen."""
    validate(quest)
    key, workspace = attempt.key, attempt.workspace
    join_passing(board, quest, attempt, job)
    job.begin("proving", board.clock())
    elsewhere = judge_in_workspace(board, key, quest, workspace, job)
    snapshot, digest = freeze(board, workspace)
    subject = Subject.of(
        workspace, snapshot.repository, snapshot.base, snapshot.commit(), snapshot.tree
    )
    proved = prove_commit(board, key, quest, subject, job, elsewhere)
    run_log.record(board.home, quest.id, *runs_for(workspace, digest, proved))
    kept = keep(attempt, proved.proof._replace(digest=digest))
    return proved._replace(proof=kept.proof.with_drift(drift_in(board.home, key, quest)))


def runs_for(workspace: Workspace, digest: str, proved: Proved) -> list[Run]:
    """The proof's runs in a clean checkout, as verdicts on the workspace with this digest."""
    folder, subfolder = workspace.folder, subfolder_of(Path(workspace.folder))
    runs = (state.run for state in proved.states if state.run and judges_files(state.gate))
    return [replace(run, tree=digest, folder=folder, subfolder=subfolder) for run in runs]


def judge_in_workspace(
    board: Board, key: str, quest: Quest, workspace: Workspace, job: Job
) -> list[GateState]:
    """The auto gates that judge no files run once, where the work is."""
    gates = [gate for gate in quest.gates if gate.type == "auto" and not judges_files(gate)]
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


def keep(attempt: Attempt, proof: Proof) -> Attempt:
    """Store it as the latest proof, with the findings that were accepted before."""
    return attempt.with_proof(lambda old: proof._replace(accepted=old.accepted))


def accept(board: Board, name: str, finding_id: str, why: str) -> Finding:
    """``finding_id`` may be just its kind. It stays accepted until what it is about changes."""
    board.person_only("accept a finding")
    attempt = read_attempt(board.home, board.key(name))
    if not why.strip():
        raise Refusal("say why the finding is acceptable")
    known = attempt.proof.with_drift(drift_in(board.home, attempt.key, board.load(name))).findings
    known = sorted(known, key=lambda f: f.id in attempt.proof.accepted)  # A kind may recur.
    if (finding := next((f for f in known if finding_id in (f.id, f.kind)), None)) is None:
        has = f"it has {', '.join(f.id for f in known)}" if known else "prove it first"
        raise Refusal(f"the last proof of {name} has no finding {finding_id!r}: {has}")
    given = {finding.id: Acceptance(why.strip(), board.author, timestamp(board.clock()))}
    attempt.with_proof(lambda old: old._replace(accepted={**old.accepted, **given}))
    return finding
