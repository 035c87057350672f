"""Turning a quest in without landing it. A started quest needs a proof, not only verdicts."""

from garnish_tui.attempts.locks import short_hash
from garnish_tui.attempts.snapshot import take_snapshot
from garnish_tui.base.git import git
from garnish_tui.board.board import Board
from garnish_tui.board.edit import finish
from garnish_tui.board.proof_record import Proof, claim_of
from garnish_tui.board.verdicts import run_gates, run_log
from garnish_tui.board.verdicts.gate_state import GateState, gate_states
from garnish_tui.board.workspaces import Workspace, change_workspace, read_workspace
from garnish_tui.process.job import Job
from garnish_tui.proof import receipts
from quests_store.folder import Change
from quests_store.model import Quest


def turn_in(board: Board, name: str, *, force: bool = False, job: Job | None = None) -> Change:
    """A started quest keeps its workspace, and is not landed until its target has the work."""
    board.person_only("turn a quest in")
    key, quest = board.key(name), board.load(name)
    if quest.status == "done":
        return board.change(key, lambda quest: quest)
    workspace = read_workspace(board.home, key)
    proof = _current_proof(board, quest, workspace)
    # In place, a failed proof must not refuse what a check in that folder rightly passes.
    proof = proof if proof and (workspace.is_started or proof.gates_pass) else None
    proved = [*filter(run_gates.judges_files, quest.gates)] if proof else []
    code = finish.confirm_verdicts(board, key, job, proved)
    latest = run_log.latest(board.home, quest.id)
    named_code = {} if proof else receipts.code_as_it_is(board.home, workspace, code)

    def close(stored: Quest) -> Quest:
        # Judged under the lock, in case a gate was added or unticked a moment ago.
        valid = proof if proof and proof.claim == claim_of(stored) else None
        states = [_with_proof(state, valid) for state in gate_states(stored.gates, latest, code)]
        unmet = [state for state in states if not state.holds]
        doubts = doubts_of(stored, valid) if workspace.is_started else []
        if (unmet or doubts) and not force:
            raise finish.Unproven(stored, unmet, doubts=doubts)
        if valid and workspace.top:
            receipt = receipts.proof_receipt(workspace, valid, states)
            receipt = receipts.on_commit(receipt, workspace.top, valid.commit)
        else:
            receipt = receipts.checked_receipt(workspace, code, states).replace(**named_code)
        overridden = [*(state.describe() for state in unmet), *overridden_of(valid, workspace)]
        return finish.as_done(board, key, stored, overridden, receipt)

    change = board.change(key, close)
    if (top := workspace.top) and (proof or workspace.lands):
        commit = proof.commit if proof else take_snapshot(board.home, workspace).commit()
        git(top, "update-ref", f"refs/garnish/{short_hash(key)}", commit)  # It keeps gc away.
        change_workspace(board.home, key, turned_in=commit if workspace.lands else "")
    return change


def doubts_of(quest: Quest, proof: Proof | None) -> list[str]:
    """Why a started quest is not proven, apart from its gates."""
    if proof is None:
        return [
            f"it has no proof of the change as it is now (run `garnish quest prove {quest.id}`)"
        ]
    return [f"the finding {f.id} is open ({f.summary.rstrip('.')})" for f in proof.open_findings]


def overridden_of(proof: Proof | None, workspace: Workspace) -> list[str]:
    """The same in a few words, for the record of an override."""
    if not workspace.is_started:
        return []
    return [f"{f.kind} was not accepted" for f in proof.open_findings] if proof else ["no proof"]


def _current_proof(board: Board, quest: Quest, workspace: Workspace) -> Proof | None:
    """It is held against the exact content, since no assumption may carry a turn-in."""
    proof = workspace.proof
    if not (proof.commit and workspace.top and proof.claim == claim_of(quest)):
        return None
    return proof if take_snapshot(board.home, workspace).tree == proof.tree else None


def _with_proof(state: GateState, proof: Proof | None) -> GateState:
    """A check that failed on the same code since still counts against the gate."""
    if proof is None or not run_gates.judges_files(state.gate):
        return state
    status = next(gate.status for gate in proof.gates if gate.name == state.gate.name)
    if status != "pass":
        return GateState(state.gate, "fail" if status == "fail" else "error")
    return state if state.failing else GateState(state.gate, "pass", state.run)
