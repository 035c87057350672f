"""Taking a file or some hunks out of a change, and putting them back.

Each file is first copied into the home, byte for byte. Commits are never rewritten.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from garnish_tui.agents.roster import read_roster
from garnish_tui.attempts import locks
from garnish_tui.attempts.diff import SUBMODULE, ChangedFile, Diff, read_change
from garnish_tui.attempts.keep_work import refuse_unfinished_operation
from garnish_tui.attempts.snapshot import require_checkout
from garnish_tui.base import paths, records
from garnish_tui.base.errors import Refusal
from garnish_tui.base.home import abbreviate
from garnish_tui.base.text import one_line
from garnish_tui.board.attempt import read_attempt
from garnish_tui.board.board import Board
from garnish_tui.git.run import git, try_git
from garnish_tui.review.file_diff import Edit, FileDiff, read_file_diff
from quests_store.files import make_private, write_atomically
from quests_store.timestamps import timestamp

_LINK = "120000"
_EXECUTABLE = "100755"
_QUOTED_LINES = 8
_QUOTED_CHARACTERS = 200
_MOST_TOLD = 30


class Discard(NamedTuple):
    number: int = 0  # It names the folder of its copies.
    what: str = ""
    at: str = ""
    paths: Sequence[str] = ()  # A rename has two.
    staged: Sequence[str] = ()  # Those that git's index had just as they were on the disk.
    quoted: Sequence[str] = ()  # The first lines of the hunks, as in a patch.
    is_restored: bool = False


class _Discards(NamedTuple):
    discards: Sequence[Discard] = ()


class _File(NamedTuple):
    content: bytes  # Of a link, where it points.
    permissions: int | None  # None for a link.


def discards_of(home: Path, key: str) -> list[Discard]:
    """Those that are in force, the oldest first."""
    return [each for each in _recorded(home, key) if not each.is_restored]


def has_hunks(content: FileDiff) -> bool:
    """Whether a part of the file's change can go alone."""
    modes = {content.file.old_mode, content.file.new_mode}
    return bool(content.edits) and modes <= {"100644", _EXECUTABLE}


def describe(file: ChangedFile, edits: Sequence[Edit] = ()) -> str:
    if edits:
        first, last = edits[0].new.start, edits[-1].new.stop - 1
        lines = f"lines {first}–{last}" if last > first else f"line {first}"
        return f"the edit at {lines} of {file.path}"
    return {
        "added": f"the new file {file.path}",
        "deleted": f"the deletion of {file.path}",
        "renamed": f"the move of {file.old_path} to {file.path}, with its edits",
    }.get(file.status, f"all edits to {file.path}")


def discard(board: Board, key: str, file: ChangedFile, edits: Sequence[Edit] = ()) -> Discard:
    """``file`` is as the person saw it. Without ``edits``, all of its change goes."""
    with _alone(board, key) as top:
        diff = read_change(board, key)
        if SUBMODULE in (file.old_mode, file.new_mode):
            raise Refusal(f"{file.path} is a submodule: put it back with git")
        names = [*dict.fromkeys((file.path, file.old_path))]
        before = {name: _read(top, name) for name in names}
        if file not in diff.files:
            raise Refusal(f"{file.path} has changed since it was drawn: look at it again")
        _require_as_shown(diff, file, before)
        quoted: list[str] = []
        after: dict[str, _File | None] = dict.fromkeys(names)
        if edits:
            content = read_file_diff(diff, file, opened=True)
            after = {file.path: _without(diff, content, edits, before[file.path])}
            quoted = [*quote(content, edits)][:_QUOTED_LINES]
        elif file.status != "added":
            after[file.old_path] = _base_version(diff, file, before[file.path])
        made = Discard(
            number=max((each.number for each in _recorded(board.home, key)), default=0) + 1,
            what=describe(file, edits),
            at=timestamp(board.clock()),
            paths=[*after],
            staged=_as_in_index(top, [*after]),
            quoted=quoted,
        )
        while (folder := _folder(board.home, key, made)).exists():
            made = made._replace(number=made.number + 1)  # The record was lost, or never made.
        make_private(folder)
        for name in after:
            _write(folder / "before" / name, before[name])
            _write(folder / "after" / name, after[name])
        return _switch(board.home, key, top, made, is_restored=False)


