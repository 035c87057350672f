"""Removing a workspace: only one that Garnish made, and never with work that is on no branch."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from garnish_tui.agents.roster import read_roster
from garnish_tui.base import paths
from garnish_tui.base.checkouts import common_folder, git_folder, is_checkout
from garnish_tui.base.errors import EXPECTED, Refusal, explain
from garnish_tui.base.git import GitFailed, git, git_entries, git_line, try_git
from garnish_tui.base.git_history import is_ancestor, resolve
from garnish_tui.base.home import abbreviate
from garnish_tui.base.text import listed
from garnish_tui.board import workspaces
from garnish_tui.board.board import Board
from garnish_tui.board.verdicts.run_gates import Progress
from garnish_tui.board.workspaces import Workspace, change_workspace
from garnish_tui.changes import locks, setup, worktrees
from garnish_tui.changes.project_file import parse_project_file
from garnish_tui.changes.snapshot import NOBODY, Snapshot, make_commit, take_snapshot
from garnish_tui.gates.tree_hash import hash_cache
from quests_store.errors import QuestNotFound


def abandon(board: Board, name: str, progress: Progress | None = None) -> tuple[str, list[str]]:
    """Returns the branch that keeps the work, and warnings. The quest itself may be deleted."""
    board.person_only("abandon a workspace")
    progress, warnings = progress or Progress(), []
    try:
        key = board.key(name)
    except QuestNotFound:
        if (key := name) not in workspaces.keys_with_workspace(board.home):
            raise
    with locks.turn(board.home, "quest", key, progress.cancel):
        workspace = workspaces.read_workspace(board.home, key)
        if not workspace.is_started:
            raise Refusal(f"{name} has no workspace of its own: it was not started")
        refuse_while_agent_works(board, key)
        if workspace.worktree:
            if (
                workspace.state not in ("creating", "removing")
                and Path(workspace.worktree).exists()
            ):
                refuse_to_lose_work(workspace, take_snapshot(board.home, workspace))
                warnings = tear_down(board, workspace, progress)
                save_on_branch(workspace, take_snapshot(board.home, workspace), "Unfinished work")
            delete_files(board, key, workspace, progress)
        kept = (
            Workspace(branch=workspace.branch, common=workspace.common)
            if workspace.worktree
            else Workspace()
        )
        change_workspace(board.home, key, **kept._asdict())
    return workspace.branch, warnings


def remove_landed(board: Board, key: str, tree: str, progress: Progress) -> list[str]:
    """Remove the workspace and its branch, if they hold nothing beyond the landed ``tree``."""
    workspace, warnings = workspaces.read_workspace(board.home, key), []
    if workspace.worktree:
        if workspace.state != "removing" and Path(workspace.worktree).exists():
            warnings = tear_down(board, workspace, progress)
            try:
                refuse_to_lose_work(workspace, snapshot := take_snapshot(board.home, workspace))
                if snapshot.tree != tree:
                    raise Refusal("it has changed since it was landed")
            except EXPECTED as error:
                change_workspace(board.home, key, landing={})
                where = abbreviate(workspace.worktree)
                return [*warnings, f"the workspace {where} is kept: {explain(error)}"]
        delete_files(board, key, workspace, progress)
        _delete_branch(workspace)
    shutil.rmtree(paths.reviews(board.home, key), ignore_errors=True)
    workspaces.forget_workspace(board.home, key)
    return warnings


def refuse_while_agent_works(board: Board, key: str) -> None:
    roster = read_roster(board.home)
    if any(session.pid and roster.is_at_work(session) for session in roster.on(key, key)):
        raise Refusal("an agent is still at work on it: stop that first")


def refuse_to_lose_work(workspace: Workspace, snapshot: Snapshot) -> None:
    top = snapshot.top
    if not is_checkout(top) or str(common_folder(top)) != workspace.common:
        raise Refusal(f"{abbreviate(top)} is no longer the worktree that Garnish made")
    if (git_folder(top) / "locked").exists():
        raise Refusal(f"{abbreviate(top)} is locked: run `git worktree unlock` on it first")
    if inner := [*snapshot.nested, *_submodules_with_work(top)]:
        raise Refusal(f"no branch can keep the work in {listed(inner)}: push it or move it first")


def tear_down(board: Board, workspace: Workspace, progress: Progress) -> list[str]:
    """A failure is only a warning, since it endangers no work."""
    script = parse_project_file(workspace.project_file).teardown
    if not script:
        return []
    progress.begin("tearing down", board.clock())
    try:
        setup.require_trust(board.home, Path(workspace.common), [script])
        setup.run_script(script, Path(workspace.worktree), workspace.variables(), progress)
    except EXPECTED as error:
        return [explain(error).replace("set-up", "tear-down", 1)]
    return []


def save_on_branch(workspace: Workspace, snapshot: Snapshot, message: str) -> str:
    """Make the quest's branch hold the snapshot, wherever the agent has left HEAD."""
    top, ref = snapshot.top, f"refs/heads/{workspace.branch}"
    has_name = all(git_line(top, "var", f"GIT_{role}_IDENT") for role in ("AUTHOR", "COMMITTER"))
    identity = {} if has_name else NOBODY
    commit, tip = snapshot.commit(message, identity), resolve(top, ref)
    if tip and not is_ancestor(top, tip, commit):
        commit = make_commit(top, snapshot.tree, [commit, tip], message, identity)
    git(top, "update-ref", ref, commit, tip)
    return commit


def delete_files(board: Board, key: str, workspace: Workspace, progress: Progress) -> None:
    path, common = Path(workspace.worktree), Path(workspace.common)
    if path.parent.parent != paths.worktrees(board.home).resolve():
        raise Refusal(f"{abbreviate(path)} is not among this home's worktrees: remove it yourself")
    change_workspace(board.home, key, state="removing")
    with locks.turn(board.home, "worktrees", common, progress.cancel):
        worktrees.delete_worktree(common, path)
    hash_cache(board.home, path).unlink(missing_ok=True)
    with suppress(OSError):
        path.parent.rmdir()


def _delete_branch(workspace: Workspace) -> None:
    """Unless it has commits that were not landed. Git refuses if it is checked out elsewhere."""
    common, landed = Path(workspace.common), str(workspace.landing.get("change", ""))
    if landed and is_ancestor(common, f"refs/heads/{workspace.branch}", landed):
        try_git(common, "branch", "--quiet", "-D", workspace.branch)


def _submodules_with_work(top: Path) -> list[str]:
    """A worktree's submodules are deleted with it, and so are their edits and local commits."""
    entries = map(os.fsdecode, git_entries(top, "ls-files", "--stage"))
    names = [entry.partition("\t")[2] for entry in entries if entry.startswith("160000")]
    return [name for name in names if is_checkout(top / name) and _has_local_work(top / name)]


def _has_local_work(submodule: Path) -> bool:
    try:
        unpushed = git(submodule, "rev-list", "-1", "--all", "--not", "--remotes", "--tags")
        return bool(unpushed or git(submodule, "status", "--porcelain", "--ignore-submodules=none"))
    except GitFailed:
        return True
