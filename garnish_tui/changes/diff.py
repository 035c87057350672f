"""A quest's change: all that differs from its base. Reading it writes nothing to the repository."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from garnish_tui.base import paths
from garnish_tui.base.errors import EXPECTED
from garnish_tui.base.git import git
from garnish_tui.board.board import Board
from garnish_tui.board.workspaces import Workspace, read_workspace
from garnish_tui.changes.snapshot import private_store, require_checkout, take_snapshot

_STATUSES = {"A": "added", "D": "deleted", "R": "renamed"}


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


def read_change(board: Board, name: str) -> Diff:
    key = board.key(name)
    workspace = read_workspace(board.home, key)
    store = private_store(paths.reviews(board.home, key) / "objects", require_checkout(workspace))
    snapshot = take_snapshot(board.home, workspace, store)
    return diff_trees(snapshot.top, snapshot.base, snapshot.tree, store)


def changed_files(board: Board, key: str, workspace: Workspace) -> list[ChangedFile] | None:
    """For a summary. None if there is no change to show, or if git cannot read it."""
    is_over = not workspace.is_started and board.load(key).status == "done"
    if workspace.base and workspace.state in ("", "ready") and not is_over:
        with suppress(*EXPECTED):
            return read_change(board, key).files
    return None


def diff_trees(
    top: Path, old: str, new: str, store: Mapping[str, str] | None = None, *, renames: bool = True
) -> Diff:
    options = (
        "-r",
        "-z",
        "--raw",
        "--numstat",
        "--find-renames" if renames else "--no-renames",
        "--ignore-submodules=none",
    )
    listing = os.fsdecode(git(top, "diff-tree", *options, old, new, environment=store))
    return Diff(top, old, new, list(_parse(listing.split("\0")[:-1])), store or {})


def _parse(fields: list[str]) -> Iterator[ChangedFile]:
    """Git lists every file's modes and ids first, and then every file's line counts."""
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
    for (path, old_path, status, facts), (added, removed) in zip(entries, counts, strict=True):
        is_binary = added == "-"
        lines = (0, 0) if is_binary else (int(added), int(removed))
        old_mode, new_mode, old_blob, new_blob = facts
        kind = _STATUSES.get(status[0], "modified")
        yield ChangedFile(
            path, kind, *lines, old_path, old_mode, new_mode, old_blob, new_blob, is_binary
        )
