"""Making a workspace's checkout and setting it up, from wherever an earlier start stopped."""

import os
import stat
from pathlib import Path
from tempfile import mkdtemp

from garnish_tui.attempts import keep_work, made_by_setup, setup
from garnish_tui.attempts.included import copy_included, included_files
from garnish_tui.attempts.submodules import check_out_submodules
from garnish_tui.base import paths
from garnish_tui.base.errors import EXPECTED, Refusal, explain
from garnish_tui.base.home import abbreviate
from garnish_tui.base.text import listed
from garnish_tui.board.attempt import Attempt
from garnish_tui.board.board import Board
from garnish_tui.board.exchange import exchange
from garnish_tui.board.project_file import parse_project_file
from garnish_tui.board.workspaces import (
    PROJECT_FILE,
    Workspace,
    change_workspace,
    read_project_file,
)
from garnish_tui.git.checkouts import is_checkout
from garnish_tui.git.folders import note_loan, side_folder
from garnish_tui.git.history import resolve
from garnish_tui.git.lending import hold
from garnish_tui.git.own_repository import delete_checkout, loan_from, make_checkout
from garnish_tui.git.run import git
from garnish_tui.process.job import Job
from quests_store.files import make_private


def make_workspace(board: Board, attempt: Attempt, job: Job) -> list[str]:
    """Returns warnings."""
    key, workspace = attempt.key, attempt.workspace
    path, common, source = (
        Path(p) for p in (workspace.worktree, workspace.common, workspace.source)
    )
    if not common.is_dir():
        raise Refusal(f"its repository {abbreviate(source)} is gone: run `garnish doctor`")
    workspace = workspace._replace(project_file=next_project_file(workspace))
    project = parse_project_file(workspace.project_file)
    setup.require_trust(board.home, common, project.commands)
    if not is_checkout(path):
        if os.path.lexists(path):
            raise Refusal(f"{abbreviate(path)} is no longer a git checkout: move it away")
        change_workspace(board.home, key, state="creating")
        _add(board, workspace, job)
    exchange(board.home, workspace)
    change_workspace(board.home, key, state="setting-up", project_file=workspace.project_file)
    try:
        return _set_up(board, key, workspace, project.setup, job)
    except EXPECTED as error:
        job.raise_if_cancelled()  # It has not failed, and the next start completes it.
        said = error.output.rstrip() if isinstance(error, setup.SetupFailed) else ""
        change_workspace(board.home, key, state="failed", setup_output=f"{said}\n{explain(error)}")
        way_out = f"mend {PROJECT_FILE} or the cause, and start again"
        raise Refusal(f"{explain(error)}; {way_out}") from None


def next_project_file(workspace: Workspace) -> str:
    """After a set-up that failed or was cut off, the person may have mended theirs."""
    source = Path(workspace.source)
    is_unfinished = workspace.state in ("failed", "setting-up") and source.is_dir()
    return read_project_file(source) if is_unfinished else workspace.project_file


def _add(board: Board, workspace: Workspace, job: Job) -> None:
    """It gets its name last, so under that name it is whole."""
    path, repository = Path(workspace.worktree), workspace.repository
    keep_work.save_last_head(workspace)
    delete_checkout(path)
    if not (tip := resolve(repository, f"refs/heads/{workspace.branch}")):
        tip = workspace.base
        git(repository, "branch", "--no-track", workspace.branch, tip)
    hold(repository, workspace.ref("held"), [workspace.base, tip])
    notes, loan = side_folder(path), loan_from(repository)
    make_private(notes)
    paths.worktrees(board.home).chmod(stat.S_IRWXU)
    # A git that outlived a killed start may still be writing to the last one.
    new = Path(mkdtemp(dir=notes.parent))
    make_checkout(new, loan, tip, notes, branch=workspace.branch, cancel=job.cancel)
    note_loan(path, loan)
    new.rename(path)


def _set_up(board: Board, key: str, workspace: Workspace, script: str, job: Job) -> list[str]:
    top, source = Path(workspace.worktree), Path(workspace.source)
    job.begin("setting up", board.clock(), is_worth_watching=True)
    Path(workspace.folder).mkdir(parents=True, exist_ok=True)  # The target may not have it yet.
    check_out_submodules(top, job.cancel, workspace.ref("held"))
    # The workspace's own .gitignore may not cover them, and they are often secrets.
    if included := included_files(source):
        change_workspace(board.home, key, included=sorted({*workspace.included, *included}))
        made_by_setup.note_copies(top, copy_included(source, top))
    hook = setup.checkout_hook(workspace.repository, top)
    if not (hook or script):
        return []
    doubtful = made_by_setup.begin(top)
    try:
        context = setup.context_in(board, workspace, job)
        if hook:
            setup.run_checkout_hook(hook, resolve(top, "HEAD"), context)
        if script:
            setup.run_script(script, context)
    finally:
        made_by_setup.finish(top)
    taken = f"the set-up that was cut off is taken to have made {listed(doubtful)}"
    return [f"{taken}: `git add` whatever belongs to the change"] if doubtful else []
