"""Which folder a project lives in."""

from pathlib import Path


def worktree_of(folder: Path) -> Path | None:
    return next((top for top in (folder, *folder.parents) if (top / ".git").exists()), None)


def current_project(cwd: Path) -> str:
    top = worktree_of(cwd)
    return top.name if top else ""
