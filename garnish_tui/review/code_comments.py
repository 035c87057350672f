"""Comments on lines of a change. They need no old git objects, so they work after a sync too."""

import os
import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from garnish_tui.attempts.diff import SUBMODULE, ChangedFile, Diff, read_change
from garnish_tui.base.errors import EXPECTED, Refusal
from garnish_tui.base.text import counted
from garnish_tui.board.board import Board
from garnish_tui.board.edit import comments
from garnish_tui.board.workspaces import read_workspace
from garnish_tui.git.run import GitFailed
from garnish_tui.review import find_lines
from garnish_tui.review.find_lines import Text
from quests_store.comments import code_of
from quests_store.folder import Change
from quests_store.model import Code, Comment, Quest

_MOST_LINES = 500
_STORED_CHARACTERS = 1000  # Of each line.


class Located(NamedTuple):
    """Where a comment's code is now. An outdated one has the lines that it was written on."""

    comment: Comment
    path: str  # As the diff names the file.
    first: int
    last: int
    removed: bool
    outdated: bool
    quoted: tuple[str, ...]

    @property
    def code(self) -> Code:
        return Code(
            path=self.path,
            first=self.first,
            last=self.last,
            lines=self.quoted,
            removed=self.removed,
        )

    def __str__(self) -> str:
        return f"{self.code}{', outdated' if self.outdated else ''}"


def add_code_comment(
    board: Board,
    name: str,
    path: str,
    first: int,
    last: int,
    body: str,
    *,
    removed: bool = False,
    diff: Diff | None = None,
    **extra: Any,
) -> Change:
    """Lines count from 1, in the base if ``removed``. ``diff`` is the change that the user saw."""
    files = _Files(diff or read_change(board, name))
    changed = files.changed.get(path) or (files.by_base_path.get(path) if removed else None)
    base_path = path if changed is None else "" if changed.status == "added" else changed.old_path
    blob = files.base_blob(base_path) if removed else files.blob(path)
    if not blob:
        where = "the base has" if removed else "the workspace has"
        raise Refusal(f"{where} no file {path}: name one that git does not ignore")
    text = files.text(blob)
    _require_lines(path, text, first, last)
    lines = text.lines[first - 1 : last]
    other_files = [] if removed else [files.text(f.new_blob) for f in files.written_except(path)]
    path = changed.path if changed else path
    surroundings = find_lines.describe(text, first - 1, len(lines), other_files).replace(
        blob=blob, base_path=base_path, kept=files.copies(path, lines) if removed else 0
    )
    code = Code(
        path=path,
        first=first,
        last=last,
        lines=_shortened(lines),
        removed=removed,
        surroundings=surroundings,
    )
    return comments.add(board, name, "quest", body, code=code.to_dict(), **extra)


def add_comment(
    board: Board, name: str, body: str, anchor: str, place: str | None, **extra: Any
) -> Change:
    """Comment on an anchor, or on ``PATH:LINE[-END]``.

    The path is from the top of the checkout or, failing that, from the quest's folder.
    """
    if place is None:
        return comments.add(board, name, anchor, body, **extra)
    if anchor != "quest":
        raise Refusal("a comment is on an anchor or on code: give only one of them")
    match = re.fullmatch(r"(.+):([0-9]{1,9})(?:-([0-9]{1,9}))?", place.strip(), re.DOTALL)
    if not match:
        raise Refusal(f"{place!r} is not a place in the code: write PATH:LINE or PATH:LINE-END")
    diff = read_change(board, name)
    folder = Path(read_workspace(board.home, board.key(name)).folder)
    readings = [_from_top(diff.top, start / match[1]) for start in (diff.top, folder)]
    inside = [path for path in readings if path.split("/")[0] != ".."]
    if not inside:
        raise Refusal(f"{match[1]} is outside the quest's workspace")
    path = next(filter(_Files(diff).blob, inside), inside[0])
    first, last = int(match[2]), int(match[3] or match[2])
    return add_code_comment(board, name, path, first, last, body, diff=diff, **extra)


