"""The one place where the result of a merge is judged."""

from garnish_tui.base.errors import Refusal
from garnish_tui.base.git_history import tree_of
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import views
from garnish_tui.board.edit import finish
from garnish_tui.board.verdicts import run_gates
from garnish_tui.board.verdicts.gate_state import GateState
from garnish_tui.board.verdicts.run_gates import Progress
from garnish_tui.changes.gate_runs import run_on_commit
from garnish_tui.changes.plan import Plan, landable, note_obstacle
from garnish_tui.changes.snapshot import NOBODY, make_commit
from garnish_tui.gates.check import BadCheck
from garnish_tui.gates.github import GitHubCheck
from garnish_tui.gates.parse import parse_check
from quests_store.model import Gate, Quest


def judge_merged(
    board: Board, key: str, quest: Quest, plan: Plan, force: bool, progress: Progress
) -> list[GateState]:
    """The gates, judged on the merged result. Without ``force``, all of them must hold.

    Before a pull request, those that are due only later are left out.
    """
    top, goal = plan.snapshot.top, plan.workspace.target
    if not force and plan.method != "merged" and _is_empty(plan):
        way_out = "abandon the workspace and use `done`, or land it with --force"
        raise Refusal(f"{quest.id} has changed nothing: {way_out}")
    due = [gate for gate in quest.gates if plan.method != "pr" or _is_due_before_pr(gate)]
    local = [gate for gate in due if run_gates.judges_files(gate)]
    rest = [gate for gate in due if gate not in local]
    run_gates.check(board, key, only=lambda gate: gate in rest, progress=progress)
    others = [_settled(s, plan) for s in views.judged_states(board, key) if s.gate in rest]
    if (unmet := [state for state in others if not state.holds]) and not force:
        raise finish.Unproven(quest, unmet)
    merged = make_commit(top, plan.merged.tree, [plan.tip], "Merged", NOBODY)
    progress.begin(f"checking the merge with {goal}", board.clock())
    runs = run_on_commit(board, key, plan.workspace, merged, local, progress)
    results = [
        GateState(gate, run.verdict.status, run) for gate, run in zip(local, runs, strict=True)
    ]
    failing = [state for state in results if not state.holds]
    if failing and not force:
        refusal = finish.Unproven(quest, failing, f"once merged with {goal}")
        if plan.snapshot.base != plan.tip:
            note_obstacle(board, key, plan.tip, refusal.reason)
        raise refusal
    if board.load(key).gates != quest.gates:
        raise Refusal("the quest's gates changed while they ran: land again")
    landable(board, key)  # It may have been withdrawn meanwhile.
    return [*others, *results]


def _is_empty(plan: Plan) -> bool:
    return plan.snapshot.tree == tree_of(plan.snapshot.top, plan.workspace.base)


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