def restore(board: Board, key: str, made: Discard) -> Discard:
    """Put the work back. Later edits to other lines of the file stay."""
    with _alone(board, key) as top:
        return _switch(board.home, key, top, made, is_restored=True)


def discard_again(board: Board, key: str, made: Discard) -> Discard:
    with _alone(board, key) as top:
        return _switch(board.home, key, top, made, is_restored=False)


def for_agent(home: Path, key: str) -> str:
    """Empty if nothing is discarded."""
    lines = [
        line
        for each in discards_of(home, key)[-_MOST_TOLD:]
        for line in (one_line(f"- {each.what}"), *(f"    {text}" for text in each.quoted))
    ]
    intro = (
        "The person discarded these parts of the change in their review. Do not put them back, "
        "though your commits may still have them. If the quest cannot be done without one, ask."
    )
    return "\n".join([intro, *lines]) if lines else ""


@contextmanager
def _alone(board: Board, key: str) -> Iterator[Path]:
    """The top of the checkout, while nothing else of Garnish writes to it."""
    board.person_only("discard work")
    quest = board.load(key)
    roster = read_roster(board.home)
    sessions = roster.on(key, quest.id)
    # One that waits for a permission is in the middle of its turn.
    if any(roster.is_at_work(each) or roster.presence[each.id] == "blocked" for each in sessions):
        raise Refusal("an agent is at work on it: stop that first")
    with locks.try_turn(board.home, "quest", key) as is_ours:
        attempt = read_attempt(board.home, key)
        if quest.status == "done" and not attempt.workspace.is_started:
            raise Refusal("the quest is done, so its change is only for reading")
        if not is_ours or attempt.move.head or attempt.landing.journal.commit:
            raise Refusal("it is being set up, moved or landed: let that finish first")
        top = require_checkout(attempt.workspace)
        refuse_unfinished_operation(top)
        yield top


def _switch(home: Path, key: str, top: Path, made: Discard, *, is_restored: bool) -> Discard:
    """All is worked out before a file is written. It is safe to repeat."""
    folder = _folder(home, key, made)
    if not folder.is_dir():
        raise Refusal(f"its copy in {abbreviate(folder)} is gone")
    source, goal = folder / "before", folder / "after"
    if is_restored:
        source, goal = goal, source
    wanted = {name: _carried_over(top, source, goal, name) for name in made.paths}
    # Whatever has been staged by hand since then stays staged.
    following = [name for name in _as_in_index(top, made.paths) if name in made.staged]
    _record(home, key, made._replace(is_restored=False))  # So that a crash hides no copy.
    for name in sorted(wanted, key=lambda name: wanted[name] is None):
        _write(top / name, wanted[name])
    made = made._replace(is_restored=is_restored)
    _record(home, key, made)
    if following:
        # If the index is locked it only lags behind: the change is what the files hold.
        settings = ("-c", "core.safecrlf=false", "-c", f"core.hooksPath={os.devnull}")
        try_git(top, *settings, "update-index", "--add", "--remove", "--", *following)
    return made


def _carried_over(top: Path, source: Path, goal: Path, name: str) -> _File | None:
    """The file as it is now, with what differs from one copy to the other."""
    now, old, new = (_read(folder, name) for folder in (top, source, goal))
    if now in (old, new):
        return new
    if now and old and new and None not in (now.permissions, old.permissions, new.permissions):
        sides = (str((folder / name).absolute()) for folder in (top, source, goal))
        merged = try_git(top, "merge-file", "--stdout", *sides)
        if merged.code == 0:
            is_same_mode = old.permissions == new.permissions
            return _File(merged.stdout, now.permissions if is_same_mode else new.permissions)
    kept = f": take what you need from {abbreviate(goal / name)}" if new else ""
    raise Refusal(f"{name} has been changed there since{kept}")


def _require_as_shown(diff: Diff, file: ChangedFile, on_disk: dict[str, _File | None]) -> None:
    """The disk may hold what no review shows: an ignored file, or edits that git overlooks."""
    for name, found in on_disk.items():
        is_shown = name == file.path and file.status != "deleted"
        if found and not is_shown:
            raise Refusal(f"another {name} is in the way: move that first")
        if is_shown and not (found and _has_blob(diff, name, found, file.new_blob)):
            raise Refusal(f"{name} on the disk is not what the review shows: edit it by hand")


