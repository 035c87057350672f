"""The read model: every quest in a home at one moment."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from garnish_tui.base.errors import EXPECTED
from garnish_tui.board import runs
from garnish_tui.board.board import Board
from garnish_tui.board.index import Index
from garnish_tui.board.rows import Row, summarise
from garnish_tui.board.runs import Run
from garnish_tui.board.standing import Standing, standings
from garnish_tui.board.views import QuestView, assemble
from quests_store.folder import SUFFIXES, read
from quests_store.model import STATUSES

CACHE_VERSION = 1


@dataclass(frozen=True, eq=False)
class Overview:
    """Immutable, so one thread can draw it while another makes the next."""

    folder: Path
    rows: Mapping[str, Row] = field(default_factory=dict)  # By key.
    packed_runs: Mapping[str, tuple[str]] = field(default_factory=dict)  # By id.
    unread: int = 0

    @cached_property
    def by_status(self) -> dict[str, list[Row]]:
        """In board order: by project, those without one last, then by id."""
        tabs: dict[str, list[Row]] = {status: [] for status in STATUSES}
        for row in sorted(self.rows.values(), key=_board_order):
            tabs[row.status].append(row)
        return tabs

    def runs(self, quest_id: str) -> dict[str, Run]:
        (packed,) = self.packed_runs.get(quest_id, ("{}",))
        return {gate: Run.from_record(gate, run) for gate, run in json.loads(packed).items()}

    def standings(self, row: Row) -> list[Standing]:
        return standings(row.gates, self.runs(row.id))

    def view(self, row: Row) -> QuestView:
        """Reads the one file. The runs in it have no output."""
        path = self.folder / row.file
        quest = read(path)
        return assemble(path, quest, self.runs(quest.id))


class Catalog:
    """Makes overviews cheaply, by parsing only what changed. One thread at a time may use it."""

    def __init__(self, board: Board) -> None:
        self._board = board
        cache = board.home / "cache"
        self.quests = Index(
            board.folder.path, SUFFIXES, cache / f"quests-{CACHE_VERSION}.db", summarise, Row._make
        )
        self._sidecars = Index(
            board.home / "runtime",
            (".json",),
            cache / f"runs-{CACHE_VERSION}.db",
            _pack_runs,
            lambda cached: (str(cached[0]),),
        )
        self.overview = Overview(board.folder.path)

    def refresh(self, most: int | None = None, *, scan: bool = True) -> Overview:
        """The same object as before if nothing changed. ``most`` bounds the files parsed."""
        changed = self.overview.rows.keys() != self.quests.summaries.keys()
        for index in (self.quests, self._sidecars):
            changed |= scan and index.scan()
            changed |= bool(index.parse(most))
        if changed:
            self.overview = Overview(
                self._board.folder.path,
                dict(self.quests.summaries),
                dict(self._sidecars.summaries),
                max(len(self.quests.unparsed), len(self._sidecars.unparsed)),
            )
        return self.overview

    def close(self) -> None:
        self.quests.close()
        self._sidecars.close()


def _board_order(row: Row) -> tuple[bool, bool, str, str]:
    return not row.broken, not row.project, row.project, row.id


def _pack_runs(path: Path) -> tuple[tuple[str], str]:
    try:
        latest = {
            gate: run.to_record() | {"output": ""} for gate, run in runs.latest_in(path).items()
        }
    except EXPECTED:
        latest = {}
    return (json.dumps(latest, separators=(",", ":")),), ""
