"""What a person has reviewed of a quest's change. The record is local, and does not sync."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from garnish_tui.attempts.diff import ChangedFile, Diff, diff_trees
from garnish_tui.attempts.snapshot import Snapshot
from garnish_tui.base import paths
from garnish_tui.base.records import edit, load
from garnish_tui.git.history import NOBODY, make_commit
from garnish_tui.git.run import GitFailed, git, try_git

_OBJECT_ID = re.compile("[0-9a-f]{40,64}")


class Reviewed(NamedTuple):
    """A tree with each file as it was last reviewed, and the base that it was a change to."""

    base: str
    tree: str


class ReviewRecord(NamedTuple):
    read: Mapping[str, str] = {}  # The ``fingerprint`` that each file had when it was marked.
    base: str = ""
    tree: str = ""

    @property
    def reviewed(self) -> Reviewed | None:
        reviewed = Reviewed(self.base, self.tree)
        return reviewed if all(map(_OBJECT_ID.fullmatch, reviewed)) else None


def fingerprint(file: ChangedFile) -> str:
    return f"{file.old_mode} {file.new_mode} {file.old_blob} {file.new_blob}"


def read_review(home: Path, key: str) -> ReviewRecord:
    return load(paths.review_record(home, key), ReviewRecord)


def unread_paths(home: Path, key: str, snapshot: Snapshot) -> list[str]:
    """The files of the change that are not marked as read in the version that they have now."""
    marks = read_review(home, key).read
    files = diff_trees(snapshot.repository, snapshot.base, snapshot.tree).files
    return [file.path for file in files if marks.get(file.path) != fingerprint(file)]


def mark_read(home: Path, key: str, diff: Diff, file: ChangedFile, *, is_read: bool) -> None:
    def marked(record: ReviewRecord) -> ReviewRecord:
        marks = {path: mark for path, mark in record.read.items() if path != file.path}
        if not is_read:
            return record._replace(read=marks)
        marks[file.path] = fingerprint(file)
        return ReviewRecord(marks, *_with_file(diff, record.reviewed, file))

    edit(paths.review_record(home, key), ReviewRecord, marked, durable=False)


def note_reviewed(home: Path, key: str, diff: Diff, file: ChangedFile | None = None) -> None:
    """The next review starts from this version of the file, or of the whole change."""

    def noted(record: ReviewRecord) -> ReviewRecord:
        if file is None:
            return record._replace(base=diff.base, tree=diff.tree)
        return ReviewRecord(record.read, *_with_file(diff, record.reviewed, file))

    edit(paths.review_record(home, key), ReviewRecord, noted, durable=False)


def since_review(diff: Diff, reviewed: Reviewed | None) -> Diff | None:
    """What has changed since, without work that was merged in from the target."""
    if tree := _on_current_base(diff, reviewed):
        with suppress(GitFailed):  # Git may have pruned a version that was never committed.
            return diff_trees(diff.top, tree, diff.tree, diff.store, counted=diff.files)
    return None


def _on_current_base(diff: Diff, reviewed: Reviewed | None) -> str:
    """The reviewed tree with the target's newer work. Empty if git no longer has it.

    Where the two conflict it has git's markers, so the reader sees how that was resolved.
    """
    if reviewed is None:
        return ""

    def commit(tree: str, *parents: str) -> str:
        return make_commit(diff.top, f"{tree}^{{tree}}", parents, "Review", NOBODY | {**diff.store})

    try:
        if reviewed.base == diff.base:
            diff.git("diff-tree", "-r", "--raw", reviewed.tree, diff.tree)  # Is it still there?
            return reviewed.tree
        # The two sides get a parent of their own, since a rebase may have left them none.
        root = commit(reviewed.base)
        sides = commit(reviewed.tree, root), commit(diff.base, root)
    except GitFailed:
        return ""
    merged = try_git(diff.top, "merge-tree", "--write-tree", *sides, environment=diff.store)
    return merged.stdout.partition(b"\n")[0].decode() if merged.code in (0, 1) else ""


def _with_file(diff: Diff, reviewed: Reviewed | None, file: ChangedFile) -> Reviewed:
    gone = f"0 {'0' * len(file.new_blob)}\t{file.old_path}"
    entries = [gone] if file.status in ("deleted", "renamed") else []
    if file.status != "deleted":
        entries.append(f"{file.new_mode} {file.new_blob}\t{file.path}")
    start = _on_current_base(diff, reviewed) or diff.base
    return Reviewed(diff.base, _edited_tree(diff, start, entries))


def _edited_tree(diff: Diff, tree: str, entries: Sequence[str]) -> str:
    with TemporaryDirectory(prefix="garnish-index-") as scratch:
        environment = {**diff.store, "GIT_INDEX_FILE": str(Path(scratch, "index"))}

        def run(*arguments: str, feed: bytes = b"") -> bytes:
            settings = ("-c", "core.splitIndex=false", "-c", f"core.hooksPath={os.devnull}")
            return git(diff.top, *settings, *arguments, feed=feed, environment=environment)

        run("read-tree", tree)
        feed = b"".join(os.fsencode(entry) + b"\0" for entry in entries)
        run("update-index", "--replace", "-z", "--index-info", feed=feed)
        return run("write-tree", "--missing-ok").decode().strip()
