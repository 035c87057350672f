"""Bringing the remote's changes into the quests of a home."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from threading import Event
from typing import NamedTuple

from garnish_tui.base.errors import Refusal
from garnish_tui.base.git import GitFailed
from garnish_tui.board.board import SYNC_AUTHOR, Board
from garnish_tui.board.conflicts import with_conflicts_noted
from garnish_tui.sync import id_collisions
from garnish_tui.sync.git import Interrupted
from garnish_tui.sync.rename import rename_local_quest
from garnish_tui.sync.repository import Blobs, Repository
from garnish_tui.sync.serialize import blob_of, packed_quests_in, unpack
from garnish_tui.sync.state import SyncState, differing
from quests_store.errors import QuestError
from quests_store.folder import read
from quests_store.merge import merge
from quests_store.model import Quest

OVERTAKEN = "it changed here during the sync"


@dataclass
class Outcome:
    """What a sync did, by key."""

    received: set[str] = field(default_factory=set)
    sent: set[str] = field(default_factory=set)
    conflicts: set[str] = field(default_factory=set)
    renamed: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)  # With the reason.


class _Arrival(NamedTuple):
    path: Path
    before: Quest | None
    after: Quest | None
    has_conflicts: bool = False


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

    def receive(self, remote: Blobs) -> None:
        board, state = self._board, self._state
        arrivals = list(self._plan(remote))
        for path, _, after, _ in arrivals:
            revision = board.folder.history(path.stem).next_number()
            state.merging[path.stem] = f"{remote.get(path.stem, '')} {blob_of(after)} {revision}"
        if arrivals:
            state.save(board.home)
        for arrival in arrivals:
            if self._cancel.is_set():
                raise Interrupted
            if self._store(key := arrival.path.stem, arrival):
                state.agree(key, remote.get(key))
            del state.merging[key]

    def _plan(self, remote: Blobs) -> Iterator[_Arrival]:
        folder, base, local = (
            self._board.folder,
            self._state.base,
            packed_quests_in(self._board.home),
        )
        for key in differing(remote, base):
            if remote.get(key) == (local[key].blob if key in local else None):
                self._state.agree(key, remote.get(key))
        keys = differing(remote, base) - {key for key in local if local[key].problem}
        self._load({side[key] for side in (remote, base) for key in keys if key in side})
        for key in sorted(keys):
            path = folder.path / (local[key].file if key in local else f"{key}.html")
            try:
                theirs = self._quest(remote[key]) if key in remote else None
                yield self._arrival(path, read(path) if key in local else None, theirs)
            except (GitFailed, Interrupted):
                raise
            except QuestError as error:
                self._outcome.skipped[key] = f"on the remote: {error}"

    def _arrival(self, path: Path, ours: Quest | None, theirs: Quest | None) -> _Arrival:
        key, base = path.stem, self._state.base.get(path.stem, "")
        if ours is None or blob_of(ours) == base:
            return _Arrival(path, ours, theirs)
        if theirs is None:
            # An edit beats a delete, and takes in what the others wrote before they deleted.
            last = self._repository.versions(self._state.tip, key)[:1]
            theirs = self._quest(last[0]) if last else ours
        start = self._quest(base) if base in self._contents else self._ancestor(key, ours)
        if start is None and id_collisions.are_one_quest(ours, theirs):
            start = id_collisions.common_ground(ours, theirs)
        if start is None:
            self._outcome.renamed[key] = rename_local_quest(self._board, path)
            return _Arrival(path.with_suffix(".html"), None, theirs)
        merged, conflicts = merge(start, ours, theirs)
        noted = with_conflicts_noted(merged, conflicts, SYNC_AUTHOR, self._board.clock())
        return _Arrival(path, ours, noted, bool(conflicts))

    def _ancestor(self, key: str, ours: Quest) -> Quest | None:
        """The latest content that both sides have had, for a quest with no recorded base."""
        revisions = self._board.folder.history(key).newest_first()
        had = {blob_of(quest): quest for quest in (ours, *(each.quest for each in revisions))}
        versions = self._repository.versions(self._state.tip, key)
        return next((had[blob] for blob in versions if blob in had), None)

    def _store(self, key: str, arrival: _Arrival) -> bool:
        """False if the quest has changed since, in which case the next round merges it."""
        path, before, after, has_conflicts = arrival

        def replace(stored: Quest | None) -> Quest | None:
            if stored != before:
                raise Refusal(OVERTAKEN)
            return after

        try:
            self._board.receive(path, replace)
        except QuestError as error:
            self._outcome.skipped[key] = str(error)
            return False
        self._outcome.received |= {key} if before != after else set()
        self._outcome.conflicts |= {key} if has_conflicts else set()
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
    local = packed_quests_in(board.home) if state.merging else {}
    for key, entry in state.merging.items():
        match entry.split(" "):
            case [remote, result, revision] if revision.isdecimal():
                now = local[key].blob if key in local else ""
                if result == now or result in _contents_since(board, key, int(revision)):
                    state.agree(key, remote)
    state.merging = {}


def _contents_since(board: Board, key: str, number: int) -> Iterator[str]:
    revisions = board.folder.history(key).newest_first()
    for revision in takewhile(lambda revision: revision.number >= number, revisions):
        yield blob_of(None if revision.deleted else revision.quest)
