"""Which git checkout and repository a folder belongs to. Most answers need no git process."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from garnish_tui.base.git import GitFailed, git_line


def checkout_of(folder: Path) -> Path | None:
    """The top of the working tree that holds the folder."""
    return next((top for top in (folder, *folder.parents) if is_checkout(top)), None)


def is_checkout(folder: Path) -> bool:
    return (folder / ".git" / "HEAD").exists() or (folder / ".git").is_file()


def git_folder(top: Path) -> Path:
    """A checkout's own git folder. In a linked worktree, ``.git`` is a file that names it."""
    with suppress(OSError, ValueError):
        return top / (top / ".git").read_text().removeprefix("gitdir:").strip()
    return top / ".git"


def common_folder(top: Path) -> Path:
    """The git folder that all the worktrees of a repository share."""
    own = git_folder(top)
    with suppress(OSError, ValueError):
        return (own / (own / "commondir").read_text().strip()).resolve()
    return own.resolve()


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
    return head.removeprefix("(initial)")[:7] + "+" * any(line[0] != "#" for line in lines)
