"""The one place where the result of a merge is judged."""

from pathlib import Path
from typing import NamedTuple

from garnish_tui.attempts.snapshot import NOBODY, make_commit
from garnish_tui.base.errors import Refusal
from garnish_tui.base.git_history import tree_of
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import views
from garnish_tui.board.edit import finish
from garnish_tui.board.proof_record import Proof, claim_of
from garnish_tui.board.verdicts import run_gates
from garnish_tui.board.verdicts.freshness import code_in
from garnish_tui.board.verdicts.gate_state import GateState
from garnish_tui.gates.check import BadCheck
from garnish_tui.gates.github import GitHubCheck
from garnish_tui.gates.parse import parse_check
from garnish_tui.landing.plan import Plan, landable, note_obstacle
from garnish_tui.landing.turn_in import doubts_of
from garnish_tui.process.job import Job
from garnish_tui.proof import prove
from quests_store.model import Gate, Quest


class Judged(NamedTuple):
    states: list[GateState]  # Of the gates that are due, toggles too.
    proof: Proof


def judge_merged(board: Board, key: str, quest: Quest, plan: Plan, force: bool, job: Job) -> Judged:
    """The proof of the merged result. Without ``force``, each gate holds and no finding is open.

    Before a pull request, the gates that are due only later are left out.
    """
    goal = plan.workspace.target
    due = [gate for gate in quest.gates if plan.method != "pr" or _is_due_before_pr(gate)]
    rest = [gate for gate in due if not run_gates.judges_files(gate)]
    digest = code_in(board.home, Path(plan.workspace.folder)).digest
    run_gates.check(board, key, only=lambda gate: gate in rest, job=job)
    others = [_settled(s, plan) for s in views.judged_states(board, key) if s.gate in rest]
    if (unmet := [state for state in others if not state.holds]) and not force:
        raise finish.Unproven(quest, unmet)
    later = [GateState(gate, "pending") for gate in quest.gates if gate not in due]
    elsewhere = [state for state in (*others, *later) if state.gate.type == "auto"]
    proved = prove.prove_commit(board, key, quest, _subject(plan), job, elsewhere)
    proof = proved.proof._replace(digest=digest, merged_with=goal)
    proof = prove.keep(board, key, proved._replace(proof=proof)).proof
    if (now := board.load(key)).gates != quest.gates or claim_of(now) != proof.claim:
        raise Refusal("the quest changed while its gates ran: land again")
    landable(board, key)  # It may have been withdrawn meanwhile.
    results = [state for state in proved.states if run_gates.judges_files(state.gate)]
    failing = [state for state in results if not state.holds]
    if (failing or proof.open_findings) and not force:
        refusal = finish.Unproven(
            quest, failing, f"once merged with {goal}", doubts_of(quest, proof)
        )
        if failing and plan.snapshot.base != plan.tip:
            note_obstacle(
                board, key, plan.tip, finish.Unproven(quest, failing, refusal.when).reason
            )
        raise refusal
    return Judged(sorted([*others, *results], key=lambda s: quest.gates.index(s.gate)), proof)


def _subject(plan: Plan) -> prove.Subject:
    top, base = plan.snapshot.top, plan.tip
    if not plan.merged.files and plan.snapshot.tree != tree_of(top, plan.workspace.base):
        base = plan.workspace.base  # The work reached the target by hand, so that is no base.
    merged = make_commit(top, plan.merged.tree, [plan.tip], "Merged", NOBODY)
    return prove.Subject(top, plan.workspace, base, merged, plan.snapshot.tree)


def _is_due_before_pr(gate: Gate) -> bool:
    if gate.type != "auto":
        return gate.before == "pr"
    try:
        check = parse_check(gate.check)
    except BadCheck:
        return True
    # Only a check that names another pull request can hold before there is one.
    return not isinstance(check, GitHubCheck) or (gate.before == "pr" and bool(check.target))


def _settled(state: GateState, plan: Plan) -> GateState:
    """A verdict on the merged pull request is about what landed, whatever the workspace has."""
    run = state.run
    if plan.method == "merged" and run and run.verdict.where == plan.workspace.pull_request:
        return GateState(state.gate, run.verdict.status, run)
    return state
