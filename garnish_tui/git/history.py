"""Asking about commits, and making them. Nothing here touches a checkout, an index or a branch."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from garnish_tui.git.run import GitFailed, git, git_line, try_git

# With no name or time of its own, the same snapshot always gives the same commit.
NOBODY = {
    f"GIT_{role}_{fact}": value
    for role in ("AUTHOR", "COMMITTER")
    for fact, value in {"NAME": "Garnish", "EMAIL": "", "DATE": "@1000000000 +0000"}.items()
}


class MergedTree(NamedTuple):
    tree: str
    conflicts: list[str]


def resolve(repository: Path, name: str) -> str:
    """The full id of a commit or other object. Empty if there is none by that name."""
    return git_line(repository, "rev-parse", "--quiet", "--verify", "--end-of-options", name)


def tree_of(repository: Path, commit: str) -> str:
    return resolve(repository, f"{commit}^{{tree}}")


def is_ancestor(repository: Path, ancestor: str, commit: str) -> bool:
    """A commit counts as its own ancestor."""
    options = ("--is-ancestor", "--end-of-options")
    return try_git(repository, "merge-base", *options, ancestor, commit).code == 0


def merge_commits(repository: Path, ours: str, theirs: str) -> MergedTree:
    options = ("--write-tree", "--name-only", "--no-messages", "-z")
    result = try_git(repository, "merge-tree", *options, ours, theirs)
    tree, *conflicts = os.fsdecode(result.stdout).split("\0")
    if result.code > 1 or not tree:
        is_too_old = "usage: git merge-tree" in result.stderr
        raise GitFailed("merging needs git 2.38 or later" if is_too_old else result.stderr)
    return MergedTree(tree, [path for path in conflicts if path])


def is_merged(repository: Path, commit: str, target: str) -> bool:
    """Whether the target holds the commit's work. A squash counts, so content decides."""
    if is_ancestor(repository, commit, target):
        return True
    return merge_commits(repository, target, commit) == (tree_of(repository, target), [])


def make_commit(
    repository: Path, tree: str, parents: Sequence[str], message: str, identity: Mapping[str, str]
) -> str:
    """As the person, it is signed if their settings say so. ``commit-tree`` does not look."""
    signs = (
        not identity and git_line(repository, "config", "--type=bool", "commit.gpgSign") == "true"
    )
    options = ["-S" if signs else "--no-gpg-sign", *(f"-p{parent}" for parent in parents)]
    feed = message.encode(errors="replace")
    return (
        git(repository, "commit-tree", *options, tree, feed=feed, environment=identity)
        .decode()
        .strip()
    )
