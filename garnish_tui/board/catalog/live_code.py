"""Keeps the code and the attempts in an open board's overview current, on a thread of its own.

Reading a checkout is costly. So the board follows those of the selected quest and of agents at
work, and reads the others in turn. What it shows is advice: a turn-in reads the files itself.
"""

import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path
from threading import Lock

from garnish_tui.base.background import Worker
from garnish_tui.board.attempt import Attempt
from garnish_tui.board.catalog.catalog import Catalog
from garnish_tui.board.catalog.overview import Codes, Overview
from garnish_tui.board.verdicts.freshness import Code, code_in

ROUND_SECONDS = 1.5
LONGEST_REST = 15.0
SHOW_SECONDS = 0.5  # How often progress is shown during a long round.
QUIET_SECONDS = 8.0  # Between two looks at where each quest is judged, while nothing changes.
# The share of one core that each kind of reading may take, unless it would then rest too long.
FOLLOWED_SHARE = 0.02
IN_TURN_SHARE = 0.002


class LiveCode:
    def __init__(self, home: Path, catalog: Catalog, lock: Lock, poll: Worker, first: str) -> None:
        """``lock`` guards the catalog. ``poll`` reads its quests, and is woken after a change."""
        self.first = first  # The key of the selected quest.
        self.worker = Worker("judging freshness", self._read_round)
        self._home, self._catalog, self._lock, self._poll = home, catalog, lock, poll
        self._readings: dict[Path | None, Code] = {}  # The oldest comes first.
        self._just_read: set[Path | None] = set()  # In this round.
        self._is_outdated = False  # Whether every reading is.
        self._rewritten: dict[str, Attempt] = {}  # Newer than this round's reading.
        self._assigned: Overview | None = None  # As the last assignment of code found it.
        self._last_round = catalog.overview
        self._followed: set[str] = set()
        self._assign_at = self._follow_at = self._turn_at = 0.0

    def wake(self) -> None:
        """Look soon at where each quest is judged, and at the code of those that have changed."""
        self._assign_at = 0.0
        self.worker.wake()

    def reread_all(self) -> None:
        self._is_outdated = True
        self.wake()

    def set_attempts(self, rewritten: Mapping[str, Attempt]) -> None:
        """A round that is under way will not undo this. The caller holds the lock."""
        self._rewritten |= rewritten
        seen = self._catalog.overview
        self._catalog.set_code(seen.code, {**seen.attempts, **rewritten})

    def mark_unjudged(self) -> None:
        """Show every verdict as stale until the next round. The caller holds the lock."""
        seen = self._catalog.overview
        self._catalog.set_code(_unjudged(seen.code), seen.attempts)

    def _read_round(self) -> float:
        self._just_read = set()
        if self._is_outdated or self.worker.failure:
            self._is_outdated = False
            self._readings = {}
            self._assign_at = 0.0
        if self._assigned is not self._catalog.overview or time.monotonic() >= self._assign_at:
            self._assign_code()
        before = self._readings.copy()
        self._read_what_is_due(self._catalog.overview)
        if self._readings != before:
            self._assign_code()
        return ROUND_SECONDS

    def _read_what_is_due(self, overview: Overview) -> None:
        followed = {self.first, *_keys_with_agents_at_work(overview)}
        # Neither a new verdict nor a new selection waits, nor what an agent wrote last.
        last = replace(self._last_round, code=overview.code, roster=overview.roster)
        touched = overview.touched_since(last)
        if touched is None:
            self._reread([*self._readings])
        else:
            self._reread(_folders(overview, touched | (followed ^ self._followed)))
        self._last_round = overview
        self._followed = followed
        if time.monotonic() >= self._follow_at:
            seconds = self._reread(_folders(overview, followed))
            self._follow_at = _after_rest(seconds / FOLLOWED_SHARE)
        if time.monotonic() >= self._turn_at:
            seconds = self._reread([*islice(self._readings, 1)])
            self._turn_at = _after_rest(seconds / IN_TURN_SHARE)

    def _reread(self, folders: Iterable[Path | None]) -> float:
        """Returns the seconds that it took."""
        started = time.monotonic()
        for folder in folders:
            is_due = folder in self._readings and folder not in self._just_read
            if is_due and not self.worker.stopping.is_set():
                del self._readings[folder]
                self._code_in(folder)
        return time.monotonic() - started

    def _code_in(self, folder: Path | None) -> Code:
        if folder not in self._readings:
            self._readings[folder] = code_in(self._home, folder)
            self._just_read.add(folder)
        return self._readings[folder]

    def _assign_code(self) -> None:
        """Give each quest the reading of its folder. Only a folder that has none is read."""
        in_use = set()

        def read(folder: Path | None) -> Code:
            in_use.add(folder)
            return self._code_in(folder)

        shown_at = time.monotonic()
        with self._lock:
            self._rewritten = {}
            self._assigned = self._catalog.overview
            self._assign_at = shown_at + QUIET_SECONDS
        attempts = self._catalog.read_attempts()
        code = {}
        for name, each in self._catalog.read_code(attempts, read, self.first):
            code[name] = each
            if self.worker.stopping.is_set():
                return
            # Large checkouts take a while, so what is known is shown without waiting for the rest.
            if time.monotonic() - shown_at > SHOW_SECONDS:
                self._show({**self._catalog.overview.code, **code}, attempts)
                shown_at = time.monotonic()
        for folder in self._readings.keys() - in_use:
            del self._readings[folder]
        self._show(code, attempts)

    def _show(self, code: Codes, attempts: Mapping[str, Attempt]) -> None:
        with self._lock:
            # While the poll fails, a newer verdict than the one on the screen may go unseen.
            judged = _unjudged(code) if self._poll.failure else code
            newest = {**attempts, **self._rewritten}
            if self._catalog.overview is not self._catalog.set_code(judged, newest):
                self._poll.wake()


def _keys_with_agents_at_work(overview: Overview) -> list[str]:
    roster = overview.roster
    names = (each.quest for each in roster.sessions if each.quest and roster.is_at_work(each))
    return [row.key for row in map(overview.rows.named, names) if row]


def _folders(overview: Overview, keys: Iterable[str]) -> list[Path]:
    folders = {overview.code[key].folder for key in keys if key in overview.code}
    return [Path(folder) for folder in folders if folder]


def _after_rest(seconds: float) -> float:
    return time.monotonic() + min(seconds, LONGEST_REST)


def _unjudged(code: Codes) -> Codes:
    trouble = "freshness cannot be judged just now"
    return {key: each._replace(trouble=trouble, is_read=True) for key, each in code.items()}
