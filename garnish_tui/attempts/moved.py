"""Finding a workspace's repository again, after the home or the repository was moved."""

from contextlib import suppress
from pathlib import Path

from garnish_tui.attempts.worktrees import list_worktrees
from garnish_tui.base.checkouts import common_folder, git_folder
from garnish_tui.base.git import git
from garnish_tui.board.workspaces import Workspace, change_workspace, is_in_home, read_workspace


def reconnect(home: Path, key: str) -> Workspace:
    """The quest's workspace, once git and the record agree on where everything is."""
    workspace = read_workspace(home, key)
    if not workspace.worktree or not (top := workspace.top) or not git_folder(top).is_dir():
        return workspace
    if not Path(
        workspace.common
    ).is_dir():  # ``git worktree repair`` has been run in its new place.
        source = str(next(list_worktrees(top)).path)
        workspace = change_workspace(home, key, common=str(common_folder(top)), source=source)
    if is_in_home(home, top) and was_moved(top):
        git(top, "worktree", "repair")
        workspace = change_workspace(home, key)
    return workspace


def was_moved(top: Path) -> bool:
    """Whether git looks for the worktree in a place that is gone. In time it would prune it."""
    with suppress(OSError, ValueError):
        own = git_folder(top)
        return not (own / (own / "gitdir").read_text().rstrip("\n")).exists()
    return False
