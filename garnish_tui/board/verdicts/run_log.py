"""The record of gate runs: Questmaster's sidecar, with our evidence added."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from pathlib import Path
from typing import Annotated, NamedTuple, get_args

from garnish_tui.base import paths
from garnish_tui.base.records import Record, decode, encode, field, read_record, updating
from garnish_tui.gates.verdict import Case, Status, Verdict, telling_line
from quests_store.rules import id_problem
from quests_store.timestamps import parse_time

KEPT_RUNS = 5
KEPT_TESTS = 100

_DIGEST = re.compile("[0-9a-f]{24}")
_EVIDENCE = {each.name: each.default for each in fields(Verdict)[2:]}
_STATUSES = get_args(Status)


class _Binding(NamedTuple):
    """The stored fields of a run that say which code it saw."""

    folder: str = ""
    tree: str = ""
    commit: str = ""
    subfolder: str = ""
    stale_reason: Annotated[str, "doubt"] = ""
    holds_on: str = ""


@dataclass(frozen=True)
class Run:
    """One verdict, and what it is bound to. Questmaster's runs have no ``check``."""

    gate: str
    check: str
    verdict: Verdict
    ran_at: str
    folder: str = ""
    tree: str = ""  # The digest of the files that it holds for. Empty if that is not known.
    commit: str = ""  # For people. A final + stands for uncommitted changes.
    subfolder: str = ""  # The folder's place in its checkout.
    stale_reason: str = ""  # Why the code may differ from ``tree``, if the run knew.
    holds_on: str = ""  # The branch on which a merged pull request counts as the code moves on.
    tests: Sequence[Case] | None = None  # Failures first. Only the first few are stored.
    stopped: bool = False  # A runner ended before it had run every test that it meant to.
    picked: bool = False  # It was asked for some test files only, and every runner kept to them.

    @property
    def is_whole(self) -> bool:
        """Its tests were reported, every file of them loaded, and no runner stopped early."""
        if self.tests is None or self.stopped:
            return False
        return all(case.outcome != "unloaded" for case in self.tests)

    @property
    def time(self) -> datetime | None:
        return parse_time(self.ran_at)

    @property
    def is_void(self) -> bool:
        """It holds for no code. A run outside git has no tree either, but no reason against it."""
        return not self.tree and bool(self.stale_reason)

    def to_record(self) -> Record:
        binding = encode(_Binding(*(getattr(self, name) for name in _Binding._fields)))
        evidence = vars(self.verdict).copy()
        status = evidence.pop("status")
        extent = {"stopped": self.stopped, "picked": self.picked}
        return {
            "gate": self.gate,
            "status": "error" if status == "pending" else status,  # All that Questmaster knows.
            "ran_at": self.ran_at,
            "verdict": status,
            "check": self.check,
            **({"tests": [*map(list, self.tests[:KEPT_TESTS])]} if self.tests else {}),
            **{key: value for key, value in (binding | evidence | extent).items() if value},
        }

    @classmethod
    def from_record(cls, gate: str, record: Record) -> "Run":
        status = field(record, "verdict", "") or record.get("status", "")
        evidence = {name: field(record, name, default) for name, default in _EVIDENCE.items()}
        verdict = Verdict(
            status if status in _STATUSES else "error",
            field(record, "summary", "") or telling_line(evidence["output"]),
            **evidence,
        )
        binding = decode(_Binding, record)
        if binding.tree and not _DIGEST.fullmatch(binding.tree):  # Stored runs may have a word.
            reason = binding.stale_reason or "it ran on unknown code"
            binding = binding._replace(tree="", stale_reason=reason)
        tests = [Case(*row) for row in field(record, "tests", []) if _is_case(row)]
        extent = {name: field(record, name, False) for name in ("stopped", "picked")}
        check = field(record, "check", "")
        ran_at = field(record, "ran_at", "")
        return cls(gate, check, verdict, ran_at, **binding._asdict(), tests=tests or None, **extent)


def _is_case(row: object) -> bool:
    return isinstance(row, list) and len(row) in (3, 4) and all(isinstance(x, str) for x in row)


def sidecar(home: Path, quest_id: str) -> Path:
    return paths.verdicts(home) / f"{quest_id}.json"


def latest_in(path: Path) -> dict[str, Run]:
    return {gate: Run.from_record(gate, run) for gate, run in _gates(read_record(path)).items()}


def latest(home: Path, quest_id: str) -> dict[str, Run]:
    return {} if id_problem(quest_id) else latest_in(sidecar(home, quest_id))


def recent(home: Path, quest_id: str, gate: str) -> list[Run]:
    """The last few runs of a gate, newest first."""
    newest = (
        None if id_problem(quest_id) else _gates(read_record(sidecar(home, quest_id))).get(gate)
    )
    return [Run.from_record(gate, run) for run in _with_earlier(newest)]


def record(home: Path, quest_id: str, *runs: Run) -> None:
    if not runs:
        return
    with updating(sidecar(home, quest_id)) as stored:
        gates = _gates(stored)
        for run in runs:
            earlier = _with_earlier(gates.get(run.gate))[: KEPT_RUNS - 1]
            gates[run.gate] = run.to_record() | {"earlier": earlier}
        stored.update(quest_id=quest_id, gates=gates)


def rebind(home: Path, quest_id: str, runs: Iterable[Run], digest: str) -> None:
    """Let these runs hold for other files, unless later runs have taken their place."""
    with updating(sidecar(home, quest_id)) as stored:
        gates = _gates(stored)
        for run in runs:
            newest = gates.get(run.gate, {})
            if newest.get("ran_at") == run.ran_at and newest.get("tree") == run.tree:
                newest["tree"] = digest
                newest.pop("doubt", None)


def _gates(stored: Record) -> dict[str, Record]:
    return {gate: run for gate, run in field(stored, "gates", {}).items() if isinstance(run, dict)}


def _with_earlier(newest: Record | None) -> list[Record]:
    if newest is None:
        return []
    earlier = [run for run in field(newest, "earlier", []) if isinstance(run, dict)]
    return [{key: value for key, value in newest.items() if key != "earlier"}, *earlier]
