"""Which git checkout and repository a folder belongs to. Most answers need no git process."""

import os
from functools import lru_cache
from pathlib import Path

from garnish_tui.git.folders import git_folder, loan_of, shared_folder
from garnish_tui.git.guard import made_checkout_around
from garnish_tui.git.run import GitFailed, git_entries, git_line


def checkout_of(folder: Path) -> Path | None:
    """The top of the working tree that holds the folder."""
    return next((top for top in (folder, *folder.parents) if is_checkout(top)), None)


def is_checkout(folder: Path) -> bool:
    return (folder / ".git" / "HEAD").exists() or (folder / ".git").is_file()


def common_folder(top: Path) -> Path:
    """The git folder that a repository's worktrees share, and its workspaces borrow from."""
    loan = loan_of(top)
    return loan.common if loan else shared_folder(top)


def repository_path(top: Path) -> Path:
    """The repository's name: ``shop`` for ``shop/.git``, ``shop/.bare`` or ``shop.git``."""
    common = common_folder(top)
    hidden = common.name.startswith(".")
    return common.parent if hidden else common.with_name(common.name.removesuffix(".git"))


def branch_of(top: Path) -> str:
    """Empty when HEAD is detached."""
    try:
        head = (git_folder(top) / "HEAD").read_text().strip()
    except (OSError, ValueError):
        return ""
    if head == "ref: refs/heads/.invalid":  # The repository keeps its refs in a reftable.
        return git_line(top, "branch", "--show-current")
    return head.partition("ref: refs/heads/")[2]


def root_commits(top: Path) -> frozenset[str]:
    """The first commits of the history, which every clone of a repository shares."""
    try:
        return _root_commits(top, common_folder(top).stat().st_ino)
    except (GitFailed, OSError):
        return frozenset()


@lru_cache(maxsize=64)
def _root_commits(top: Path, inode: int) -> frozenset[str]:
    """Finding them walks the whole history. An exception keeps a failure out of the cache."""
    if not (found := git_line(top, "rev-list", "--max-parents=0", "HEAD", "--")):
        raise GitFailed("there is no commit yet")
    return frozenset(found.split())


def subfolder_of(folder: Path) -> str:
    """The folder's place in its checkout: ``.`` at the top, and outside git."""
    return str(folder.relative_to(checkout_of(folder) or folder))


def commit_label(top: Path) -> str:
    """For people: the short id of HEAD, and a + if anything is not committed."""
    options = ("--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "-unormal")
    lines = git_line(top, "status", *options, "--ignore-submodules=none").splitlines()
    head = next((line.split()[2] for line in lines if line.startswith("# branch.oid ")), "")
    is_edited = any(line[0] != "#" for line in lines) or bool(overlooked_submodules(top))
    return head.removeprefix("(initial)")[:7] + "+" * is_edited


def overlooked_submodules(top: Path) -> list[str]:
    """Those with edits. In a checkout that Garnish made, its ``git status`` stays out of them."""
    if not ((top / ".gitmodules").exists() and made_checkout_around(top)):
        return []
    present = (name for name in submodule_commits(top) if is_checkout(top / name))
    return [name for name in present if commit_label(top / name).endswith("+")]


def submodule_commits(top: Path) -> dict[str, str]:
    """By path, as the index has them."""
    entries = git_entries(top, "ls-files", "--stage")
    pairs = (os.fsdecode(each).partition("\t") for each in entries if each.startswith(b"160000"))
    return {path: facts.split()[1] for facts, _, path in pairs}
