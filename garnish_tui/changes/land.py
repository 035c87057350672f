"""Landing a quest: merge its change with the target, judge the result, then move the target.

The commit is recorded before the target moves, so a landing that was killed is completed by the
next, or has changed nothing.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from garnish_tui.base.errors import Refusal
from garnish_tui.base.git import GitFailed
from garnish_tui.base.git_history import is_ancestor, merge_commits, resolve, tree_of
from garnish_tui.base.text import listed, one_line
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import views
from garnish_tui.board.edit import finish
from garnish_tui.board.verdicts import run_gates, run_log
from garnish_tui.board.verdicts.gate_state import GateState
from garnish_tui.board.verdicts.run_gates import Progress
from garnish_tui.board.workspaces import Workspace, change_workspace, read_workspace
from garnish_tui.changes import locks, remove, target
from garnish_tui.changes.diff import Diff, diff_trees
from garnish_tui.changes.gate_runs import run_on_commit
from garnish_tui.changes.project_file import parse_project_file
from garnish_tui.changes.snapshot import NOBODY, Snapshot, make_commit, take_snapshot
from quests_store.model import Quest


class Obstacle(Refusal):
    """The change does not fit the target as it is now. An agent can put that right."""

    def __init__(self, reason: str, target: str) -> None:
        self.reason = reason
        way_out = f"merge {target} in its workspace, or have the agent do so with `quest loop`"
        super().__init__(f"{reason}: {way_out}")


class Plan(NamedTuple):
    """What landing would do now."""

    workspace: Workspace
    method: str  # squash, merge or pr.
    snapshot: Snapshot
    tip: str
    merged: Diff  # From the target's tip to the merged result.


class Landed(NamedTuple):
    quest: Quest
    commit: str
    target: str
    warnings: Sequence[str] = ()
    pull_request: str = ""

    def describe(self) -> str:
        if self.quest.status != "done":
            return f"{self.quest.id} stays active until {self.pull_request} is merged."
        unproven = ", unproven" if self.quest.extra.get("override") else ""
        return f"Landed {self.quest.id} on {self.target} as {self.commit[:7]}{unproven}."


def plan_landing(board: Board, name: str) -> Plan:
    """Raises ``Obstacle`` for a conflict. It moves nothing."""
    key = board.key(name)
    workspace = _landable(board, key)
    snapshot = take_snapshot(board.home, workspace)
    top, goal = snapshot.top, workspace.target
    if not (tip := resolve(top, f"refs/heads/{goal}")):
        raise Refusal(f"the target branch {goal!r} is gone: restore it, or abandon the workspace")
    if marked := [path for path in snapshot.unmerged if _has_conflict_markers(top / path)]:
        raise Refusal(f"the workspace has an unresolved conflict in {listed(marked)}")
    tree, conflicts = merge_commits(top, tip, snapshot.commit())
    if conflicts:
        raise _obstacle(board, key, tip, f"it conflicts with {goal} in {listed(conflicts, 20)}")
    method = parse_project_file(workspace.project_file).land
    if method != "pr":
        target.check_way_is_clear(top, goal, tip, tree)
    return Plan(workspace, method, snapshot, tip, diff_trees(top, tip, tree))


def land(
    board: Board,
    name: str,
    *,
    force: bool = False,
    progress: Progress | None = None,
    shown: Plan | None = None,
) -> Landed:
    """If the person was ``shown`` a plan, only that very change is landed."""
    board.person_only("land a quest")
    key, progress = board.key(name), progress or Progress()
    progress.begin("waiting to land", board.clock())
    common = _landable(board, key).common
    with (
        locks.turn(board.home, "quest", key, progress.cancel),
        locks.turn(board.home, "landing", common, progress.cancel),
    ):
        workspace = _landable(board, key)
        commit = str(workspace.landing.get("commit", ""))
        if commit and is_ancestor(Path(common), commit, f"refs/heads/{workspace.target}"):
            return complete_landing(board, key, progress)
        remove.refuse_while_agent_works(board, key)
        plan = plan_landing(board, key)
        if shown and shown.snapshot.tree != plan.snapshot.tree:
            raise Refusal("the change has moved on since it was shown: look at it again")
        quest = board.load(key)
        states = judge_merged(board, key, quest, plan, force, progress)
        if board.load(key).gates != quest.gates:
            raise Refusal("the quest's gates changed while they ran: land again")
        commit = _landing_commit(quest, plan)
        begin_landing(board, key, plan, commit, states)
        if commit != plan.tip:
            target.move_target(plan.snapshot.top, workspace.target, plan.tip, commit)
        for state in states:
            if state.run and run_gates.judges_files(state.gate):
                run_log.record(board.home, quest.id, replace(state.run, commit=commit[:7]))
        return complete_landing(board, key, progress)


def judge_merged(
    board: Board, key: str, quest: Quest, plan: Plan, force: bool, progress: Progress
) -> list[GateState]:
    """The gates, judged on the merged result. Without ``force``, all of them must hold."""
    local = [gate for gate in quest.gates if run_gates.judges_files(gate)]
    run_gates.check(board, key, only=lambda gate: gate not in local, progress=progress)
    others = [state for state in views.judged_states(board, key) if state.gate not in local]
    if (unmet := [state for state in others if not state.holds]) and not force:
        raise finish.Unproven(quest, unmet)
    top, goal = plan.snapshot.top, plan.workspace.target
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
            _obstacle(board, key, plan.tip, refusal.reason)
        raise refusal
    return [*others, *results]


def begin_landing(board: Board, key: str, plan: Plan, commit: str, states: list[GateState]) -> None:
    landing = {
        "commit": commit,
        "change": plan.snapshot.commit(),
        "tree": plan.snapshot.tree,
        "unmet": [state.describe() for state in states if not state.holds],
    }
    change_workspace(board.home, key, landing=landing, obstacle="")


def complete_landing(board: Board, key: str, progress: Progress) -> Landed:
    """The target holds the change: turn the quest in, and remove its workspace."""
    workspace = read_workspace(board.home, key)
    landing = workspace.landing
    unmet = [str(gate) for gate in landing.get("unmet", [])]
    note = f"landed on {workspace.target}"
    quest = board.change(key, lambda quest: finish.as_done(board, quest, unmet), note=note).quest
    change_workspace(board.home, key, turned_in=landing["commit"])
    warnings = remove.remove_landed(board, key, str(landing.get("tree")), progress)
    return Landed(quest, landing["commit"], workspace.target, warnings, workspace.pull_request)


def commit_message(quest: Quest) -> str:
    return f"{one_line(quest.title)}\n\n{quest.summary.strip()}\n\nQuest: {one_line(quest.id)}\n"


def _landable(board: Board, key: str) -> Workspace:
    workspace, quest = read_workspace(board.home, key), board.load(key)
    if not workspace.is_started:
        way_out = (
            "it has landed already" if quest.status == "done" else "use `done` for work in place"
        )
        raise Refusal(f"{quest.id} has no workspace to land: {way_out}")
    if not workspace.lands:
        raise Refusal(
            f"{quest.id} is worked on its target: commit the change yourself, and use `done`"
        )
    if quest.status == "wip":
        raise Refusal(f"{quest.id} is a draft: approve it first")
    return workspace


def _landing_commit(quest: Quest, plan: Plan) -> str:
    """The target's tip itself, if that holds the whole change already."""
    top, message = plan.snapshot.top, commit_message(quest)
    if plan.merged.tree == tree_of(top, plan.tip):
        return plan.tip
    # The person's own checkout decides their name and signing key, as with ``includeIf``.
    theirs = source if (source := Path(plan.workspace.source)).is_dir() else top
    try:
        parents = [
            plan.tip,
            *([plan.snapshot.commit(message, {})] if plan.method == "merge" else []),
        ]
        return make_commit(theirs, plan.merged.tree, parents, message, {})
    except GitFailed as error:
        advice = "check user.name, user.email and signing with `git config`"
        raise Refusal(f"git cannot make the commit ({error}): {advice}") from None


def _obstacle(board: Board, key: str, tip: str, reason: str) -> Obstacle:
    workspace = change_workspace(board.home, key, obstacle=reason, obstacle_at=tip)
    return Obstacle(reason, workspace.target)


def _has_conflict_markers(path: Path) -> bool:
    return path.is_file() and b"\n<<<<<<< " in b"\n" + path.read_bytes()
