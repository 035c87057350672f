"""A repository's checkouts: listing them, what is under way in one, and deleting a folder."""

import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from garnish_tui.git.folders import git_folder
from garnish_tui.git.run import git

CHECKOUT_SECONDS = 30 * 60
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
            path = Path(facts["worktree"])
            if path == git_folder(repository).resolve() and "bare" not in facts:
                path = repository.resolve()  # Git names a separate git folder, not its checkout.
            yield Worktree(path, branch, "bare" in facts, facts.get("HEAD", ""))
            facts = {}


def checkouts_on(repository: Path, branch: str) -> list[Path]:
    """Those that have the branch checked out, or are rebasing it."""
    present = (each for each in list_worktrees(repository) if not each.is_bare)
    return [
        each.path for each in present if each.branch == branch or is_rebasing(each.path, branch)
    ]


def is_rebasing(top: Path, branch: str) -> bool:
    """HEAD is detached meanwhile, and the branch is set from it at the end."""
    states = (git_folder(top) / name / "head-name" for name in ("rebase-merge", "rebase-apply"))
    return any(s.is_file() and s.read_text().strip() == f"refs/heads/{branch}" for s in states)


def delete_folder(folder: Path) -> None:
    """Also one with read-only folders in it, such as Go's module cache."""
    if folder.is_symlink() or folder.is_file():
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
