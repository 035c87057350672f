"""Adding a workspace's worktree and setting it up, from wherever an earlier start stopped."""

from pathlib import Path

from garnish_tui.attempts import keep_work, locks, made_by_setup, setup, worktrees
from garnish_tui.attempts.included import copy_included, included_files
from garnish_tui.base.errors import EXPECTED, Refusal, explain
from garnish_tui.base.git import git
from garnish_tui.base.git_history import resolve
from garnish_tui.base.home import abbreviate
from garnish_tui.base.text import listed
from garnish_tui.board.attempt import Attempt
from garnish_tui.board.board import Board
from garnish_tui.board.project_file import parse_project_file
from garnish_tui.board.workspaces import (
    PROJECT_FILE,
    Workspace,
    change_workspace,
    read_project_file,
)
from garnish_tui.process.job import Job


def make_workspace(board: Board, attempt: Attempt, job: Job) -> list[str]:
    """Returns warnings."""
    key, workspace = attempt.key, attempt.workspace
    path, common, source = (
        Path(p) for p in (workspace.worktree, workspace.common, workspace.source)
    )
    if not common.is_dir():
        raise Refusal(f"its repository {abbreviate(source)} is gone: run `garnish doctor`")
    if workspace.state == "failed" and source.is_dir():  # The person may have mended the set-up.
        workspace = workspace._replace(project_file=read_project_file(source))
    project = parse_project_file(workspace.project_file)
    setup.require_trust(board.home, common, project.commands)
    if not worktrees.is_complete(path):
        if workspace.state != "creating" and path.exists():
            raise Refusal(f"{abbreviate(path)} is no longer a git worktree: move it away")
        change_workspace(board.home, key, state="creating")
        _add(board, workspace, job)
    change_workspace(board.home, key, state="setting-up", project_file=workspace.project_file)
    try:
        return _set_up(board, key, workspace, project.setup, job)
    except EXPECTED as error:
        said = error.output.rstrip() if isinstance(error, setup.SetupFailed) else ""
        change_workspace(board.home, key, state="failed", setup_output=f"{said}\n{explain(error)}")
        way_out = f"mend {PROJECT_FILE} or the cause, and start again"
        raise Refusal(f"{explain(error)}; {way_out}") from None


def _add(board: Board, workspace: Workspace, job: Job) -> None:
    path, common, branch = Path(workspace.worktree), Path(workspace.common), workspace.branch
    # Two additions at once fight over git's locks.
    with locks.turn(board.home, "worktrees", common, job.cancel):
        keep_work.save_detached_head(workspace)
        worktrees.delete_worktree(common, path)
        if not resolve(common, f"refs/heads/{branch}"):
            git(common, "branch", "--no-track", branch, workspace.base)
        worktrees.add_worktree(common, path, branch)


def _set_up(board: Board, key: str, workspace: Workspace, script: str, job: Job) -> list[str]:
    top, source = Path(workspace.worktree), Path(workspace.source)
    job.begin("setting up", board.clock(), is_worth_watching=True)
    Path(workspace.folder).mkdir(parents=True, exist_ok=True)  # The target may not have it yet.
    setup.update_submodules(top, job)
    # The workspace's own .gitignore may not cover them, and they are often secrets.
    if included := included_files(source):
        change_workspace(board.home, key, included=sorted({*workspace.included, *included}))
        made_by_setup.note_copies(top, copy_included(source, top))
    if not script:
        return []
    doubtful = made_by_setup.begin(top)
    try:
        setup.run_in_workspace(board, script, workspace, job)
    finally:
        made_by_setup.finish(top)
    taken = f"the set-up that was cut off is taken to have made {listed(doubtful)}"
    return [f"{taken}: `git add` whatever belongs to the change"] if doubtful else []
