"""Bringing the remote's changes into the quests of a home."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from threading import Event
from typing import NamedTuple

from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import SYNC_AUTHOR, Board
from garnish_tui.board.conflicts import with_conflicts_noted
from garnish_tui.git.run import GitFailed
from garnish_tui.sync import id_collisions
from garnish_tui.sync.accidents import WAS_DELETED, Accident, LocalPast, without_ticks_taken_back
from garnish_tui.sync.git import Interrupted
from garnish_tui.sync.repository import Blobs, Repository
from garnish_tui.sync.serialize import (
    blob_of,
    packed_quests_in,
    unpack,
    with_own_output,
    without_output,
)
from garnish_tui.sync.state import SyncState, differing
from quests_store.errors import QuestError
from quests_store.folder import read
from quests_store.merge import Conflict, UnprovenGates, merge
from quests_store.model import Quest

OVERTAKEN = "it changed here during the sync"


@dataclass
class Outcome:
    """What a sync did, by key."""

    received: set[str] = field(default_factory=set)
    sent: set[str] = field(default_factory=set)
    conflicts: set[str] = field(default_factory=set)
    reopened: set[str] = field(default_factory=set)  # The conflicts that ended a turn-in.
    deleted_here: set[str] = field(default_factory=set)  # Of those received.
    deleted_there: set[str] = field(default_factory=set)  # Of those sent.
    repaired: dict[str, str] = field(default_factory=dict)  # With the kind of accident.
    renamed: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)  # With the reason.


class _Arrival(NamedTuple):
    path: Path
    before: Quest | None
    after: Quest | None
    conflicts: Sequence[Conflict] = ()
    accident: str = ""


class Receiver:
    """Merges without locks, and stores a result only if the quest has not changed since."""

    def __init__(
        self,
        board: Board,
        repository: Repository,
        state: SyncState,
        outcome: Outcome,
        cancel: Event,
    ) -> None:
        self._board, self._repository, self._state = board, repository, state
        self._outcome, self._cancel = outcome, cancel
        self._contents: dict[str, bytes] = {}
        self._versions_at: dict[tuple[str, str], list[str]] = {}

    def receive(self, remote: Blobs) -> None:
        board, state = self._board, self._state
        arrivals = list(self._plan(remote))
        for path, _, after, *_ in arrivals:
            revision = board.folder.history(path.stem).next_number()
            result = self._blob_of(after)
            state.merging[path.stem] = f"{remote.get(path.stem, '')} {result} {revision}"
        if arrivals:
            state.save(board.home)
        for arrival in arrivals:
            if self._cancel.is_set():
                raise Interrupted
            if self._store(key := arrival.path.stem, arrival):
                state.agree(key, remote.get(key), self._blob_of(arrival.after))
            del state.merging[key]

    def accident(self, key: str, ours: Quest | None) -> Accident | None:
        """What the quest here has lost since its recorded base, other than through Garnish."""
        past, merged = self._past(key, ours), self._state.merged.get(key, "")
        if base := self._base(key):
            return past.accident(base, merged)
        return past.return_after_deletion() if ours and not merged else None

    def _plan(self, remote: Blobs) -> Iterator[_Arrival]:
        folder, base = self._board.folder, self._state.base
        local = packed_quests_in(self._board.home, self._state.algorithm)
        for key in differing(remote, base):
            if remote.get(key) == (local[key].blob if key in local else None):
                self._state.agree(key, remote.get(key))
        changed_there = differing(remote, base)
        changed_here = differing({key: each.blob for key, each in local.items()}, base)
        keys = (changed_there | changed_here) - {key for key in local if local[key].problem}
        self._load({side[key] for side in (remote, base) for key in keys if key in side})
        for key in sorted(keys):
            path = folder.path / (local[key].file if key in local else f"{key}.html")
            try:
                ours = read(path) if key in local else None
                is_shared = key in base or key not in remote
                accident = self.accident(key, ours) if key in changed_here and is_shared else None
                if accident or key in changed_there:
                    theirs = self._quest(remote[key]) if key in remote else None
                    if accident:
                        yield self._repair(path, ours, theirs, accident, self._base(key))
                    else:
                        yield self._arrival(path, ours, theirs)
            except (GitFailed, Interrupted):
                raise
            except QuestError as error:
                self._outcome.skipped[key] = f"on the remote: {error}"

    def _arrival(self, path: Path, ours: Quest | None, theirs: Quest | None) -> _Arrival:
        key = path.stem
        if ours is None or self._blob_of(ours) == self._state.base.get(key):
            return _Arrival(path, ours, theirs)
        start = self._base(key)
        if start is None:
            start = self._ancestor(key, ours)
            if start and (accident := self._past(key, ours).accident(start, "")):
                return self._repair(path, ours, theirs, accident, start)
        theirs = theirs or self._last_published(key) or ours
        if start is None and id_collisions.are_one_quest(ours, theirs):
            start = id_collisions.common_ground(ours, theirs)
        if start is None:
            self._outcome.renamed[key] = id_collisions.rename_local_quest(self._board, path)
            return _Arrival(path.with_suffix(".html"), None, theirs)
        return _Arrival(path, ours, *self._merge(start, ours, theirs))

    def _repair(
        self,
        path: Path,
        stored: Quest | None,
        theirs: Quest | None,
        accident: Accident,
        base: Quest | None,
    ) -> _Arrival:
        kind, start, ours = accident
        conflicts: list[Conflict] = []
        if start is None or ours is None or ours == start:
            repaired = theirs
        else:
            theirs = theirs or self._last_published(path.stem) or ours
            repaired, conflicts = self._merge(start, ours, theirs)
        if repaired and base and ours:
            repaired = without_ticks_taken_back(repaired, base, ours)
        return _Arrival(path, stored, repaired, conflicts, kind if repaired else WAS_DELETED)

    def _merge(self, start: Quest, ours: Quest, theirs: Quest) -> tuple[Quest, list[Conflict]]:
        merged, conflicts = merge(*map(without_output, (start, ours, theirs)))
        return with_conflicts_noted(merged, conflicts, SYNC_AUTHOR, self._board.clock()), conflicts

    def _base(self, key: str) -> Quest | None:
        if blob := self._state.base.get(key, ""):
            self._load({blob})
        return self._quest(blob) if blob in self._contents else None

    def _ancestor(self, key: str, ours: Quest) -> Quest | None:
        """The latest content that both sides have had, for a quest with no recorded base."""
        past = (each.quest for each in self._board.folder.history(key).newest_first())
        had = {self._blob_of(quest): quest for quest in (ours, *past)}
        return next((had[blob] for blob in self._versions(key) if blob in had), None)

    def _last_published(self, key: str) -> Quest | None:
        """An edit beats a delete, and takes in what the others wrote before they deleted."""
        return next(map(self._quest, self._versions(key)), None)

    def _past(self, key: str, ours: Quest | None) -> LocalPast:
        history = self._board.folder.history(key)
        return LocalPast(history, ours, self._blob_of, lambda: self._versions(key))

    def _versions(self, key: str) -> list[str]:
        if (at := (self._state.tip, key)) not in self._versions_at:
            self._versions_at[at] = self._repository.versions(*at)
        return self._versions_at[at]

    def _blob_of(self, quest: Quest | None) -> str:
        return blob_of(quest, self._state.algorithm)

    def _store(self, key: str, arrival: _Arrival) -> bool:
        """False if the quest has changed since, in which case the next round merges it."""
        path, before, after, conflicts, accident = arrival
        if before and after:
            after = with_own_output(after, before)

        def replace(stored: Quest | None) -> Quest | None:
            if stored != before:
                raise Refusal(OVERTAKEN)
            return after

        try:
            self._board.receive(path, replace)
        except QuestError as error:
            self._outcome.skipped[key] = str(error)
            return False
        outcome = self._outcome
        if before != after:
            outcome.received.add(key)
            outcome.deleted_here |= set() if after else {key}
            outcome.repaired |= {key: accident} if accident else {}
        outcome.conflicts |= {key} if conflicts else set()
        if any(isinstance(conflict, UnprovenGates) for conflict in conflicts):
            outcome.reopened.add(key)
        return True

    def _quest(self, blob: str) -> Quest:
        self._load({blob})
        if blob not in self._contents:
            raise GitFailed(f"the object {blob} is missing")
        return unpack(self._contents[blob])

    def _load(self, blobs: Set[str]) -> None:
        self._contents |= self._repository.read(blobs - self._contents.keys())


def settle_merges(board: Board, state: SyncState) -> None:
    """After an interrupted sync, mark as done each merge whose result reached the quest."""
    local = packed_quests_in(board.home, state.algorithm) if state.merging else {}
    for key, entry in state.merging.items():
        match entry.split(" "):
            case [remote, result, revision] if revision.isdecimal():
                now = local[key].blob if key in local else ""
                since = _contents_since(board, key, int(revision), state.algorithm)
                if result == now or result in since:
                    state.agree(key, remote, result)
    state.merging = {}


def _contents_since(board: Board, key: str, number: int, algorithm: str) -> Iterator[str]:
    revisions = board.folder.history(key).newest_first()
    for revision in takewhile(lambda revision: revision.number >= number, revisions):
        yield blob_of(None if revision.deleted else revision.quest, algorithm)