def _has_blob(diff: Diff, name: str, found: _File, blob: str) -> bool:
    readings = (
        diff.git("hash-object", "--stdin", option, feed=found.content)
        for option in ("--no-filters", f"--path={name}")
    )
    return any(reading.decode().strip() == blob for reading in readings)


def _base_version(diff: Diff, file: ChangedFile, now: _File | None) -> _File:
    if file.old_mode == _LINK:
        return _File(diff.git("cat-file", "blob", file.old_blob), None)
    content = _checked_out(diff, file.old_path, file.old_blob)
    if now and now.permissions is not None and file.old_mode == file.new_mode:
        return _File(content, now.permissions)
    return _File(content, 0o755 if file.old_mode == _EXECUTABLE else 0o644)


def _without(diff: Diff, content: FileDiff, edits: Sequence[Edit], now: _File | None) -> _File:
    if not (now and has_hunks(content) and {*edits} <= {*content.edits}):
        raise Refusal(f"{content.file.path} can only be discarded whole")
    lines = [*content.new]
    for old, new, _ in sorted(edits, key=lambda edit: -edit.new.start):
        lines[new.start - 1 : new.stop - 1] = content.old[old.start - 1 : old.stop - 1]
    shown, left = ("".join(each).encode(errors="surrogateescape") for each in (content.new, lines))
    # The lines that stay keep their endings, whatever git would give them in a checkout.
    if now.content == shown:
        return now._replace(content=left)
    if now.content == shown.replace(b"\n", b"\r\n"):
        return now._replace(content=left.replace(b"\n", b"\r\n"))
    blob = diff.git("hash-object", "-w", "--stdin", "--no-filters", feed=left).decode().strip()
    return now._replace(content=_checked_out(diff, content.file.path, blob))


def _checked_out(diff: Diff, name: str, blob: str) -> bytes:
    """With the line endings and the filters that git gives a file of this name."""
    return diff.git("cat-file", "--filters", f"--path={name}", blob)


def quote(content: FileDiff, edits: Sequence[Edit]) -> Iterator[str]:
    """The changed lines, each after its sign."""
    for edit in edits:
        for sign, lines, numbers in (("-", content.old, edit.old), ("+", content.new, edit.new)):
            for number in numbers:
                text = lines[number - 1][:_QUOTED_CHARACTERS].rstrip()
                yield sign + text.encode(errors="replace").decode()


def _as_in_index(top: Path, names: Sequence[str]) -> list[str]:
    """Those of which the index has no version of its own, which could be lost."""
    options = ("-z", "--modified", "--deleted", "--others")
    listed = git(top, "--literal-pathspecs", "ls-files", *options, "--", *names)
    return [name for name in names if os.fsencode(name) not in listed.split(b"\0")]


def _read(top: Path, name: str) -> _File | None:
    """No link is followed, since one may lead out of the checkout."""
    path = top / name
    for folder in Path(name).parents[:-1]:
        if (top / folder).is_symlink() or (top / folder).is_file():
            raise Refusal(f"{folder} is in the way of {name}: discard or move that first")
    if path.is_symlink():
        return _File(os.readlink(bytes(path)), None)  # noqa: PTH115 - a Path would tidy it
    if path.is_file():
        return _File(path.read_bytes(), path.stat().st_mode & 0o777)
    if path.is_dir() and any(each.is_symlink() or not each.is_dir() for each in path.rglob("*")):
        raise Refusal(f"the folder {name} is in the way: discard or move its files first")
    return None


def _write(path: Path, file: _File | None) -> None:
    """The file is replaced and not written into, so another hard link to it keeps its content."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)  # ``_read`` has found only empty folders in it.
    if file is None:
        path.unlink(missing_ok=True)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".garnish-", dir=path.parent) as scratch:
        fresh = Path(scratch, "file")
        if file.permissions is None:
            fresh.symlink_to(os.fsdecode(file.content))
        else:
            write_atomically(fresh, file.content)
            fresh.chmod(file.permissions)
        fresh.replace(path)


def _folder(home: Path, key: str, made: Discard) -> Path:
    return paths.discards(home, key) / str(made.number)


def _recorded(home: Path, key: str) -> Sequence[Discard]:
    return records.load(paths.discard_list(home, key), _Discards).discards


def _record(home: Path, key: str, made: Discard) -> None:
    def noted(stored: _Discards) -> _Discards:
        return _Discards([*(each for each in stored.discards if each.number != made.number), made])

    records.edit(paths.discard_list(home, key), _Discards, noted)
