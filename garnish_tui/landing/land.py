"""Landing a quest: merge its change with the target, judge the result, then move the target."""

from pathlib import Path

from garnish_tui.attempts import locks, remove
from garnish_tui.attempts.moved import reconnect
from garnish_tui.attempts.project_file import parse_project_file
from garnish_tui.attempts.snapshot import make_commit
from garnish_tui.base.git_history import tree_of
from garnish_tui.board.board import Board
from garnish_tui.landing import pull_request, target
from garnish_tui.landing.completion import Landed, begin_landing, complete_landing
from garnish_tui.landing.judge import judge_merged
from garnish_tui.landing.plan import (
    Obstacle,
    Plan,
    as_the_person,
    commit_message,
    landable,
    plan_landing,
    require_as_shown,
)
from garnish_tui.process.job import Job
from quests_store.model import Quest

__all__ = ["Landed", "Obstacle", "Plan", "land", "plan_landing"]


def land(
    board: Board,
    name: str,
    *,
    force: bool = False,
    job: Job | None = None,
    shown: Plan | None = None,
) -> Landed:
    """If the person was ``shown`` a plan, only that very change is landed."""
    board.person_only("land a quest")
    key, job = board.key(name), job or Job()
    job.begin("waiting to land", board.clock())
    with locks.turn(board.home, "quest", key, job.cancel):
        reconnect(board.home, key)
        common = landable(board, key).common
        with locks.turn(board.home, "landing", common, job.cancel):
            workspace = landable(board, key)
            if workspace.has_landed:
                return complete_landing(board, key, job)
            remove.refuse_while_agent_works(board, key)
            if parse_project_file(workspace.project_file).land == "pr":
                return pull_request.land(board, key, force, job, shown)
            return _land_here(board, key, force, job, shown)


def _land_here(board: Board, key: str, force: bool, job: Job, shown: Plan | None) -> Landed:
    plan, quest = plan_landing(board, key), board.load(key)
    require_as_shown(plan, shown)
    judged = judge_merged(board, key, quest, plan, force, job)
    commit = _landing_commit(quest, plan)
    begin_landing(board, key, plan, commit, judged)
    if commit != plan.tip:
        target.move_target(plan.snapshot.top, plan.workspace.target, plan.tip, commit)
    return complete_landing(board, key, job)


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
