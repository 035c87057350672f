"""What is wrong with the workspaces of a home, and how to repair each fault."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from garnish_tui.attempts import locks
from garnish_tui.base import paths
from garnish_tui.base.errors import Fault, Refusal
from garnish_tui.base.home import abbreviate
from garnish_tui.board import workspaces
from garnish_tui.board.attempt import Attempt, current_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.linked_worktree import entry_of
from garnish_tui.board.workspaces import Workspace
from garnish_tui.git.checkouts import common_folder
from garnish_tui.git.folders import side_folder
from garnish_tui.git.history import resolve
from garnish_tui.git.own_repository import is_own_repository, remains_of
from quests_store.errors import QuestError, QuestNotFound


def examine_workspaces(board: Board) -> Iterator[Fault]:
    folders, recorded = sorted(paths.worktrees(board.home).resolve().glob("*/*")), set()
    for key in sorted(workspaces.keys_with_workspace(board.home)):
        try:
            attempt = current_attempt(board.home, key)
        except Refusal:
            return  # A newer Garnish wrote it, which the check of the records reports.
        workspace = attempt.workspace
        if workspace.worktree:
            recorded |= {
                path := Path(workspace.worktree),
                remains_of(path),
                side_folder(path).parent,
            }
        # While a command is at work on it, any state is in order.
        is_at_rest = workspace.is_started and not locks.is_taken(board.home, "quest", key)
        if is_at_rest and (fault := _examine(board, attempt)):
            yield fault
    beside = {side_folder(folder).parent for folder in folders}
    for folder in folders:
        if folder not in recorded and folder not in beside and folder.is_dir():
            yield _unrecorded(folder)


def _examine(board: Board, attempt: Attempt) -> Fault | None:
    key, workspace = attempt.key, attempt.workspace
    start, land, abandon = (
        f"`garnish quest {verb} {shlex.quote(key)}`" for verb in ("start", "land", "abandon")
    )
    status, top, state = _status(board, key), workspace.top, workspace.state
    path = Path(workspace.worktree or workspace.folder)
    its = f"the workspace of {key} ({abbreviate(path)})"
    remove = f"Run {abandon}. Its work stays on {workspace.branch}."
    resume = f"Run {start}, or else {abandon}." if status == "active" else remove
    if workspace.worktree and (fault := _cut_loose(board, key, workspace, its, abandon)):
        return fault
    if not status:
        way_out = (
            f"{remove} Or bring the quest back with `garnish quest restore {shlex.quote(key)}`."
        )
        return Fault(f"{its} is left over from a quest that was deleted or renamed", way_out)
    if attempt.landing.journal.commit and status != "wip":
        return Fault(f"the landing of {key} was cut off", f"Run {land} to complete it.")
    if state == "removing":
        return Fault(f"the removal of {its} was cut off", remove)
    if state in ("creating", "setting-up"):
        return Fault(f"the start of {key} was cut off", resume)
    if top is None:
        return Fault(f"{its} was removed", resume)
    if status == "done" and attempt.is_merged and workspace.worktree:
        return Fault(f"{its} is left over: the quest is done and on {workspace.target}", remove)
    if state == "failed":
        return Fault(
            f"the set-up of {key} failed", f"Mend {workspaces.PROJECT_FILE} or the cause. {resume}"
        )
    if workspace.lands and not resolve(workspace.repository, f"refs/heads/{workspace.target}"):
        restore = _git(workspace.repository, "branch", workspace.target, workspace.base)
        problem = f"the branch {workspace.target}, on which {key} should land, is gone"
        return Fault(
            problem, f"Run {abandon} and start it again, or bring the branch back: {restore}."
        )
    return None


def _cut_loose(
    board: Board, key: str, workspace: Workspace, its: str, abandon: str
) -> Fault | None:
    """A folder that git cannot save. Its files may be the only copy, so a person must move it."""
    path, top = Path(workspace.worktree), workspace.top
    by_hand = f"move the folder out of {abbreviate(path.parent.parent)}, and run {abandon}."
    if not Path(workspace.common).is_dir():
        problem = f"the repository of {its} is gone from {abbreviate(workspace.source)}"
        if not path.exists():
            return Fault(problem, f"Run {abandon}.")
        start = f"`garnish quest start {shlex.quote(key)}`"
        mend = f"If you moved it, run {start} there. Otherwise {by_hand}"
        return Fault(problem, mend)
    if not path.exists() or workspace.state == "creating":
        return None
    if not workspaces.is_in_home(board.home, path):
        record = abbreviate(workspaces.workspace_path(board.home, key))
        return Fault(f"{its} belongs to another home", f"Use that home, or delete {record}.")
    is_linked = entry_of(path, Path(workspace.common))
    is_ours = is_linked or (
        is_own_repository(path) and str(common_folder(path)) == workspace.common
    )
    if path.is_symlink() or top is None or not is_ours:
        return Fault(
            f"{its} is no longer a checkout of its repository", f"To keep its files, {by_hand}"
        )
    return None


def _unrecorded(folder: Path) -> Fault:
    problem = f"{abbreviate(folder)} is the workspace of no quest"
    doomed = [each for each in (folder, side_folder(folder).parent) if each.exists()]
    removal = shlex.join(["rm", "-rf", *map(str, doomed)])
    return Fault(problem, f"Move out what you want to keep, then run `{removal}`.")


def _status(board: Board, key: str) -> str:
    """Empty if the quest is gone."""
    try:
        return board.load(key).status if board.key(key) == key else ""
    except QuestNotFound:
        return ""
    except QuestError:
        return "unreadable"


def _git(folder: Path, *arguments: str) -> str:
    return f"`{shlex.join(['git', '-C', str(folder), *arguments])}`"
