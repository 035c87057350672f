"""Keeps the code and the workspaces in an open board's overview current, on a thread of its own."""

import time
from collections.abc import Mapping
from pathlib import Path
from threading import Lock

from garnish_tui.base.background import Worker
from garnish_tui.board.catalog.catalog import Catalog
from garnish_tui.board.catalog.overview import Codes, Overview
from garnish_tui.board.verdicts.watched_code import SHORTEST_REST, WatchedCode
from garnish_tui.board.workspaces import Workspace

SHOW_SECONDS = 0.5  # How often progress is shown during a long round.
QUIET_SECONDS = 8.0  # Between rounds, while nothing is seen to change.


class LiveCode:
    def __init__(self, home: Path, catalog: Catalog, lock: Lock, poll: Worker, first: str) -> None:
        """``lock`` guards the catalog. ``poll`` reads its quests, and is woken after a change."""
        self.first = first  # The key of the quest whose code is read first.
        self.worker = Worker("judging freshness", self._read_round)
        self._catalog, self._lock, self._poll = catalog, lock, poll
        self._watched = WatchedCode(home)
        self._rewritten: dict[str, Workspace] = {}  # Newer than this round's reading.
        self._last_seen: Overview | None = None  # As the last round found it.
        self._quiet_until = 0.0

    def nudge(self) -> None:
        self._quiet_until = 0.0
        self.worker.wake()

    def set_workspaces(self, rewritten: Mapping[str, Workspace]) -> None:
        """A round that is under way will not undo this. The caller holds the lock."""
        self._rewritten |= rewritten
        seen = self._catalog.overview
        self._catalog.set_code(seen.code, {**seen.workspaces, **rewritten})

    def mark_unjudged(self) -> None:
        """Show every verdict as stale until the next round. The caller holds the lock."""
        seen = self._catalog.overview
        self._catalog.set_code(_unjudged(seen.code), seen.workspaces)

    def close(self) -> None:
        """Call it once the worker has ended."""
        self._watched.close()

    def _read_round(self) -> float:
        started = shown_at = time.monotonic()
        is_unchanged = started < self._quiet_until and self._last_seen is self._catalog.overview
        if is_unchanged and not self.worker.failure and self._watched.is_quiet():
            return SHORTEST_REST
        with self._lock:
            self._rewritten, self._last_seen = {}, self._catalog.overview
            self._quiet_until = started + QUIET_SECONDS
        workspaces, code = self._catalog.read_workspaces(), {}
        for name, each in self._catalog.read_code(workspaces, self._watched.code_in, self.first):
            code[name] = each
            if self.worker.stopping.is_set():
                return 0
            # Large checkouts take a while, so what is known is shown without waiting for the rest.
            if time.monotonic() - shown_at > SHOW_SECONDS:
                self._show({**self._catalog.overview.code, **code}, workspaces)
                shown_at = time.monotonic()
        rest = self._watched.end_round(time.monotonic() - started)
        self._show(code, workspaces)
        return rest

    def _show(self, code: Codes, workspaces: Mapping[str, Workspace]) -> None:
        with self._lock:
            # While the poll fails, a newer verdict than the one on the screen may go unseen.
            judged = _unjudged(code) if self._poll.failure else code
            newest = {**workspaces, **self._rewritten}
            if self._catalog.overview is not self._catalog.set_code(judged, newest):
                self._poll.wake()


def _unjudged(code: Codes) -> Codes:
    trouble = "freshness cannot be judged just now"
    return {key: each._replace(trouble=trouble, is_read=True) for key, each in code.items()}
