"""Landing a quest: merge its change with the target, prove the result, then move the target."""

from collections.abc import Iterable
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

from garnish_tui.attempts import locks, remove
from garnish_tui.attempts.footing import refuse_before_blockers
from garnish_tui.attempts.move import follow_in_turn, refuse_conflicts
from garnish_tui.attempts.reconnect import reconnect
from garnish_tui.attempts.snapshot import require_checkout
from garnish_tui.base.errors import Refusal
from garnish_tui.base.text import listed
from garnish_tui.board.attempt import read_attempt
from garnish_tui.board.board import Board
from garnish_tui.git.history import tree_of
from garnish_tui.landing import pull_request, target
from garnish_tui.landing.commit import sign_commit
from garnish_tui.landing.commit_hooks import run_commit_hooks
from garnish_tui.landing.journal import Landed, begin_landing, complete_landing
from garnish_tui.landing.merge import (
    Merge,
    merge_with_target,
    noting_refusal,
    own_change,
    require_as_shown,
    require_landable,
)
from garnish_tui.landing.message import landing_message
from garnish_tui.landing.move_checkout import arriving_files
from garnish_tui.landing.prove_merge import prove_merge
from garnish_tui.process.job import Job
from garnish_tui.proof.challenge_tests import join_passing
from quests_store.triage import dependencies_of

TRIES = 3  # While the target keeps moving.


def preview(board: Board, name: str, *, after_blockers: bool = False) -> Merge:
    """What landing would do now. Raises ``Obstacle`` for a conflict."""
    quest, attempt = board.load(name), read_attempt(board.home, board.key(name))
    if not after_blockers:
        refuse_before_blockers(board, quest, attempt.workspace)
    return (own_change if attempt.workspace.parents else merge_with_target)(quest, attempt)


def blockers_first(board: Board, names: Iterable[str]) -> list[str]:
    """The keys of these quests, each after those of them that it depends on."""
    quests = {board.key(name): board.load(name) for name in names}
    keys = {quest.id: key for key, quest in quests.items()}
    blockers = {
        key: [keys[name] for name in dependencies_of(quest) if name in keys]
        for key, quest in quests.items()
    }
    try:
        return list(TopologicalSorter(blockers).static_order())
    except CycleError as error:
        raise Refusal(f"{' → '.join(error.args[1])} wait for each other: land one alone") from None


def land(
    board: Board,
    name: str,
    *,
    force: bool = False,
    job: Job | None = None,
    shown: Merge | None = None,
    message: str | None = None,
) -> Landed:
    """If the person was ``shown`` a preview, only that very change is landed.

    Among its refusals are ``Obstacle``, ``Unproven``, ``HookRefused`` and ``NeedsTerminal``.
    """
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
            require_checkout(attempt.workspace)
            refuse_before_blockers(board, quest, attempt.workspace)
            attempt = follow_in_turn(board, key, job)
            refuse_conflicts(attempt)
            join_passing(board, quest, attempt, job)
            message = landing_message(quest, attempt.workspace.repository, message)
            if attempt.project.land == "pr":
                return pull_request.land(board, quest, attempt, force, job, shown, message)
            for _ in range(TRIES - 1):
                with suppress(target.TargetMoved):
                    return _land_here(board, key, force, job, shown, message)
            return _land_here(board, key, force, job, shown, message)


def _land_here(
    board: Board, key: str, force: bool, job: Job, shown: Merge | None, message: str
) -> Landed:
    quest, attempt = board.load(key), read_attempt(board.home, key)
    merge = merge_with_target(quest, attempt)
    require_as_shown(merge, shown)
    workspace, repository = attempt.workspace, merge.snapshot.repository
    merged = merge.diff.tree
    if merge.diff.files:
        with noting_refusal(attempt):
            tree, message = run_commit_hooks(board, workspace, merged, merge.tip, message, job)
        merge = merge.with_tree(tree)
    standing = prove_merge(board, quest, merge, force, job)
    commit = _landing_commit(merge, message, job)
    attempt = begin_landing(merge, commit, standing)
    if commit != merge.tip:
        target.move_target(repository, workspace.target, merge.tip, commit)
    landed = complete_landing(board, quest, attempt, job)
    if rewritten := list(arriving_files(repository, merged, merge.diff.tree)):
        return landed._replace(warnings=[f"a hook rewrote {listed(rewritten)}", *landed.warnings])
    return landed


def _landing_commit(merge: Merge, message: str, job: Job) -> str:
    """The target's tip itself, if that holds the whole change already."""
    snapshot, repository = merge.snapshot, merge.snapshot.repository
    if merge.diff.tree == tree_of(repository, merge.tip):
        return merge.tip
    parents = [merge.tip]
    if merge.method == "merge":
        work = snapshot.commit()
        if work not in snapshot.parents:  # Some of it is not committed yet.
            work = sign_commit(repository, snapshot.tree, snapshot.parents, message, job)
        parents.append(work)
    return sign_commit(repository, merge.diff.tree, parents, message, job)
