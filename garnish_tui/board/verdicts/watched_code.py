"""The code in the checkouts of an open board. A checkout is read again only after a write to it.

Where the system does not report writes, it is read in every round.
"""

import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from garnish_tui.base.checkouts import checkout_of
from garnish_tui.base.file_stamp import Stamp, file_stamp
from garnish_tui.base.git import GitFailed
from garnish_tui.board.verdicts.checkout_watches import watch_checkout
from garnish_tui.board.verdicts.folder_events import CannotWatch, FolderEvents
from garnish_tui.board.verdicts.freshness import Code, code_in
from garnish_tui.gates.tree_hash import tree_digest

SHORTEST_REST, LONGEST_REST = 1.5, 30.0
LONGEST_AUDIT_REST = 300.0
RETRY_SECONDS = 300.0  # After a checkout could not be watched.
# The share of one core that each kind of work may take.
ROUND_SHARE = 0.01  # What every round does, such as reading the checkouts that are not watched.
CHANGE_SHARE = 0.1  # Reading those that were written to.
AUDIT_SHARE = 0.002  # Reading the quiet ones in turn, for the rare change that has no event.


@dataclass
class _Reading:
    digest: str | None
    watches: frozenset[int]
    stamp: Stamp  # Of the folder. It shows another one that has taken the same path.
    is_outdated: bool = False


class WatchedCode:
    """For one thread, which asks about all its folders in a round and then calls ``end_round``."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._readings: dict[Path, _Reading] = {}  # The oldest comes first.
        self._unwatched_until: dict[Path, float] = {}
        self._asked: set[Path] = set()
        self._has_spare_watches = self._watches_all = False
        self._reading_seconds = self._change_seconds = 0.0  # In this round.
        self._audit_at = 0.0

    def code_in(self, folder: Path | None) -> Code:
        return code_in(self._home, folder, self._digest)

    def is_quiet(self) -> bool:
        """Whether all the last round's folders are watched, and none was written to since."""
        self._note_writes()
        return self._watches_all and not any(map(self._has_changed, self._readings))

    def end_round(self, seconds: float) -> float:
        """Takes the time that the round took, and returns the rest that is due after it."""
        for folder in self._readings.keys() - self._asked:
            del self._readings[folder]
            self._has_spare_watches = True
        if self._has_spare_watches:
            self._drop_spare_watches()
        self._watches_all = self._asked <= self._readings.keys()
        routine = seconds - self._reading_seconds
        rest = max(routine / ROUND_SHARE, self._change_seconds / CHANGE_SHARE)
        self._asked, self._reading_seconds, self._change_seconds = set(), 0.0, 0.0
        return min(max(SHORTEST_REST, rest), LONGEST_REST)

    def close(self) -> None:
        self._events.close()
        self._readings.clear()

    @cached_property
    def _events(self) -> FolderEvents:
        return FolderEvents()

    def _digest(self, folder: Path, home: Path) -> str | None:
        self._asked.add(folder)
        started, top = time.monotonic(), checkout_of(folder)
        if top is None or started < self._unwatched_until.get(folder, 0):
            return tree_digest(folder, home)
        self._note_writes()
        last = self._readings.get(folder)
        has_changed = last is not None and self._has_changed(folder)
        is_audit = started >= self._audit_at and folder == next(iter(self._readings), None)
        if last and not has_changed and not is_audit:
            return last.digest
        digest = self._read(folder, top)
        seconds = time.monotonic() - started
        self._reading_seconds += seconds
        if has_changed:
            self._change_seconds += seconds
        else:
            self._audit_at = started + min(seconds / AUDIT_SHARE, LONGEST_AUDIT_REST)
        return digest

    def _note_writes(self) -> None:
        if self._readings and (written := self._events.written()):
            for each in self._readings.values():
                each.is_outdated |= not written.isdisjoint(each.watches)

    def _has_changed(self, folder: Path) -> bool:
        last = self._readings[folder]
        return last.is_outdated or last.stamp != file_stamp(folder)

    def _read(self, folder: Path, top: Path) -> str | None:
        """The watches come first, so that a write is either read now or reported later."""
        self._readings.pop(folder, None)
        self._has_spare_watches, stamp = True, file_stamp(folder)
        try:
            watches = frozenset(watch_checkout(self._events, top, self._home))
        except (CannotWatch, GitFailed, OSError):
            self._unwatched_until[folder] = time.monotonic() + RETRY_SECONDS
            self._drop_spare_watches()
            return tree_digest(folder, self._home)
        digest = tree_digest(folder, self._home)
        self._readings[folder] = _Reading(digest, watches, stamp)
        return digest

    def _drop_spare_watches(self) -> None:
        self._events.keep_only(n for each in self._readings.values() for n in each.watches)
        self._has_spare_watches = False
