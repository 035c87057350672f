"""Bringing a workspace and its repository back in touch, as after that was moved."""

from pathlib import Path

from garnish_tui.board.attempt import Attempt
from garnish_tui.board.exchange import exchange
from garnish_tui.board.linked_worktree import entry_of, forget_entry
from garnish_tui.board.workspaces import Workspace, is_in_home
from garnish_tui.git.checkouts import checkout_of, is_checkout, submodule_commits
from garnish_tui.git.folders import loan_of, note_loan, shared_folder
from garnish_tui.git.history import resolve
from garnish_tui.git.own_repository import borrow_objects, loan_from


def reconnect(attempt: Attempt, cwd: Path) -> Attempt:
    """A repository that has moved is found when the command is run in it."""
    workspace = attempt.workspace
    top = Path(workspace.worktree)
    if not (workspace.worktree and is_in_home(attempt.home, top)):
        return attempt
    source = checkout_of(cwd.resolve()) or cwd.resolve()
    if not Path(workspace.common).is_dir() and _is_its_repository(source, workspace):
        _borrow_from(source, workspace)
        attempt = attempt.with_workspace(common=str(shared_folder(source)), source=str(source))
    if not top.exists():
        forget_entry(attempt.workspace)
    exchange(attempt.home, attempt.workspace)
    return attempt


def _is_its_repository(source: Path, workspace: Workspace) -> bool:
    is_linked = entry_of(Path(workspace.worktree), shared_folder(source))
    return bool(is_linked or resolve(source, workspace.ref("held")))


def _borrow_from(source: Path, workspace: Workspace) -> None:
    top = Path(workspace.worktree)
    if (old := loan_of(top)) is None or not (top / ".git").is_dir():
        return
    new = loan_from(source)

    def moved(folder: Path) -> Path:
        for before, now in ((old.common, new.common), (old.source, new.source)):
            if folder.is_relative_to(before):
                return now / folder.relative_to(before)
        return folder

    def mend_submodules(outer: Path) -> None:
        for inner in filter(is_checkout, map(outer.joinpath, submodule_commits(outer))):
            alternates = inner / ".git" / "objects" / "info" / "alternates"
            lender = Path(alternates.read_text().strip()).parent if alternates.is_file() else None
            if lender in old.modules:
                borrow_objects(inner, moved(lender))
            mend_submodules(inner)

    borrow_objects(top, new.common)
    mend_submodules(top)
    note_loan(top, new._replace(modules=tuple(map(moved, old.modules))))
