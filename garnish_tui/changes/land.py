"""Landing a quest: merge its change with the target, judge the result, then move the target."""

from pathlib import Path

from garnish_tui.base.git_history import tree_of
from garnish_tui.board.board import Board
from garnish_tui.board.verdicts.run_gates import Progress
from garnish_tui.changes import locks, pull_request, remove, target
from garnish_tui.changes.completion import Landed, begin_landing, complete_landing
from garnish_tui.changes.judge import judge_merged
from garnish_tui.changes.moved import reconnect
from garnish_tui.changes.plan import (
    Obstacle,
    Plan,
    as_the_person,
    commit_message,
    landable,
    plan_landing,
    require_as_shown,
)
from garnish_tui.changes.project_file import parse_project_file
from garnish_tui.changes.snapshot import make_commit
from quests_store.model import Quest

__all__ = ["Landed", "Obstacle", "Plan", "land", "plan_landing"]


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
    with locks.turn(board.home, "quest", key, progress.cancel):
        reconnect(board.home, key)
        common = landable(board, key).common
        with locks.turn(board.home, "landing", common, progress.cancel):
            workspace = landable(board, key)
            if workspace.has_landed:
                return complete_landing(board, key, progress)
            remove.refuse_while_agent_works(board, key)
            if parse_project_file(workspace.project_file).land == "pr":
                return pull_request.land(board, key, force, progress, shown)
            return _land_here(board, key, force, progress, shown)


def _land_here(
    board: Board, key: str, force: bool, progress: Progress, shown: Plan | None
) -> Landed:
    plan, quest = plan_landing(board, key), board.load(key)
    require_as_shown(plan, shown)
    judged = judge_merged(board, key, quest, plan, force, progress)
    commit = _landing_commit(quest, plan)
    begin_landing(board, key, plan, commit, judged)
    if commit != plan.tip:
        target.move_target(plan.snapshot.top, plan.workspace.target, plan.tip, commit)
    return complete_landing(board, key, progress)


def _landing_commit(quest: Quest, plan: Plan) -> str:
    """The target's tip itself, if that holds the whole change already."""
    top, message = plan.snapshot.top, commit_message(quest)
    if plan.merged.tree == tree_of(top, plan.tip):
        return plan.tip
    # The person's own checkout decides their name and signing key, as with ``includeIf``.
    theirs = source if (source := Path(plan.workspace.source)).is_dir() else top
    with as_the_person():
        parents = [plan.snapshot.commit(message, {})] if plan.method == "merge" else []
        return make_commit(theirs, plan.merged.tree, [plan.tip, *parents], message, {})
