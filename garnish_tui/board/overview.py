"""The read model: every quest in a home at one moment."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from garnish_tui.base.errors import EXPECTED
from garnish_tui.board import runs
from garnish_tui.board.board import Board
from garnish_tui.board.freshness import Code, code_in
from garnish_tui.board.index import Index
from garnish_tui.board.roster import Roster, read_roster
from garnish_tui.board.rows import Row, summarise
from garnish_tui.board.runs import Run
from garnish_tui.board.standing import Standing, standings
from garnish_tui.board.trust import Trust, read_trust
from garnish_tui.board.views import QuestView, assemble
from quests_store.folder import SUFFIXES, read
from quests_store.model import STATUSES

CACHE_VERSION = 1


class PackedRuns(NamedTuple):
    runs: str  # JSON, without output.
    folders: Sequence[str]


_NO_RUNS = PackedRuns("{}", ())


@dataclass(frozen=True, eq=False)
class Overview:
    """Immutable, so one thread can draw it while another makes the next."""

    folder: Path
    rows: Mapping[str, Row] = field(default_factory=dict)  # By key.
    packed_runs: Mapping[str, PackedRuns] = field(default_factory=dict)  # By id.
    trust: Mapping[str, Trust] = field(default_factory=dict)  # By key.
    code: Mapping[str, Code] = field(default_factory=dict)  # By folder.
    roster: Roster = field(default_factory=Roster)
    unread: int = 0

    @cached_property
    def by_status(self) -> dict[str, list[Row]]:
        """In board order: by project, those without one last, then by id."""
        tabs: dict[str, list[Row]] = {status: [] for status in STATUSES}
        for row in sorted(self.rows.values(), key=_board_order):
            tabs[row.status].append(row)
        return tabs

    def runs(self, quest_id: str) -> dict[str, Run]:
        packed = self.packed_runs.get(quest_id, _NO_RUNS).runs
        return {gate: Run.from_record(gate, run) for gate, run in json.loads(packed).items()}

    def standings(self, row: Row) -> list[Standing]:
        return standings(row.gates, self.runs(row.id), self._code_for(row.status))

    def named(self, name: str) -> Row | None:
        """By key or, failing that, by id."""
        return self.rows.get(name) or self._renamed.get(name)

    @cached_property
    def _renamed(self) -> dict[str, Row]:
        return {row.id: row for row in self.rows.values() if row.id != row.key}

    def has_drifted(self, row: Row) -> bool:
        trust = self.trust.get(row.key)
        return row.status == "active" and trust is not None and bool(trust.drift(row.gates))

    def view(self, row: Row) -> QuestView:
        """Reads the one file. The runs in it have no output."""
        path = self.folder / row.file
        quest = read(path)
        code, trust = self._code_for(quest.status), self.trust.get(row.key, Trust())
        return assemble(path, quest, self.runs(quest.id), code, trust, self.roster)

    @cached_property
    def checked_folders(self) -> set[str]:
        """Where the verdicts of unfinished quests were reached."""
        unfinished = {row.id for row in self.rows.values() if row.status != "done"}
        packed = (runs for name, runs in self.packed_runs.items() if name in unfinished)
        return {folder for runs in packed for folder in runs.folders}

    def _code_for(self, status: str) -> Mapping[str, Code] | None:
        return None if status == "done" else self.code


class Catalog:
    """Makes overviews cheaply, by parsing only what changed. One thread at a time may use it."""

    def __init__(self, board: Board) -> None:
        self._board = board
        home = board.home
        self.quests = Index(
            board.folder.path, SUFFIXES, _cache(home, "quests"), summarise, Row._make
        )
        self._sidecars = Index(
            home / "runtime", (".json",), _cache(home, "runs"), _pack_runs, PackedRuns._make
        )
        self._trust = Index(home / "trust", (".json",), _cache(home, "trust"), _trust, Trust._make)
        self._indexes: list[Index[Any]] = [self.quests, self._sidecars, self._trust]
        self.overview = Overview(board.folder.path)

    def refresh(self, most: int | None = None, *, scan: bool = True) -> Overview:
        """The same object as before if nothing changed. ``most`` bounds the files parsed."""
        changed = self.overview.rows.keys() != self.quests.summaries.keys()
        for index in self._indexes:
            changed |= scan and index.scan()
            changed |= bool(index.parse(most))
        if changed:
            self.overview = replace(
                self.overview,
                rows=dict(self.quests.summaries),
                packed_runs=dict(self._sidecars.summaries),
                trust=dict(self._trust.summaries),
                unread=max(len(index.unparsed) for index in self._indexes),
            )
        return self.overview

    def refresh_roster(self) -> Overview:
        if (roster := read_roster(self._board.home)) != self.overview.roster:
            self.overview = replace(self.overview, roster=roster)
        return self.overview

    def read_code(self) -> dict[str, Code]:
        """Runs git, which may be slow, and touches nothing here: any thread may call it."""
        return {
            folder: code_in(self._board.home, folder) for folder in self.overview.checked_folders
        }

    def set_code(self, code: Mapping[str, Code]) -> Overview:
        if code != self.overview.code:
            self.overview = replace(self.overview, code=code)
        return self.overview

    def close(self) -> None:
        for index in self._indexes:
            index.close()


def _cache(home: Path, name: str) -> Path:
    return home / "cache" / f"{name}-{CACHE_VERSION}.db"


def _board_order(row: Row) -> tuple[bool, bool, str, str]:
    return not row.broken, not row.project, row.project, row.id


def _pack_runs(path: Path) -> tuple[PackedRuns, str]:
    try:
        latest = runs.latest_in(path)
    except EXPECTED:
        return _NO_RUNS, ""
    records = {gate: run.to_record() | {"output": ""} for gate, run in latest.items()}
    folders = sorted({run.folder for run in latest.values() if run.folder})
    return PackedRuns(json.dumps(records, separators=(",", ":")), folders), ""


def _trust(path: Path) -> tuple[Trust, str]:
    try:
        return read_trust(path), ""
    except EXPECTED:
        return Trust(), ""
