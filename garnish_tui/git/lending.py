"""Taking objects from a repository that borrows, and holding those that it relies on."""

import hashlib
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from garnish_tui.git.folders import Loan
from garnish_tui.git.history import NOBODY, make_commit, resolve, tree_of
from garnish_tui.git.run import git, git_line
from garnish_tui.git.worktrees import CHECKOUT_SECONDS


def bring_objects(top: Path, loan: Loan, wanted: Sequence[str], known: Sequence[str]) -> None:
    """Copy commits or trees to the person's repository, which has the ``known`` commits whole."""
    limits = [f"^{commit}{part}" for commit in known if commit for part in ("", "^{tree}")]
    feed = "".join(f"{name}\n" for name in (*wanted, *limits)).encode()
    lacking = "--missing=allow-promisor"
    options = ("--quiet", "--revs", "--local", "--stdout", "--window=0", lacking)
    pack = git(top, "pack-objects", *options, feed=feed, seconds=CHECKOUT_SECONDS)
    # Git names each object anew by its content, and then sees that nothing is missing.
    git(loan.repository, "unpack-objects", "-q", feed=pack, seconds=CHECKOUT_SECONDS)
    git(loan.repository, "rev-list", "--quiet", "--objects", lacking, "--stdin", feed=feed)
    _bring_large_files(top / ".git" / "lfs", loan.lfs)


def hold(repository: Path, ref: str, commits: Iterable[str], tree: str = "") -> None:
    """Keep ``git gc`` from these, and from all that the ref held before."""
    held = resolve(repository, ref)
    if not (every := [*filter(None, (held, *commits))]):
        return
    parents = git(repository, "merge-base", "--independent", *every).decode().split()
    holder = parents[0]
    if len(parents) > 1 or (tree and tree != tree_of(repository, holder)):
        # With a date older than its parents', git would search all the history.
        nobody = {name: value for name, value in NOBODY.items() if not name.endswith("DATE")}
        message = "Held for a workspace of Garnish"
        holder = make_commit(repository, tree or f"{holder}^{{tree}}", parents, message, nobody)
    if holder != held:
        git(repository, "update-ref", ref, holder, held)


def drop_refs(repository: Path, prefix: str) -> None:
    if names := git_line(repository, "for-each-ref", "--format=delete %(refname)", prefix):
        git(repository, "update-ref", "--stdin", feed=f"{names}\n".encode())


def _bring_large_files(ours: Path, theirs: Path) -> None:
    """Git LFS names each by its digest."""
    for path in ours.glob("objects/*/*/*"):
        copy = theirs / path.relative_to(ours)
        if copy.exists() or not path.is_file():
            continue
        copy.parent.mkdir(parents=True, exist_ok=True)
        partial = Path(shutil.copyfile(path, copy.with_suffix(".partial")))
        with partial.open("rb") as file:
            is_whole = hashlib.file_digest(file, "sha256").hexdigest() == path.name
        if is_whole:
            partial.rename(copy)
        else:
            partial.unlink()
