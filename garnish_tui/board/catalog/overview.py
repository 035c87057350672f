"""The read model: every quest in a home at one moment."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from garnish_tui.agents.roster import Roster
from garnish_tui.agents.skips import Skip
from garnish_tui.board.approval import Digests, drift_finding, drifted_parts
from garnish_tui.board.attempt import Attempt
from garnish_tui.board.catalog.row_queries import Rows
from garnish_tui.board.catalog.rows import Row
from garnish_tui.board.catalog.sidecars import NO_RUNS, PackedTrust, Runs, trust_at
from garnish_tui.board.catalog.summaries import Summaries
from garnish_tui.board.catalog.views import QuestView, assemble
from garnish_tui.board.dependencies import Dependency
from garnish_tui.board.judge import Standing, judge
from garnish_tui.board.stack import is_firm, may_stack
from garnish_tui.board.trust import trust_path
from garnish_tui.board.verdicts.freshness import Code
from garnish_tui.board.verdicts.gate_state import NOT_READ_YET, GateState
from garnish_tui.board.verdicts.projects import Entry, entry_for
from garnish_tui.board.verdicts.run_log import Run
from quests_store.folder import read

# By key for a quest with verdicts, a workspace or a session. The others share their project's.
Codes = Mapping[str | Entry, Code]

_LOADED_TOGETHER = 250
_NO_ATTEMPT = Attempt()


@dataclass(frozen=True, eq=False)
class Overview:
    """One thread can draw it while another makes the next. It reads rows as they are asked for."""

    folder: Path
    rows: Rows
    packed_runs: Runs  # By id.
    approvals: Summaries[PackedTrust]  # By key.
    code: Codes = field(default_factory=dict)  # Of unfinished quests.
    attempts: Mapping[str, Attempt] = field(default_factory=dict)  # By key.
    roster: Roster = field(default_factory=Roster)
    skips: Mapping[str, Skip] = field(default_factory=dict)  # By key.
    unread: int = 0
    from_memory: bool = False  # The cache has not been compared with the files yet.
    _judged: dict[str, tuple[Row, Standing]] = field(default_factory=dict, init=False)  # By key.

    def each(self, keys: Iterable[str]) -> Iterator[Row]:
        """The rows of those that exist, ready for any number of questions."""
        rest = iter(keys)
        while some := [*islice(rest, _LOADED_TOGETHER)]:
            rows = [*filter(None, self.rows.load(some).values())]
            self.packed_runs.load(row.id for row in rows)
            self.approvals.load(some)
            yield from rows

    def with_status(self, status: str, order: str = "id") -> Iterator[Row]:
        """The order "id" is by project, those without one last, and then by id."""
        return self.each(self.rows.listing(status, order).keys)

    def keys_with_sessions(self) -> set[str]:
        """Our sessions name a quest by its key, and Questmaster's by its id."""
        names = {session.quest for session in self.roster.sessions if session.quest}
        return names.union(self.rows.with_ids(names)) if names else names

    def touched_since(self, earlier: "Overview") -> set[str] | None:
        """The keys of the quests about which something may differ. None if any may."""
        keys = self.rows.changed_since(earlier.rows)
        ids = self.packed_runs.changed_since(earlier.packed_runs)
        approved = self.approvals.changed_since(earlier.approvals)
        if keys is None or ids is None or approved is None:
            return None
        keys.update(approved, self.rows.with_ids(ids) if ids else ())
        keys.update(_differing(earlier.code, self.code))
        keys.update(_differing(earlier.attempts, self.attempts))
        keys.update(_differing(earlier.skips, self.skips))
        if earlier.roster is not self.roster:
            keys.update(earlier.keys_with_sessions(), self.keys_with_sessions())
        return keys

    def runs(self, quest_id: str) -> dict[str, Run]:
        packed = self.packed_runs.get(quest_id, NO_RUNS).runs
        return {gate: Run.from_record(gate, run) for gate, run in json.loads(packed).items()}

    def standing(self, row: Row) -> Standing:
        """A quest's row, its need, its position and its dependants all ask, one after another."""
        known = self._judged.get(row.key)
        if known is None or known[0] != row:
            if len(self._judged) >= _LOADED_TOGETHER:
                self._judged.clear()
            known = self._judged[row.key] = row, self._judge(row)
        return known[1]

    def _judge(self, row: Row) -> Standing:
        code = self._code_for(row, row.status)
        drift = drift_finding(self._approved(row), row.terms)
        blockers = map(self._look_up, row.depends_on)
        attempt = self.attempt(row).depending_on(blocker.key for blocker in blockers)
        return judge(row.gates, row.claim, attempt, self.runs(row.id), code, drift)

    def gate_states(self, row: Row) -> list[GateState]:
        return self.standing(row).gates

    def dependencies(self, row: Row) -> list[Dependency]:
        return [self._dependency(row, name) for name in row.depends_on]

    def _look_up(self, name: str) -> Dependency:
        if (row := self.rows.named(name)) is None:
            return Dependency(name)
        is_unlanded = self.is_unlanded(row)
        return Dependency(name, row.key, row.title, row.status, is_unlanded, row.is_cancelled)

    def _dependency(self, dependant: Row, name: str) -> Dependency:
        if not (found := self._look_up(name)).key:
            return found
        row = self.rows[found.key]
        theirs, ours = self.attempt(row), self.attempt(dependant).workspace
        if not may_stack(found, theirs, ours, self._code_for(dependant, dependant.status)):
            return found
        below = map(self._look_up, row.depends_on)
        return found._replace(is_stacked=is_firm(found, theirs, self.standing(row), below))

    def attempt(self, row: Row) -> Attempt:
        return self.attempts.get(row.key, _NO_ATTEMPT)

    def is_receipt_verified(self, row: Row) -> bool:
        """Whether its receipt was made or rerun on this machine. Otherwise it is a claim."""
        approval = self.approvals.get(row.key)
        return bool(row.receipt and approval and approval.receipt == row.receipt)

    def regression(self, row: Row) -> str:
        """What failed when the quest was last rechecked, unless it was reopened since."""
        approval = self.approvals.get(row.key) if row.status == "done" else None
        return approval.regression if approval and approval.rechecked == row.receipt else ""

    def is_unlanded(self, row: Row) -> bool:
        return row.status == "done" and self.attempt(row).is_unlanded

    def is_blocked(self, row: Row) -> bool:
        waits = row.depends_on and row.status != "done"
        return bool(waits) and any(dependency.blocks for dependency in self.dependencies(row))

    def drifted_parts(self, row: Row) -> list[str]:
        return drifted_parts(self._approved(row), row.terms)

    def _approved(self, row: Row) -> Digests:
        approval = self.approvals.get(row.key) if row.status == "active" else None
        return approval.terms if approval else {}

    def view(self, row: Row) -> QuestView:
        """Reads the quest and its trust. The runs in it have no output."""
        path = self.folder / row.file
        quest = read(path)
        code = self._code_for(row, quest.status)
        trust = trust_at(trust_path(self.folder.parent, row.key))
        latest, waits = self.runs(quest.id), self.dependencies(row)
        return assemble(path, quest, latest, code, trust, self.roster, waits, self.attempt(row))

    @property
    def checked(self) -> Sequence[Sequence[str]]:
        """The key, id and project of each unfinished quest that has verdicts."""
        return self.rows.unfinished_among(self.packed_runs.folders)

    @cached_property
    def is_code_read(self) -> bool:
        """Whether every unfinished quest has been held against its code."""
        entries = (entry_for(*project) for project in self.rows.unfinished_projects)
        return all(entry in self.code for entry in entries) and all(
            key in self.code for key, *_ in self.checked
        )

    def _code_for(self, row: Row, status: str) -> Code | None:
        if status == "done":
            return None
        return self.code.get(row.key) or self.code.get(entry_for(row.project, row.id), NOT_READ_YET)


def _differing(old: Mapping[Any, object], new: Mapping[Any, object]) -> list[str]:
    names = () if old is new else old.keys() | new.keys()
    return [key for key in names if isinstance(key, str) and old.get(key) != new.get(key)]
