"""Bringing a frozen home of ``tests/released``, and its repositories, back into use."""

import shutil
import subprocess
from pathlib import Path

from garnish_tui.board.workspaces import read_workspace
from tests.support.world import git


def thaw_home(frozen, home):
    """Its paths start with /ROOT, which stands for the folder above the home."""
    shutil.copytree(frozen / "home", home)
    for path in home.rglob("*.json"):
        path.write_text(path.read_text().replace("/ROOT", str(home.parent)))


def import_commits(export, repository):
    feed = export.read_bytes()
    subprocess.run(["git", "fast-import", "--quiet"], input=feed, cwd=repository, check=True)


def thaw_workspace(frozen, home, key):
    """Make the repository shop and the quest's worktree again, and return the worktree."""
    git(home.parent, "init", "-q", "-b", "main", shop := home.parent / "shop")
    import_commits(frozen / "shop.fast-export", shop)
    git(shop, "reset", "-q", "--hard")
    workspace = read_workspace(home, key)
    git(shop, "worktree", "add", "-q", workspace.worktree, workspace.branch)
    return Path(workspace.worktree)
