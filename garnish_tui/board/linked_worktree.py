"""Giving a repository of its own to a workspace that was stored as a linked worktree.

Its files are never touched. Git's entry for it goes last, so a conversion that was cut off is
completed by the next.
"""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from garnish_tui.base.errors import Refusal
from garnish_tui.board.workspaces import (
    Workspace,
    change_workspace,
    is_in_home,
    keys_with_workspace,
    old_link,
    read_workspace,
)
from garnish_tui.git.folders import git_folder, note_loan, side_folder
from garnish_tui.git.history import resolve
from garnish_tui.git.lending import hold
from garnish_tui.git.own_repository import delete_checkout, loan_from, make_repository
from garnish_tui.git.run import git, git_line, try_git
from garnish_tui.git.worktrees import delete_folder, list_worktrees
from quests_store.files import locked, write_atomically

_LEFT_BEHIND = ("HEAD", "commondir", "gitdir", "locked", "config.worktree", "refs", "reftable")


def convert(home: Path, workspace: Workspace) -> None:
    """It does nothing to any other workspace."""
    top = Path(workspace.worktree)
    if not (workspace.worktree and is_in_home(home, top)) or top.is_symlink():
        return
    if not (old_link(top).exists() or entry_of(top, Path(workspace.common))):
        return
    with locked(side_folder(top) / "exchange"):
        if entry := entry_of(top, Path(workspace.common)):
            if workspace.state == "creating" and not (entry / "index").exists():
                delete_checkout(top)  # Git never finished adding it.
                delete_folder(entry)
                return
            _raise_version(home, workspace)
            _prepare(workspace, top, entry)
            (top / ".git").rename(old_link(top))
        if old_link(top).exists():
            _complete(top, _entry_named_in(old_link(top), Path(workspace.common)))


def entry_of(top: Path, common: Path) -> Path | None:
    """The folder in which this repository keeps the index and HEAD of a linked worktree."""
    if not (top / ".git").is_file():
        return None
    entry = _entry_named_in(top / ".git", common)
    if not (entry / "gitdir").is_file():
        return None
    # After a move, it names a place that is gone.
    named = entry / (entry / "gitdir").read_text().rstrip("\n")
    return entry if not named.exists() or named.samefile(top / ".git") else None


def forget_entry(workspace: Workspace) -> None:
    """The entry of one that was removed by hand may be all that names its last commits."""
    common = Path(workspace.common)
    for entry in list_worktrees(common) if common.is_dir() else ():
        if str(entry.path) == workspace.worktree:
            if entry.head.strip("0"):
                git(common, "update-ref", workspace.ref("head"), entry.head)
            # With its folder gone, this drops only its own entry. ``prune`` would drop others.
            git(common, "worktree", "remove", "--force", "--force", workspace.worktree)


def _raise_version(home: Path, workspace: Workspace) -> None:
    """Any write of its record does that."""
    for key in keys_with_workspace(home):
        with suppress(Refusal):  # Another quest's record may be newer still.
            if read_workspace(home, key).worktree == workspace.worktree:
                change_workspace(home, key)


def _entry_named_in(link: Path, common: Path) -> Path:
    name = Path(link.read_text(errors="replace").strip()).name
    return common / "worktrees" / (name if name.strip(".") else "unnamed")


def _prepare(workspace: Workspace, top: Path, entry: Path) -> None:
    """Build the new git folder beside the workspace."""
    side, repository = side_folder(top), workspace.repository
    delete_folder(new := side / "new")
    loan = loan_from(repository)
    old = f"--git-dir={entry}"
    head = git_line(repository, old, "rev-parse", "--verify", "HEAD")
    merging = git_line(repository, old, "rev-parse", "--verify", "MERGE_HEAD")
    tip = resolve(repository, f"refs/heads/{workspace.branch}") or head or workspace.base
    hold(repository, workspace.ref("held"), [workspace.base, tip, head, merging])
    git(repository, "update-ref", workspace.ref("brought"), tip)
    make_repository(new, loan, tip, side, branch=workspace.branch)
    own = new / ".git"

    def left_behind(folder: str, _: object) -> tuple[str, ...]:
        return _LEFT_BEHIND if folder == str(entry) else ()

    shutil.copytree(entry, own, symlinks=True, ignore=left_behind, dirs_exist_ok=True)
    # Only the old index kept what was staged from the person's ``git gc``.
    pack = (
        "pack-objects",
        "--quiet",
        "--revs",
        "--indexed-objects",
        str(own / "objects/pack/pack"),
    )
    store = {"GIT_OBJECT_DIRECTORY": str(own / "objects"), "GIT_DIR": str(own)}
    git(repository, *pack, feed=f"^{tip}^{{tree}}\n".encode(), environment=store)
    if branch := git_line(repository, old, "symbolic-ref", "--quiet", "HEAD"):
        if head:
            git(repository, f"--git-dir={own}", "update-ref", branch, head)
        (own / "HEAD").write_text(f"ref: {branch}\n")
    else:
        (own / "HEAD").write_text(f"{head}\n")
    note_loan(top, loan)


def _complete(top: Path, entry: Path) -> None:
    new = side_folder(top) / "new"
    if (new / ".git").is_dir():
        (new / ".git").rename(top / ".git")
    _adopt_submodules(top, top / ".git", entry.name)
    delete_folder(entry)
    delete_folder(new)
    old_link(top).unlink()


def _adopt_submodules(checkout: Path, own: Path, entry: str) -> None:
    """Their git folders were in the entry, and were copied with it."""
    listing = os.fsdecode(try_git(checkout, "ls-files", "-z", "--stage").stdout).split("\0")
    for name in (each.partition("\t")[2] for each in listing if each.startswith("160000")):
        inner = checkout / name
        if not (inner / ".git").is_file():
            continue
        if below := str(git_folder(inner)).partition(f"/worktrees/{entry}/modules/")[2]:
            moved = own / "modules" / below
            back = os.path.relpath(inner, moved)
            git(Path("/"), "config", f"--file={moved / 'config'}", "core.worktree", back)
            link = f"gitdir: {os.path.relpath(moved, inner)}\n"
            write_atomically(inner / ".git", os.fsencode(link))
        _adopt_submodules(inner, own, entry)
