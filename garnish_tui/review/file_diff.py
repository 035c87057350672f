"""One file of a change: its two versions, and the edits between them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import NamedTuple

from garnish_tui.attempts.diff import SUBMODULE, ChangedFile, Diff
from garnish_tui.git.run import git

HUGE_BYTES = 1_000_000
HUGE_CHANGED_LINES = 5_000
MAX_BYTES = 50_000_000
MINIFIED_LINE = 5_000

_GENERATED = (
    *("*.lock", "*-lock.json", "*-lock.yaml", "go.sum", "npm-shrinkwrap.json"),
    *("*.min.js", "*.min.css", "*.js.map", "*.css.map", "*_pb2.py", "*.pb.go"),
)
_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?(.*)", re.MULTILINE)
# These override whatever the person's git settings say.
_DIFF_OPTIONS = (
    *("--no-ext-diff", "--no-textconv", "--no-color", "--text"),
    *("--unified=0", "--inter-hunk-context=0", "--diff-algorithm=myers"),
)


class Edit(NamedTuple):
    """Old lines that new ones replace, numbered from 1. An empty range starts at the next line."""

    old: range
    new: range
    heading: str = ""  # The function or class that it is in, as git sees it.


@dataclass(frozen=True, eq=False)
class FileDiff:
    file: ChangedFile
    old: Sequence[str] = ()  # Each line has its ending.
    new: Sequence[str] = ()
    edits: Sequence[Edit] = ()
    sizes: tuple[int, int] = (0, 0)
    # Why it is only summarised: submodule, binary, too large, generated or large.
    withheld: str = ""

    @property
    def can_open(self) -> bool:
        return self.withheld in ("generated", "large")


def read_file_diff(diff: Diff, file: ChangedFile, *, opened: bool = False) -> FileDiff:
    """With ``opened``, a large or generated file is read too."""
    sides = (file.old_blob, file.old_mode), (file.new_blob, file.new_mode)
    old_blob, new_blob = blobs = ["" if mode == SUBMODULE else _id(blob) for blob, mode in sides]
    if not any(blobs):
        return FileDiff(file, withheld="submodule")
    listed = diff.git("cat-file", "--batch-check=%(objectsize)", feed=_feed(blobs)).split(b"\n")
    old_size, new_size = (int(size) if size.isdigit() else 0 for size in listed[:2])
    sizes = old_size, new_size
    if old_blob == new_blob:
        return FileDiff(file, sizes=sizes)
    if max(sizes) > MAX_BYTES:
        return FileDiff(file, sizes=sizes, withheld="binary" if file.is_binary else "too large")
    contents = [diff.git("cat-file", "blob", blob) if blob else b"" for blob in blobs]
    if any(map(_is_binary, contents)):
        return FileDiff(file, sizes=sizes, withheld="binary")
    if not opened and (withheld := _why_withheld(diff, file, contents)):
        return FileDiff(file, sizes=sizes, withheld=withheld)
    old, new = map(_lines, contents)
    if old and new:
        return FileDiff(file, old, new, edits_between(diff, old_blob, new_blob), sizes)
    whole = Edit(range(1, len(old) + 1), range(1, len(new) + 1))
    return FileDiff(file, old, new, [whole] if old or new else [], sizes)


def edits_between(diff: Diff, old_blob: str, new_blob: str) -> list[Edit]:
    if old_blob == new_blob or not (_id(old_blob) and _id(new_blob)):
        return []
    environment = {**diff.store, "GIT_DIFF_OPTS": ""}  # It would outrank the options.
    printed = git(
        diff.top, "diff", *_DIFF_OPTIONS, old_blob, new_blob, "--", environment=environment
    )
    patch = printed.decode(errors="replace")
    return [
        Edit(_range(*found[:2]), _range(*found[2:4]), found[4]) for found in _HUNK.findall(patch)
    ]


def line_after(edits: Sequence[Edit], line: int) -> int:
    """Where an old line is once the edits are made, or else what took its place."""
    shift = 0
    for old, new, _ in edits:
        if line < old.start:
            break
        if line in old:
            return new.start + min(line - old.start, max(len(new) - 1, 0))
        shift = new.stop - old.stop
    return line + shift


def paths_with(diff: Diff, text: str) -> set[str]:
    """The files that have this text in a changed line, in any case."""
    pattern = re.sub(r"[][\\.^$*+?(){}|]", r"\\\g<0>", text)
    options = ("-r", "-z", "--name-only", "--find-renames", "--no-textconv", "-i", f"-G{pattern}")
    found = diff.git("diff-tree", *options, diff.base, diff.tree)
    return set(found.decode(errors="surrogateescape").split("\0")[:-1])


def _why_withheld(diff: Diff, file: ChangedFile, contents: Sequence[bytes]) -> str:
    name = PurePosixPath(file.path).name
    if file.is_binary or any(fnmatchcase(name, pattern) for pattern in _GENERATED):
        return "generated"
    said = diff.git("check-attr", "-z", "linguist-generated", "--", file.path).split(b"\0")
    if said[2] in (b"set", b"true"):
        return "generated"
    if max(map(len, contents)) > HUGE_BYTES or file.added + file.removed > HUGE_CHANGED_LINES:
        return "large"
    return "large" if max(map(len, contents[1].split(b"\n"))) > MINIFIED_LINE else ""


def _is_binary(content: bytes) -> bool:
    """To git, an attribute or one NUL makes a file binary. That must not hide code."""
    if b"\0" not in content[:8000]:
        return False
    text = content[:8000].decode(errors="replace")
    return text.count("\0") + text.count("\ufffd") > len(text) / 20


def _id(blob: str) -> str:
    return blob if blob.strip("0") else ""


def _feed(blobs: Sequence[str]) -> bytes:
    return "".join(f"{blob}\n" for blob in blobs).encode()


def _range(start: str, count: str) -> range:
    first = int(start) + (count == "0")
    return range(first, first + int(count or 1))


def _lines(content: bytes) -> list[str]:
    """As git counts them: only a line feed ends a line. A byte that is not UTF-8 is kept."""
    *ended, last = content.decode(errors="surrogateescape").split("\n")
    return [f"{line}\n" for line in ended] + [last] * bool(last)
