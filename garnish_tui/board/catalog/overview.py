"""The read model: every quest in a home at one moment."""

import json
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from garnish_tui.agents.roster import Roster, read_roster
from garnish_tui.base import paths
from garnish_tui.base.errors import EXPECTED
from garnish_tui.board.board import Board
from garnish_tui.board.catalog.index import Index
from garnish_tui.board.catalog.rows import Row, Rows, preview_row, summarise
from garnish_tui.board.catalog.views import QuestView, assemble
from garnish_tui.board.dependencies import Dependency
from garnish_tui.board.proof_record import ProofState
from garnish_tui.board.trust import Trust, fingerprint, plan_fingerprint, read_trust, trust_path
from garnish_tui.board.verdicts import run_log
from garnish_tui.board.verdicts.freshness import Code, code_in, describe_folder
from garnish_tui.board.verdicts.gate_state import NOT_READ_YET, GateState, gate_states, proof_state
from garnish_tui.board.verdicts.judged_folder import FolderFinder, folders_of
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.board.verdicts.watched_code import WatchedCode
from garnish_tui.board.workspaces import Workspace, current_workspace, keys_with_workspace
from quests_store.folder import SUFFIXES, read

CACHE_VERSION = 9


class PackedRuns(NamedTuple):
    runs: str  # JSON, without output.
    folders: Sequence[str]  # Newest first.


class Approval(NamedTuple):
    terms: int | None  # The fingerprint of the gates that a person approved.
    receipt: str = ""  # The digest of the receipt that was made or verified here.
    plan: int | None = None  # The fingerprint of the approved plan, if an agent changed it.
    regression: str = ""  # What failed in the last recheck.
    rechecked: str = ""  # The digest of the receipt that the quest had then.


_NO_RUNS = PackedRuns("{}", ())
_NO_WORKSPACE = Workspace()


@dataclass(frozen=True, eq=False)
class Overview:
    """Immutable, so one thread can draw it while another makes the next."""

    folder: Path
    rows: Rows = field(default_factory=Rows)
    packed_runs: Mapping[str, PackedRuns] = field(default_factory=dict)  # By id.
    approvals: Mapping[str, Approval] = field(default_factory=dict)  # By key.
    code: Mapping[str, Code] = field(default_factory=dict)  # By key, of unfinished quests.
    workspaces: Mapping[str, Workspace] = field(default_factory=dict)  # By key.
    roster: Roster = field(default_factory=Roster)
    hits: Mapping[str, Set[str]] = field(default_factory=dict)  # Keys, by each word sought.
    unread: int = 0
    from_memory: bool = False  # The cache has not been compared with the files yet.

    @property
    def by_status(self) -> dict[str, list[Row]]:
        """By project, those without one last, then by id."""
        return self.rows.by_status("id")

    def runs(self, quest_id: str) -> dict[str, Run]:
        packed = self.packed_runs.get(quest_id, _NO_RUNS).runs
        return {gate: Run.from_record(gate, run) for gate, run in json.loads(packed).items()}

    def gate_states(self, row: Row) -> list[GateState]:
        return gate_states(row.gates, self.runs(row.id), self._code_for(row.key, row.status))

    def dependencies(self, row: Row) -> list[Dependency]:
        found = ((name, self.rows.named(name)) for name in row.depends_on)
        return [
            Dependency(name, row.key, row.title, row.status, self.is_unlanded(row))
            if row
            else Dependency(name)
            for name, row in found
        ]

    def workspace(self, row: Row) -> Workspace:
        return self.workspaces.get(row.key, _NO_WORKSPACE)

    def proof_state(self, row: Row) -> ProofState:
        return proof_state(
            self.workspace(row).proof, self._code_for(row.key, row.status), row.claim
        )

    def failed_in_proof(self, row: Row) -> list[str]:
        """The gates that failed in a proof of the code as it is, whatever they do in place."""
        gates = self.workspace(row).proof.gates if self.proof_state(row) == "failed" else ()
        return [gate.name for gate in gates if gate.status in ("fail", "error")]

    def is_receipt_verified(self, row: Row) -> bool:
        """Whether its receipt was made or rerun on this machine. Otherwise it is a claim."""
        approval = self.approvals.get(row.key)
        return bool(row.receipt and approval and approval.receipt == row.receipt)

    def regression(self, row: Row) -> str:
        """What failed when the quest was last rechecked, unless it was reopened since."""
        approval = self.approvals.get(row.key) if row.status == "done" else None
        return approval.regression if approval and approval.rechecked == row.receipt else ""

    def is_unlanded(self, row: Row) -> bool:
        return row.status == "done" and self.workspace(row).is_unlanded

    def is_blocked(self, row: Row) -> bool:
        waits = row.depends_on and row.status != "done"
        return bool(waits) and any(dependency.blocks for dependency in self.dependencies(row))

    def is_ready(self, row: Row) -> bool:
        return row.status == "active" and not row.problem and not self.is_blocked(row)

    def has_drifted(self, row: Row) -> bool:
        approval = self.approvals.get(row.key)
        return row.status == "active" and bool(approval and approval.terms not in (None, row.terms))

    def has_plan_drifted(self, row: Row) -> bool:
        approval = self.approvals.get(row.key)
        return row.status == "active" and bool(approval and approval.plan not in (None, row.plan))

    def view(self, row: Row) -> QuestView:
        """Reads the quest and its trust. The runs in it have no output."""
        path = self.folder / row.file
        quest = read(path)
        code = self._code_for(row.key, quest.status)
        trust = _trust(trust_path(self.folder.parent, row.key))
        latest, waits = self.runs(quest.id), self.dependencies(row)
        return assemble(path, quest, latest, code, trust, self.roster, waits, self.workspace(row))

    @cached_property
    def is_code_read(self) -> bool:
        """Whether every unfinished quest has been held against its code."""
        return all(row.key in self.code for row in self.rows.values() if row.status != "done")

    def _code_for(self, key: str, status: str) -> Code | None:
        return None if status == "done" else self.code.get(key, NOT_READ_YET)


