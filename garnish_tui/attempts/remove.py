"""Removing a workspace: only one that Garnish made, and never with work that is on no branch."""

import os
import shutil
from pathlib import Path

from garnish_tui.agents.roster import read_roster
from garnish_tui.attempts import keep_work, kept_files, locks, setup
from garnish_tui.attempts.index_copy import index_cache
from garnish_tui.attempts.move import complete_move
from garnish_tui.attempts.reconnect import reconnect
from garnish_tui.base import paths
from garnish_tui.base.errors import EXPECTED, Refusal, explain
from garnish_tui.base.home import abbreviate
from garnish_tui.board import workspaces
from garnish_tui.board.attempt import Attempt, Journal, read_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.exchange import release
from garnish_tui.board.verdicts.pool import Busy
from garnish_tui.board.workspaces import Footing, Workspace
from garnish_tui.gates.tree_hash import hash_cache
from garnish_tui.git.history import is_merged, resolve
from garnish_tui.git.own_repository import delete_checkout
from garnish_tui.git.run import git, try_git
from garnish_tui.process.job import Job
from quests_store.errors import QuestNotFound


def abandon(board: Board, name: str, job: Job | None = None) -> tuple[str, list[str]]:
    """Returns the branch that keeps the work, and warnings. The quest itself may be deleted."""
    board.person_only("abandon a workspace")
    job, warnings = job or Job(), []
    try:
        key = board.key(name)
    except QuestNotFound:
        if (key := name) not in workspaces.keys_with_workspace(board.home):
            raise
    with locks.turn(board.home, "quest", key, job.cancel):
        attempt = reconnect(read_attempt(board.home, key), board.cwd)
        workspace, landing = attempt.workspace, attempt.landing
        if not workspace.is_started:
            raise Refusal(f"{name} has no workspace of its own: it was not started")
        refuse_while_agent_works(board, key)
        if attempt.move.head and workspace.top:
            attempt = complete_move(board, attempt, job)
            workspace = attempt.workspace
        kept = Workspace()
        if workspace.worktree:
            saved = ""
            if os.path.lexists(workspace.worktree):
                keep_work.removable_snapshot(board.home, workspace)
                warnings = tear_down(board, attempt, job)
                snapshot = keep_work.removable_snapshot(board.home, workspace)
                keep_work.save_unfinished(workspace, snapshot)
                saved = snapshot.tree
            warnings += _delete_files(board, attempt, saved)
            kept = Workspace(branch=workspace.branch, common=workspace.common)
            if workspace.parents:
                kept = kept._replace(abandoned_on=Footing(workspace.base, workspace.parents))
        _drop_turned_in_ref(attempt)
        attempt.afresh(kept, pushed=landing.pushed)
    if landing.pull_request:
        warnings.append(f"{landing.pull_request} is left as it is")
    if landing.turned_in:
        warnings.append("it stays done, so its dependants no longer wait for this work to land")
    return workspace.branch, warnings


def remove_landed(board: Board, attempt: Attempt, job: Job) -> list[str]:
    """Remove the workspace and its branch, if they hold nothing beyond what landed."""
    workspace, journal = attempt.workspace, attempt.landing.journal
    warnings = []
    if workspace.worktree:
        try:
            if os.path.lexists(workspace.worktree):
                _require_only(board, workspace, journal.tree)
                if attempt.project.teardown:
                    warnings = tear_down(board, attempt, job)
                    _require_only(board, workspace, journal.tree)
        except EXPECTED as error:
            attempt.with_workspace(state="ready").with_landing(journal=Journal())
            where = abbreviate(workspace.worktree)
            return [*warnings, f"the workspace {where} is kept: {explain(error)}"]
        job.begin("removing its workspace", board.clock())
        warnings += _delete_files(board, attempt, journal.tree, journal.change)
        warnings += _delete_branch(workspace, journal.change)
    _drop_turned_in_ref(attempt)
    shutil.rmtree(paths.reviews(board.home, attempt.key), ignore_errors=True)
    attempt.forget()
    return warnings


def refuse_while_agent_works(board: Board, key: str) -> None:
    roster = read_roster(board.home)
    if any(session.pid and roster.is_at_work(session) for session in roster.on(key, key)):
        raise Busy("an agent is still at work on it: stop that first")


def tear_down(board: Board, attempt: Attempt, job: Job) -> list[str]:
    """A failure is only a warning, since it endangers no work."""
    workspace, script = attempt.workspace, attempt.project.teardown
    if not script:
        return []
    job.begin("tearing down", board.clock())
    try:
        setup.require_trust(board.home, Path(workspace.common), [script])
        setup.run_script(script, setup.context_in(board, workspace, job), "the tear-down")
    except EXPECTED as error:
        return [explain(error)]
    return []


def _require_only(board: Board, workspace: Workspace, tree: str) -> None:
    if keep_work.removable_snapshot(board.home, workspace).tree != tree:
        raise Refusal("it has work that was not landed. Land it again, or abandon it")


def _delete_files(board: Board, attempt: Attempt, saved: str, landed: str = "") -> list[str]:
    """``saved`` is the tree of the work that a commit holds. Returns warnings."""
    workspace = attempt.workspace
    path = Path(workspace.worktree)
    warnings = []
    if not workspaces.is_in_home(board.home, path):
        raise Refusal(f"{abbreviate(path)} is not among this home's worktrees: remove it yourself")
    if os.path.lexists(workspace.worktree):
        warnings += keep_work.save_other_work(workspace, landed)
        warnings += kept_files.move_out(board.home, workspace, saved)
    else:
        keep_work.save_last_head(workspace)
    attempt.with_workspace(state="removing")
    if board.cwd.resolve().is_relative_to(path):
        warnings.append(f"the folder that you are in is gone: cd {abbreviate(workspace.source)}")
    release(workspace)
    delete_checkout(path)
    for cache in (hash_cache(board.home, path), index_cache(board.home, path)):
        cache.unlink(missing_ok=True)
    return warnings


def _delete_branch(workspace: Workspace, landed: str) -> list[str]:
    """Unless it has work that was not landed. Git refuses if it is checked out elsewhere."""
    common = Path(workspace.common)
    if not (tip := resolve(common, f"refs/heads/{workspace.branch}")):
        return []
    try:
        if not is_merged(common, tip, landed):
            raise Refusal("it has commits that were not landed")
        git(common, "branch", "--quiet", "-D", workspace.branch)
    except Refusal as error:
        return [f"the branch {workspace.branch} is kept: {error}"]
    return []


def _drop_turned_in_ref(attempt: Attempt) -> None:
    if attempt.landing.turned_in and (common := Path(attempt.workspace.common)).is_dir():
        try_git(common, "update-ref", "-d", f"refs/garnish/{locks.short_hash(attempt.key)}")