def locate_comments(quest: Quest, diff: Diff) -> list[Located]:
    """Every comment on code, open or resolved, in the quest's order."""
    files = _Files(diff)
    return [_locate(c, code, files) for c in quest.comments if (code := code_of(c))]


def locate_now(board: Board, name: str, wanted: Iterable[Comment]) -> dict[str, Located]:
    """By comment id. Empty where the quest has no workspace here, or git cannot read it."""
    if on_code := [comment for comment in wanted if code_of(comment)]:
        with suppress(*EXPECTED):
            found = locate_comments(Quest(comments=tuple(on_code)), read_change(board, name))
            return {located.comment.id: located for located in found}
    return {}


def _locate(comment: Comment, code: Code, files: "_Files") -> Located:
    path = files.present_path(code)
    if found := (_find_removed if code.removed else _find)(code, path, files):
        lines = found.text.lines[found.start : found.start + len(code.lines)]
        span = (found.start + 1, found.start + len(lines))
        return Located(comment, found.path, *span, code.removed, False, _shortened(lines))
    return Located(comment, path, code.first, code.last, code.removed, True, code.lines)


class _Match(NamedTuple):
    sureness: int
    path: str
    text: Text
    start: int


def _find(code: Code, path: str, files: "_Files") -> _Match | None:
    blob = files.blob(path)
    if here := _matches(code, path, blob, files, is_same_file=True):
        return _surest(here)
    # Code that was in another file all along has not moved there.
    moved = [
        match
        for file in files.written_except(path)
        if files.copies(file.path, code.lines)
        > len(files.text(file.old_blob).starts_of(code.lines))
        for match in _matches(code, file.path, file.new_blob, files, is_same_file=False)
    ]
    base_path = code.surroundings.base_path
    if not (moved or blob) and base_path and not files.base_blob(base_path):
        # The file was renamed on the target, which has been merged in since.
        moved = [
            match
            for other in files.holding(code.lines)
            for match in _matches(code, other, files.blob(other), files, is_same_file=False)
            if match.sureness == find_lines.BY_BOTH_SIDES
        ]
    return _surest(moved)


def _find_removed(code: Code, path: str, files: "_Files") -> _Match | None:
    changed = files.changed.get(path)
    if changed is None or files.copies(path, code.lines) > code.surroundings.kept:
        return None  # The lines are back.
    return _surest(_matches(code, path, changed.old_blob, files, is_same_file=True))


def _matches(
    code: Code, path: str, blob: str, files: "_Files", *, is_same_file: bool
) -> list[_Match]:
    text, was = files.text(blob), code.surroundings
    starts = text.starts_of(code.lines)
    if blob == was.blob and code.first - 1 in starts and (is_same_file or not was.elsewhere):
        return [_Match(find_lines.BY_BOTH_SIDES, path, text, code.first - 1)]
    return [
        _Match(sureness, path, text, start)
        for start in starts
        if (
            sureness := find_lines.sureness(text, start, code.lines, was, is_same_file=is_same_file)
        )
    ]


def _surest(matches: list[_Match]) -> _Match | None:
    most = max((match.sureness for match in matches), default=0)
    best = [match for match in matches if match.sureness == most]
    return best[0] if len(best) == 1 else None


def _require_lines(path: str, text: Text, first: int, last: int) -> None:
    if any("\0" in line for line in text.lines):
        raise Refusal(f"{path} is not text: comment on the quest instead")
    if first < 1:
        raise Refusal("lines are counted from 1")
    if last < first:
        raise Refusal(f"the range {first}-{last} runs backwards: write {last}-{first}")
    if last > len(text.lines):
        raise Refusal(f"{path} has {counted(len(text.lines), 'line')}, so there is no line {last}")
    if last - first >= _MOST_LINES:
        raise Refusal(f"a comment covers at most {_MOST_LINES} lines: choose fewer")


