"""The commits of the four runs: old and new code, crossed with old and new protected files."""

import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from garnish_tui.attempts.diff import ChangedFile, diff_trees
from garnish_tui.git.history import NOBODY, make_commit
from garnish_tui.git.run import git
from garnish_tui.proof.protected import Protection


class Crossing(NamedTuple):
    """Where two of the runs would see the same files, they have the same commit."""

    base: str  # Run A.
    new_tests: str  # Run B: the old code with the new protected files.
    old_tests: str  # Run C: the new code with the old protected files.
    change: str  # Run D.
    files: list[ChangedFile]  # A rename is a deletion and an addition.
    protected: list[ChangedFile]


def cross(repository: Path, base: str, change: str, protection: Protection) -> Crossing:
    files = diff_trees(repository, base, change, renames=False).files
    protected = [file for file in files if protection.covers(file.path)]
    if not protected:
        return Crossing(base, base, change, change, files, protected)
    if len(protected) == len(files):
        return Crossing(base, change, base, change, files, protected)
    new = [(file.new_mode, file.new_blob, file.path) for file in protected]
    old = [(file.old_mode, file.old_blob, file.path) for file in protected]
    new_tests = with_entries(repository, base, base, new)
    old_tests = with_entries(repository, base, change, old)
    return Crossing(base, new_tests, old_tests, change, files, protected)


def with_entries(
    repository: Path, parent: str, commit: str, entries: Sequence[tuple[str, str, str]]
) -> str:
    """A mode of zeros removes the file."""
    feed = b"".join(os.fsencode(f"{mode} {blob}\t{path}\0") for mode, blob, path in sorted(entries))
    with TemporaryDirectory(prefix="garnish-index-") as scratch:
        index = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}

        def run(*arguments: str, feed: bytes = b"") -> bytes:
            plainly = ("-c", "core.splitIndex=false", "-c", f"core.hooksPath={os.devnull}")
            return git(repository, *plainly, *arguments, feed=feed, environment=index)

        run("read-tree", commit)
        run("update-index", "--add", "--replace", "-z", "--index-info", feed=feed)
        tree = run("write-tree").decode().strip()
    return make_commit(repository, tree, [parent], "Old and new, crossed", NOBODY)
