"""Finding a workspace's repository again, after the home or the repository was moved."""

from contextlib import suppress
from pathlib import Path

from garnish_tui.attempts.worktrees import list_worktrees
from garnish_tui.base.checkouts import common_folder, git_folder
from garnish_tui.base.git import git
from garnish_tui.board.attempt import Attempt
from garnish_tui.board.workspaces import is_in_home


def reconnect(attempt: Attempt) -> Attempt:
    """The attempt, once git and the record agree on where everything is."""
    workspace = attempt.workspace
    if not workspace.worktree or not (top := workspace.top) or not git_folder(top).is_dir():
        return attempt
    if not Path(workspace.common).is_dir():  # ``git worktree repair`` was run in its new place.
        source = str(next(list_worktrees(top)).path)
        attempt = attempt.with_workspace(common=str(common_folder(top)), source=source)
    if is_in_home(attempt.home, top) and was_moved(top):
        git(top, "worktree", "repair")
        attempt = attempt.with_workspace()
    return attempt


def was_moved(top: Path) -> bool:
    """Whether git looks for the worktree in a place that is gone. In time it would prune it."""
    with suppress(OSError, ValueError):
        own = git_folder(top)
        return not (own / (own / "gitdir").read_text().rstrip("\n")).exists()
    return False