class Catalog:
    """Makes overviews cheaply, by parsing only what changed. One thread at a time may use it."""

    def __init__(self, board: Board) -> None:
        self._board = board
        home = board.home
        self.quests = Index(
            board.folder.path, SUFFIXES, _cache(home, "quests"), summarise, Row._make
        )
        self._sidecars = Index(
            paths.verdicts(home), (".json",), _cache(home, "runs"), _pack_runs, PackedRuns._make
        )
        self._trust = Index(
            paths.trust(home), (".json",), _cache(home, "trust"), _approval, Approval._make
        )
        self._indexes: list[Index[Any]] = [self.quests, self._sidecars, self._trust]
        self.overview = Overview(board.folder.path, from_memory=True)

    def refresh(self, most: int | None = None, only: Set[str] | None = None) -> Overview:
        """The same object as before if nothing changed.

        It parses at ``most`` so many files, and looks for changes ``only`` under these names.
        """
        old = self.overview
        quests, sidecars, trust = (
            (only != set() and index.scan(only)) | bool(index.parse(most))
            for index in self._indexes
        )
        first = len(old.rows) != len(self.quests.summaries)
        if quests or first:
            hits = {word: self.quests.containing(word) for word in old.hits}
            self.overview = replace(old, rows=Rows(self.quests.summaries), hits=hits)
        from_memory = old.from_memory and only is not None
        if quests or sidecars or trust or first or from_memory != old.from_memory:
            self.overview = replace(
                self.overview,
                packed_runs=dict(self._sidecars.summaries),
                approvals=dict(self._trust.summaries),
                unread=max(len(index.unparsed) for index in self._indexes),
                from_memory=from_memory,
            )
        return self.overview

    def preview(self, most: int) -> bool:
        """List quests that have not been read yet. False once there are no more."""
        if self.quests.preview(preview_row, most):
            self.overview = replace(self.overview, rows=Rows(self.quests.summaries))
            return True
        return False

    def index_words(self, words: Set[str]) -> Overview:
        """From now on, overviews know which quests hold these words."""
        if (known := self.overview.hits).keys() != words:
            hits = {w: known[w] if w in known else self.quests.containing(w) for w in words}
            self.overview = replace(self.overview, hits=hits)
        return self.overview

    def refresh_roster(self) -> Overview:
        if (roster := read_roster(self._board.home)) != self.overview.roster:
            self.overview = replace(self.overview, roster=roster)
        return self.overview

    def read_workspaces(self) -> dict[str, Workspace]:
        """Like ``read_code``, it may run git and any thread may call it."""
        found = {}
        for key in keys_with_workspace(self._board.home):
            with suppress(*EXPECTED):
                found[key] = current_workspace(self._board.home, key)
        return found

    def read_code(
        self, workspaces: Mapping[str, Workspace], watched: WatchedCode | None = None
    ) -> dict[str, Code]:
        """Runs git, which may be slow. It changes nothing here, so any thread may call it."""
        overview, home = self.overview, self._board.home
        finder, found = FolderFinder(self._board, overview.roster), {}
        read = cache(watched.code_in if watched else lambda folder: code_in(home, folder))
        describe = cache(describe_folder)
        for row in overview.rows.values():
            if row.status != "done":
                checked_in = overview.packed_runs.get(row.id, _NO_RUNS).folders
                folder = finder.find(row.key, row.id, row.project, checked_in)
                workspace = workspaces.get(row.key, _NO_WORKSPACE)
                # The content is only read where there is a verdict or a change to look at.
                is_needed = checked_in or workspace.base or not folder
                found[row.key] = (
                    read(folder).with_ticks(workspace) if is_needed else describe(folder)
                )
        return found

    def set_code(self, code: Mapping[str, Code], workspaces: Mapping[str, Workspace]) -> Overview:
        if (code, workspaces) != (self.overview.code, self.overview.workspaces):
            self.overview = replace(self.overview, code=code, workspaces=workspaces)
        return self.overview

    def close(self) -> None:
        for index in self._indexes:
            index.close()


def _cache(home: Path, name: str) -> Path:
    return paths.cache(home, f"{name}-{CACHE_VERSION}.db")


def _pack_runs(path: Path) -> tuple[PackedRuns, str]:
    try:
        latest = run_log.latest_in(path)
    except EXPECTED:
        return _NO_RUNS, ""
    records = {
        gate: run.to_record() | {"output": "", "wrote": [], "tests": []}
        for gate, run in latest.items()
    }
    folders = folders_of(latest)
    return PackedRuns(json.dumps(records, separators=(",", ":")), folders), ""


def _approval(path: Path) -> tuple[Approval, str]:
    trust = _trust(path)
    terms = None if trust.approved is None else fingerprint(trust.approved)
    plan = None if trust.approved_plan is None else plan_fingerprint(trust.approved_plan)
    regression = trust.recheck.headline if trust.recheck.failing else ""
    return Approval(terms, trust.receipt, plan, regression, trust.recheck.receipt), ""


def _trust(path: Path) -> Trust:
    try:
        return read_trust(path)
    except EXPECTED:
        return Trust()
