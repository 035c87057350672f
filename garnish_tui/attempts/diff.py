"""A quest's change: all that differs from its base. Reading it commits nothing."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from garnish_tui.attempts.receipt_code import span_of
from garnish_tui.attempts.snapshot import private_store, require_checkout, take_snapshot
from garnish_tui.base import paths
from garnish_tui.base.errors import EXPECTED, Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.linked_worktree import convert
from garnish_tui.board.proof_record import Size
from garnish_tui.board.receipt import receipt_of
from garnish_tui.board.workspaces import Workspace, read_workspace
from garnish_tui.git.run import git

SUBMODULE = "160000"  # Git's mode for one.
_STATUSES = {"A": "added", "D": "deleted", "R": "renamed"}
_MOST_NAMED_FILES = 100  # On a command line.


class ChangedFile(NamedTuple):
    path: str
    status: str  # added, deleted, modified or renamed.
    added: int
    removed: int
    old_path: str  # Differs from ``path`` for a rename.
    old_mode: str
    new_mode: str
    old_blob: str  # All zeros where there is no such side.
    new_blob: str
    is_binary: bool


@dataclass(frozen=True)
class Diff:
    top: Path
    base: str
    tree: str
    files: list[ChangedFile]
    store: Mapping[str, str] = field(default_factory=dict)
    is_final: bool = False  # It is what a done quest's receipt names.

    def git(self, *arguments: str, feed: bytes = b"") -> bytes:
        """Run git where it can see the objects of ``tree``."""
        return git(self.top, "--literal-pathspecs", *arguments, feed=feed, environment=self.store)

    def to_json(self) -> dict[str, object]:
        keys = ("path", "status", "added", "removed")
        files = [{key: getattr(file, key) for key in keys} for file in self.files]
        return {"base": self.base, "files": files}

    def patch(self, *paths: str) -> str:
        options = ("-p", "--find-renames", "--no-ext-diff", "--no-color")
        between = (self.base, self.tree, "--", *paths)
        found = self.git("-c", "core.quotePath=false", "diff-tree", *options, *between)
        return found.decode(errors="replace")


def read_change(board: Board, name: str, counted: Sequence[ChangedFile] = ()) -> Diff:
    """The files are always read afresh. ``counted`` is as for ``diff_trees``."""
    key = board.key(name)
    workspace = read_workspace(board.home, key)
    if final := final_change(board, key, workspace):
        return final
    convert(board.home, workspace)  # The store must know where its objects are.
    store = private_store(paths.reviews(board.home, key) / "objects", require_checkout(workspace))
    snapshot = take_snapshot(board.home, workspace, store)
    return diff_trees(snapshot.top, snapshot.base, snapshot.tree, store, counted=counted)


def final_change(board: Board, key: str, workspace: Workspace) -> Diff | None:
    """What a done quest landed. None while there is a workspace to look at instead."""
    if workspace.is_started:
        return None
    quest = board.load(key)
    receipt = receipt_of(quest)
    if quest.status != "done" or not (receipt and receipt.base):
        return None
    try:
        return replace(diff_trees(*span_of(board, quest, receipt)), is_final=True)
    except Refusal:
        if workspace.base:  # Work in place may be turned in before it is committed.
            return None
        raise


def changed_files(board: Board, key: str, workspace: Workspace) -> list[ChangedFile] | None:
    """For a summary. None if there is no change to show, or if git cannot read it."""
    is_over = not workspace.is_started and board.load(key).status == "done"
    if workspace.base and workspace.state in ("", "ready") and not is_over:
        with suppress(*EXPECTED):
            return read_change(board, key).files
    return None


def size_of(files: Sequence[ChangedFile]) -> Size:
    return Size(sum(file.added for file in files), sum(file.removed for file in files))


def diff_trees(
    top: Path,
    old: str,
    new: str,
    store: Mapping[str, str] | None = None,
    *,
    renames: bool = True,
    counted: Sequence[ChangedFile] = (),
) -> Diff:
    """Counting lines is slow, so a file with the same two versions as in ``counted`` is spared."""
    diff = Diff(top, old, new, [], store or {})
    list_files = partial(_list_files, diff, "--find-renames" if renames else "--no-renames")
    if counted:
        known, listed = {_uncounted(file): file for file in counted}, list_files()
        names = [name for f in listed if f not in known for name in {f.path, f.old_path}]
        if 0 < len(names) <= _MOST_NAMED_FILES:
            known |= {_uncounted(file): file for file in list_files("--numstat", only=names)}
        # Among fewer files git may pair renames differently, and attributes say what is binary.
        if known.keys() >= {*listed} and _attributes(counted) == _attributes(listed):
            return replace(diff, files=[known[file] for file in listed])
    return replace(diff, files=list_files("--numstat"))


def _uncounted(file: ChangedFile) -> ChangedFile:
    return file._replace(added=0, removed=0, is_binary=False)


def _attributes(files: Iterable[ChangedFile]) -> list[ChangedFile]:
    return [_uncounted(file) for file in files if ".gitattributes" in file.path + file.old_path]


def _list_files(diff: Diff, *options: str, only: Iterable[str] = ()) -> list[ChangedFile]:
    options = ("-r", "-z", "--raw", "--ignore-submodules=none", *options)
    listing = diff.git("diff-tree", *options, diff.base, diff.tree, "--", *only)
    return list(_parse(os.fsdecode(listing).split("\0")[:-1]))


def _parse(fields: list[str]) -> Iterator[ChangedFile]:
    """Git lists every file's modes and ids first, and then any line counts that were asked for."""
    words, entries = iter(fields), []
    counts = []
    for word in words:
        if word.startswith(":"):
            *facts, status = word[1:].split()
            old_path = next(words)
            entries.append((next(words) if status[0] == "R" else old_path, old_path, status, facts))
        else:
            added, removed, path = word.split("\t", 2)
            counts.append((added, removed))
            if not path:  # A rename's two paths follow.
                next(words), next(words)
    counts = counts or [("0", "0")] * len(entries)
    for (path, old_path, status, facts), (added, removed) in zip(entries, counts, strict=True):
        is_binary = added == "-"
        lines = (0, 0) if is_binary else (int(added), int(removed))
        old_mode, new_mode, old_blob, new_blob = facts
        kind = _STATUSES.get(status[0], "modified")
        yield ChangedFile(
            path, kind, *lines, old_path, old_mode, new_mode, old_blob, new_blob, is_binary
        )
