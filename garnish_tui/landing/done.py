"""Turning a quest in. Whatever is stale or has not run is run first, the proof included."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from garnish_tui.attempts.locks import short_hash
from garnish_tui.attempts.snapshot import take_snapshot
from garnish_tui.board import trust
from garnish_tui.board.attempt import Attempt, read_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.judge import Unproven, judge
from garnish_tui.board.proof_record import Proof, claim_of
from garnish_tui.board.receipt import VERSION
from garnish_tui.board.verdicts import run_log
from garnish_tui.board.verdicts.confirm import confirm_verdicts
from garnish_tui.board.verdicts.freshness import Code, code_in
from garnish_tui.board.workspaces import Workspace
from garnish_tui.gates.outline import judges_files
from garnish_tui.git.folders import persons_repository
from garnish_tui.git.history import is_merged, tree_of
from garnish_tui.git.run import GitFailed, git
from garnish_tui.process.job import Job
from garnish_tui.proof import receipt as receipts
from garnish_tui.proof.prove import onto_its_base, prove_attempt
from quests_store.folder import Change
from quests_store.model import Gate, Quest, Receipt
from quests_store.timestamps import timestamp
from quests_store.turn_in import without_turn_in


def turn_in(board: Board, name: str, *, force: bool = False, job: Job | None = None) -> Change:
    """A started quest keeps its workspace, and is not landed until its target has the work."""
    board.person_only("turn a quest in")
    key, quest = board.key(name), board.load(name)
    if quest.status == "done":
        return board.change(key, lambda quest: quest)
    attempt, code = _run_what_is_due(board, quest, key, job or Job(), force)
    workspace = attempt.workspace
    latest = run_log.latest(board.home, quest.id)
    is_proved = judge(quest.gates, claim_of(quest), attempt, latest, code, None).proof is not None
    named_code = {} if is_proved else receipts.code_as_it_is(board.home, workspace, code)

    kept = attempt.proof.commit if is_proved else ""
    if workspace.top and workspace.lands and not is_proved:
        kept = take_snapshot(board.home, workspace).commit()
    has_landed = _is_on_target(workspace, kept) if workspace.lands else None

    def close(stored: Quest) -> Quest:
        # Judged under the lock, in case a gate was added or unticked a moment ago.
        drift = trust.drift_in(board.home, key, stored)
        standing = judge(stored.gates, claim_of(stored), attempt, latest, code, drift)
        if not (standing.is_met or force):
            raise Unproven(stored.id, standing)
        if standing.proof and workspace.top:
            receipt = receipts.proof_receipt(workspace, standing)
            receipt = receipts.on_commit(receipt, workspace.top, standing.proof.commit)
        else:
            receipt = receipts.checked_receipt(workspace, code, standing.gates)
            receipt = receipt.replace(**named_code)
        receipt = receipt.replace(landed=has_landed)
        if kept and workspace.top:  # It keeps gc away. If it fails, nothing is turned in.
            ref = f"refs/garnish/{short_hash(key)}"
            git(persons_repository(workspace.top), "update-ref", ref, kept)
        return as_done(board, key, stored, standing.shortfalls, receipt)

    change = board.change(key, close)
    if kept:
        attempt.with_landing(turned_in=kept if workspace.lands else "")
    return change


def as_done(board: Board, key: str, quest: Quest, unmet: Sequence[str], receipt: Receipt) -> Quest:
    """With its receipt, and with an override if anything is ``unmet``."""
    signed = {"by": board.author, "at": timestamp(board.clock())}
    receipt = receipt.replace(version=VERSION, **signed)
    trust.note_receipt(board.home, key, receipt)
    quest = without_turn_in(quest, "done").replace(proof=receipt.to_dict())
    return quest.replace(override={**signed, "gates": list(unmet)}) if unmet else quest


def _is_on_target(workspace: Workspace, commit: str) -> bool | None:
    """None if git cannot tell."""
    with suppress(GitFailed):
        if commit:
            return is_merged(Path(workspace.common), commit, f"refs/heads/{workspace.target}")
    return None


def _run_what_is_due(
    board: Board, quest: Quest, key: str, job: Job, force: bool
) -> tuple[Attempt, Code]:
    """Whoever overrides does not wait for a verdict, so then nothing stale and slow runs."""
    attempt = read_attempt(board.home, key) if force else onto_its_base(board, key, job)
    has_proof = _has_exact_proof(quest, attempt)
    if not has_proof and attempt.workspace.is_started and not force:
        attempt = attempt._replace(proof=prove_attempt(board, quest, attempt, job).proof)
        has_proof = True
    if not has_proof:
        attempt = attempt._replace(proof=Proof(accepted=attempt.proof.accepted))

    def is_unproved(gate: Gate) -> bool:
        return not (has_proof and judges_files(gate))

    return attempt, confirm_verdicts(board, key, job, is_unproved, force=force)


def _has_exact_proof(quest: Quest, attempt: Attempt) -> bool:
    """The same files on disk can make another change, as after ``git add`` of a made file."""
    workspace, proof = attempt.workspace, attempt.proof
    if not (proof.commit and (top := workspace.top)) or proof.merged_with:
        return False
    if not tree_of(persons_repository(top), proof.commit):  # ``git gc`` has taken it.
        return False
    standing = judge(quest.gates, claim_of(quest), attempt, {}, code_in(attempt.home, top), None)
    if standing.proof is None:
        return False
    now = take_snapshot(attempt.home, workspace)
    # A proof outlasts a move that changes no file, but a receipt must name the base of today.
    return now.tree == proof.tree and (proof.base == now.base or not workspace.worktree)
