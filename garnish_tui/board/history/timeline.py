"""A quest's past: who changed it, when, and what they did."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from garnish_tui.agents.past_loops import PastLoop, loops_of
from garnish_tui.base import paths
from garnish_tui.base.errors import explain
from garnish_tui.base.text import listed
from garnish_tui.board.board import Board
from garnish_tui.board.history import revision_diff
from quests_store.errors import QuestNotFound, UnreadableQuest
from quests_store.folder import SUFFIXES, read
from quests_store.history import Revision
from quests_store.model import Quest
from quests_store.timestamps import parse_time


@dataclass(frozen=True)
class Entry:
    """One event. A file that vanished or broke left no revision, so it has no number."""

    number: int | None
    when: datetime | None
    who: str  # Empty for another program.
    note: str
    before: Quest | None
    after: Quest | None

    @property
    def quest(self) -> Quest | None:
        """What restoring this entry brings back."""
        return (self.after or self.before) if self.number else None

    @cached_property
    def what(self) -> str:
        if self.number is None:
            return self.note
        if self.after is None:
            done = "deleted"
        elif self.before:
            done = listed(revision_diff.describe_changes(self.before, self.after))
        elif self.number == 1:
            done = "created" if self.who else "first seen"
        else:
            done = ""
        note = self.note or ("changed outside Garnish" if not self.who and self.number > 1 else "")
        return ": ".join(filter(None, (note, done))) or "saved"

    @cached_property
    def diff(self) -> list[revision_diff.DiffLine]:
        return revision_diff.diff(self.before, self.after) if self.number else []


@dataclass(frozen=True)
class Timeline:
    path: Path
    entries: list[Entry]  # Newest first.
    present: Quest | None  # None if the file is gone or broken.
    loops: list[PastLoop]  # Newest first.

    @property
    def events(self) -> list[Entry | PastLoop]:
        """The entries, with each loop among them where it ended."""
        kinds: tuple[Sequence[Entry | PastLoop], ...] = self.entries, self.loops
        return [*heapq.merge(*kinds, key=_time_of, reverse=True)]

    @property
    def last_known(self) -> Quest | None:
        return next((entry.quest for entry in self.entries if entry.quest), None)

    @property
    def title(self) -> str:
        return self.last_known.title if self.last_known else self.path.name

    @property
    def previous(self) -> Entry | None:
        """The newest revision that differs from the present file."""
        return next((e for e in self.entries if e.quest and e.quest != self.present), None)


def timeline(board: Board, name: str) -> Timeline:
    """``name`` is the id or the key of a quest, which may be deleted."""
    return timeline_at(board, _locate(board, name))


def timeline_at(board: Board, path: Path) -> Timeline:
    history = board.folder.history(path.stem)
    entries: list[Entry] = []
    last = present = None
    for revision in reversed(list(history.newest_first())):
        when, quest = parse_time(revision.at), board.visible(revision.quest)
        before, last = (quest, None) if revision.deleted else (last, quest)
        entries.append(Entry(revision.number, when, revision.author, revision.note, before, last))
    outside = Entry(None, None, "", "", last, None)
    try:
        when = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        if (present := board.visible(read(path))) != last:
            # This is the number that it gets once it is kept.
            entries.append(replace(outside, number=history.next_number(), when=when, after=present))
    except (FileNotFoundError, QuestNotFound):
        entries += [replace(outside, note="deleted outside Garnish")] if last else []
    except UnreadableQuest as error:
        entries.append(replace(outside, when=when, note=f"broken: {explain(error)}"))
    loops = loops_of(board.home, path.stem, board.clock().timestamp())
    return Timeline(path, entries[::-1], present, loops[::-1])


def deleted(board: Board) -> dict[Path, Revision]:
    """The last revision of each quest that has no file, the newest first."""
    present = {path.stem for path in board.folder.files()}
    keys = {folder.name for folder in paths.history(board.home).glob("*")} - present
    found = filter(None, (_last_seen(board, key) for key in sorted(keys)))
    return dict(sorted(found, key=lambda pair: pair[1].at, reverse=True))


def _time_of(event: Entry | PastLoop) -> float:
    if isinstance(event, PastLoop):
        return event.ended
    return event.when.timestamp() if event.when else math.inf


def _last_seen(board: Board, key: str) -> tuple[Path, Revision] | None:
    revision = board.folder.history(key).latest()
    if revision and revision.file in (key + suffix for suffix in SUFFIXES):
        return board.folder.path / revision.file, revision
    return None


def _locate(board: Board, name: str) -> Path:
    try:
        return board.folder.find(name)
    except QuestNotFound:
        if seen := _last_seen(board, name):
            return seen[0]
        # The id inside a deleted or broken file is only known from its history.
        keys = sorted(folder.name for folder in paths.history(board.home).glob("*"))
        for path, revision in filter(None, (_last_seen(board, key) for key in keys)):
            if revision.quest.id == name:
                return path
        raise
