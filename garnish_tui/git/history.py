"""Asking about commits, and making them. Nothing here touches a checkout, an index or a branch."""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

from garnish_tui.git.run import GitFailed, git, git_line, try_git

# With no name or time of its own, the same snapshot always gives the same commit.
NOBODY = {
    f"GIT_{role}_{fact}": value
    for role in ("AUTHOR", "COMMITTER")
    for fact, value in {"NAME": "Garnish", "EMAIL": "", "DATE": "@1000000000 +0000"}.items()
}
_PASSPHRASE_SECONDS = 30 * 60


class MergedTree(NamedTuple):
    tree: str
    is_clean: bool
    conflicts: list[str]  # Some conflicts, as over a renamed folder, are in no file.


def resolve(repository: Path, name: str) -> str:
    """The full id of a commit or other object. Empty if there is none by that name."""
    return git_line(repository, "rev-parse", "--quiet", "--verify", "--end-of-options", name)


def tree_of(repository: Path, commit: str) -> str:
    return resolve(repository, f"{commit}^{{tree}}")


def is_ancestor(repository: Path, ancestor: str, commit: str) -> bool:
    """A commit counts as its own ancestor."""
    options = ("--is-ancestor", "--end-of-options")
    return try_git(repository, "merge-base", *options, ancestor, commit).code == 0


def merge_commits(
    repository: Path, ours: str, theirs: str, store: Mapping[str, str] | None = None
) -> MergedTree:
    options = ("--write-tree", "--name-only", "--no-messages", "-z")
    result = try_git(repository, "merge-tree", *options, ours, theirs, environment=store)
    tree, *conflicts = os.fsdecode(result.stdout).split("\0")
    if result.code > 1 or not tree:
        is_too_old = "usage: git merge-tree" in result.stderr
        cause = "merging needs git 2.38 or later" if is_too_old else result.stderr
        raise GitFailed(cause, "merge-tree")
    return MergedTree(tree, result.code == 0, [path for path in conflicts if path])


def apply_difference(
    repository: Path, base: str, changed: str, onto: str, store: Mapping[str, str] | None = None
) -> MergedTree:
    """Merge what differs from the commit ``base`` to ``changed``, whatever their histories share.

    The other two are trees or commits. Git 2.38 has no ``--merge-base``, hence the new commits.
    ``store`` has variables that send new objects elsewhere.
    """
    ours, theirs = (
        make_commit(repository, f"{side}^{{tree}}", [base], "Side", {**NOBODY, **(store or {})})
        for side in (onto, changed)
    )
    return merge_commits(repository, ours, theirs, store)


def replay(repository: Path, base: str, head: str, onto: str) -> str:
    """Copy the commits since ``base``, up to the first that is a merge or conflicts.

    Returns the last copy. Each keeps its author, its committer and their dates.
    """
    facts = {
        f"GIT_{role}_{fact}": f"%{role[0].lower()}{letter}"
        for role in ("AUTHOR", "COMMITTER")
        for fact, letter in {"NAME": "n", "EMAIL": "e", "DATE": "I"}.items()
    }
    layout = "--format=" + "%x00".join(["%H", "%P", *facts.values(), "%B", ""])
    options = ("--reverse", "--first-parent", "--no-commit-header", layout)
    listing = git(repository, "rev-list", *options, f"{base}..{head}", "--")
    last, copy = base, onto
    for entry in listing.decode(errors="replace").split("\0\n")[:-1]:
        commit, parents, *values, message = entry.split("\0")
        moved = apply_difference(repository, base, commit, onto)
        if parents != last or not moved.is_clean:
            break
        identity = dict(zip(facts, values, strict=True))
        last, copy = commit, make_commit(repository, moved.tree, [copy], message, identity)
    return copy


def is_merged(repository: Path, commit: str, target: str) -> bool:
    """Whether the target holds the commit's work. A squash counts, so content decides."""
    if is_ancestor(repository, commit, target):
        return True
    return merge_commits(repository, target, commit) == (tree_of(repository, target), True, [])


def make_commit(
    repository: Path,
    tree: str,
    parents: Sequence[str],
    message: str,
    identity: Mapping[str, str],
    *,
    may_ask: bool = False,
) -> str:
    """As the person, it is signed if their settings say so. ``commit-tree`` does not look.

    With ``may_ask``, the signer has our terminal to ask for a passphrase.
    """
    signs = (
        not identity and git_line(repository, "config", "--type=bool", "commit.gpgSign") == "true"
    )
    command = ["commit-tree", "-S" if signs else "--no-gpg-sign", *(f"-p{p}" for p in parents)]
    text = message.encode(errors="replace")
    if not (signs and may_ask):
        return git(repository, *command, tree, feed=text, environment=identity).decode().strip()
    with NamedTemporaryFile() as file:
        file.write(text)
        file.flush()
        command += ["-F", file.name, tree]
        made = git(repository, *command, stdin=sys.stdin.fileno(), seconds=_PASSPHRASE_SECONDS)
    return made.decode().strip()
