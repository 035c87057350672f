"""Landing a quest: merge its change with the target, prove the result, then move the target."""

from garnish_tui.attempts import locks, remove
from garnish_tui.attempts.reconnect import reconnect
from garnish_tui.board.attempt import Attempt, read_attempt
from garnish_tui.board.board import Board
from garnish_tui.git.history import make_commit, tree_of
from garnish_tui.landing import pull_request, target
from garnish_tui.landing.journal import Landed, begin_landing, complete_landing
from garnish_tui.landing.merge import (
    Merge,
    as_the_person,
    commit_message,
    merge_with_target,
    require_as_shown,
    require_landable,
)
from garnish_tui.landing.prove_merge import prove_merge
from garnish_tui.process.job import Job
from quests_store.model import Quest


def preview(board: Board, name: str) -> Merge:
    """What landing would do now. Raises ``Obstacle`` for a conflict."""
    return merge_with_target(board.load(name), read_attempt(board.home, board.key(name)))


def land(
    board: Board,
    name: str,
    *,
    force: bool = False,
    job: Job | None = None,
    shown: Merge | None = None,
) -> Landed:
    """If the person was ``shown`` a preview, only that very change is landed."""
    board.person_only("land a quest")
    key, job = board.key(name), job or Job()
    job.begin("waiting to land", board.clock())
    with locks.turn(board.home, "quest", key, job.cancel):
        common = reconnect(read_attempt(board.home, key), board.cwd).workspace.common
        with locks.turn(board.home, "landing", common, job.cancel):
            # The wait may have been long, and a tick needs neither lock.
            quest, attempt = board.load(key), read_attempt(board.home, key)
            require_landable(quest, attempt)
            if attempt.has_reached_target():
                return complete_landing(board, quest, attempt, job)
            remove.refuse_while_agent_works(board, key)
            if attempt.project.land == "pr":
                return pull_request.land(board, quest, attempt, force, job, shown)
            return _land_here(board, quest, attempt, force, job, shown)


def _land_here(
    board: Board, quest: Quest, attempt: Attempt, force: bool, job: Job, shown: Merge | None
) -> Landed:
    merge = merge_with_target(quest, attempt)
    require_as_shown(merge, shown)
    standing = prove_merge(board, quest, merge, force, job)
    commit = _landing_commit(quest, merge)
    attempt = begin_landing(merge, commit, standing)
    if commit != merge.tip:
        target.move_target(merge.snapshot.repository, attempt.workspace.target, merge.tip, commit)
    return complete_landing(board, quest, attempt, job)


def _landing_commit(quest: Quest, merge: Merge) -> str:
    """The target's tip itself, if that holds the whole change already."""
    repository, message = merge.snapshot.repository, commit_message(quest)
    if merge.diff.tree == tree_of(repository, merge.tip):
        return merge.tip
    with as_the_person():
        parents = [merge.snapshot.commit(message, {})] if merge.method == "merge" else []
        return make_commit(repository, merge.diff.tree, [merge.tip, *parents], message, {})
