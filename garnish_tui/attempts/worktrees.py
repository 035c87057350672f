"""Adding, listing and removing git worktrees."""

import os
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from garnish_tui.base.checkouts import git_folder, is_checkout
from garnish_tui.base.git import git, try_git

CHECKOUT_SECONDS = 30 * 60
_ORPHAN_SECONDS = 20
_UNFINISHED = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "sequencer": "cherry-pick or revert",
    "BISECT_LOG": "bisection",
    "MERGE_AUTOSTASH": "merge",
}


class Worktree(NamedTuple):
    path: Path
    branch: str
    is_bare: bool
    head: str


def list_worktrees(repository: Path) -> Iterator[Worktree]:
    """The main one comes first."""
    facts: dict[str, str] = {}
    for line in _lines(repository):
        if line:
            name, _, value = line.partition(" ")
            facts[name] = value
        else:
            branch = facts.get("branch", "").removeprefix("refs/heads/")
            yield Worktree(Path(facts["worktree"]), branch, "bare" in facts, facts.get("HEAD", ""))
            facts = {}


def add_worktree(repository: Path, path: Path, *arguments: str, hooks: bool = True) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    settings = () if hooks else ("-c", f"core.hooksPath={os.devnull}")
    add = ("worktree", "add", "--quiet", str(path), *arguments)
    git(repository, *settings, *add, seconds=CHECKOUT_SECONDS)


def is_complete(path: Path) -> bool:
    """Whether git finished adding it. A git that outlived a killed Garnish is given time to."""
    deadline = time.monotonic() + _ORPHAN_SECONDS
    while is_checkout(path):
        lock = git_folder(path) / "locked"
        try:
            if lock.read_text().strip() != "initializing":
                return True
        except FileNotFoundError:
            return (git_folder(path) / "index").exists()
        if time.monotonic() > deadline:
            break
        time.sleep(0.05)
    return False


def delete_worktree(repository: Path, path: Path) -> None:
    """The caller must have made sure that it is Garnish's, and that no work is lost."""
    # Under its own name a worktree is whole or absent, wherever a removal is cut off.
    delete_folder(remains := remains_of(path))
    with suppress(FileNotFoundError):
        path.rename(remains)
    delete_folder(remains)
    # With its folder gone, this drops only its own entry. ``prune`` would drop the user's too.
    if repository.is_dir():
        try_git(repository, "worktree", "remove", "--force", "--force", str(path))


def remains_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.removing")


def delete_folder(folder: Path) -> None:
    """Also one with read-only folders in it, such as Go's module cache."""
    if folder.is_symlink():
        folder.unlink()
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        folder.chmod(stat.S_IRWXU)
        for parent, names, _ in os.walk(folder):
            for inner in (Path(parent, name) for name in names):
                if not inner.is_symlink():
                    inner.chmod(stat.S_IRWXU)
        shutil.rmtree(folder)


def unfinished_operation(top: Path) -> str:
    """What git has stopped in the middle of, with commits or edits that it has yet to apply."""
    return next(
        (name for mark, name in _UNFINISHED.items() if (git_folder(top) / mark).exists()), ""
    )


def _lines(repository: Path) -> list[str]:
    return os.fsdecode(git(repository, "worktree", "list", "--porcelain", "-z")).split("\0")[:-1]