def _shortened(lines: Iterable[str]) -> tuple[str, ...]:
    return tuple(line[:_STORED_CHARACTERS] for line in lines)


def _from_top(top: Path, path: Path) -> str:
    """The last part is not resolved, because git holds a link as a file of its own."""
    folder = os.path.relpath(os.path.realpath(str(path.parent).replace("\0", "?")), top.resolve())
    return posixpath.normpath(f"{folder}/{path.name}")


class _Files:
    """Both sides of a diff. Each blob is read once, and a missing one reads as empty."""

    def __init__(self, diff: Diff) -> None:
        self._diff = diff
        self._texts: dict[str, Text] = {}
        self._blobs: dict[tuple[str, str], str] = {}
        self.changed = {file.path: file for file in diff.files}
        self.by_base_path = {file.old_path: file for file in diff.files if file.status != "added"}

    def present_path(self, code: Code) -> str:
        """The comment's file, under the name that it has now."""
        base_path = code.surroundings.base_path
        if renamed := self.by_base_path.get(base_path):
            return (
                code.path if renamed.status == "deleted" and self.blob(code.path) else renamed.path
            )
        return base_path if not self.blob(code.path) and self.blob(base_path) else code.path

    def blob(self, path: str) -> str:
        return self._blob_in(self._diff.tree, path)

    def base_blob(self, path: str) -> str:
        return self._blob_in(self._diff.base, path)

    def text(self, blob: str) -> Text:
        self._read([blob])
        return self._texts[blob]

    def copies(self, path: str, lines: Iterable[str]) -> int:
        return len(self.text(self.blob(path)).starts_of(list(lines)))

    def written_except(self, path: str) -> list[ChangedFile]:
        return [file for file in self._written if file.path != path]

    def holding(self, lines: Iterable[str]) -> list[str]:
        """The paths, changed or not, that may hold the lines."""
        longest = max((line.strip() for line in lines), key=len).encode(errors="replace")
        with suppress(GitFailed):  # Which is also how git says that there are none.
            found = self._diff.git("grep", "-lzIF", "-f", "-", self._diff.tree, feed=longest)
            return [name.partition(":")[2] for name in os.fsdecode(found).split("\0")[:-1]]
        return []

    @cached_property
    def _written(self) -> list[ChangedFile]:
        """The files that gained lines."""
        files = [f for f in self._diff.files if f.added and f.new_mode != SUBMODULE]
        self._read(blob for file in files for blob in (file.old_blob, file.new_blob))
        self._blobs |= {(self._diff.tree, file.path): file.new_blob for file in files}
        return files

    def _blob_in(self, tree: str, path: str) -> str:
        if (tree, path) not in self._blobs:
            self._blobs[tree, path] = ""
            # A synced comment may hold anything as its path.
            with suppress(GitFailed, ValueError):
                facts, _, name = self._diff.git("ls-tree", "-z", tree, "--", path).partition(b"\t")
                if name == os.fsencode(path) + b"\0" and facts.split()[1] == b"blob":
                    self._blobs[tree, path] = facts.split()[2].decode()
        return self._blobs[tree, path]

    def _read(self, blobs: Iterable[str]) -> None:
        unread = [blob for blob in dict.fromkeys(blobs) if blob not in self._texts]
        self._texts |= {blob: Text("") for blob in unread}
        if not (wanted := [blob for blob in unread if blob.strip("0")]):
            return
        output, at = self._diff.git("cat-file", "--batch", feed="\n".join(wanted).encode()), 0
        for blob in wanted:
            end = output.index(b"\n", at)
            _, kind, *size = output[at:end].split()
            at = end + 1
            if size:
                content = output[at : at + int(size[0])]
                at += len(content) + 1
                if kind == b"blob":
                    self._texts[blob] = Text(content.decode(errors="replace"))
