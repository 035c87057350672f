"""The record of gate runs: Questmaster's sidecar, with our evidence added."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from pathlib import Path
from typing import get_args

from garnish_tui.base import paths
from garnish_tui.base.records import Record, field, read_record, updating
from garnish_tui.gates.verdict import Case, Status, Verdict, telling_line
from quests_store.rules import id_problem
from quests_store.timestamps import parse_time

KEPT_RUNS = 5
KEPT_TESTS = 100

# These stand in place of a tree's digest.
MERGED = "merged"  # Older versions wrote it for a merged pull request, whatever the code.
UNREADABLE = "unreadable"  # It holds for none.
DISTURBED = "disturbed"  # Files changed during the run, so it holds for none.

# The stored key of each field that says which code a run saw.
_BINDING = {name: name for name in ("folder", "tree", "commit", "artefacts", "subfolder")}
_BINDING |= {"stale_reason": "doubt", "holds_on": "holds_on"}
_EVIDENCE = {each.name: each.default for each in fields(Verdict)[2:]}
_STATUSES = get_args(Status)


@dataclass(frozen=True)
class Run:
    """One verdict, and what it is bound to. Questmaster's runs have no ``check``."""

    gate: str
    check: str
    verdict: Verdict
    ran_at: str
    folder: str = ""
    tree: str = ""  # Empty outside git.
    commit: str = ""  # For people. A final + stands for uncommitted changes.
    artefacts: str = ""  # For people: the files that are taken for the gate's output.
    subfolder: str = ""  # The folder's place in its checkout. Older runs lack it.
    stale_reason: str = ""  # Why the code may differ from ``tree``, if the run knew.
    holds_on: str = ""  # The branch on which a merged pull request counts as the code moves on.
    wrote: tuple[str, ...] = ()
    tests: Sequence[Case] | None = None  # Failures first. Only the first few are stored.

    @property
    def time(self) -> datetime | None:
        return parse_time(self.ran_at)

    def to_record(self) -> Record:
        evidence = vars(self.verdict).copy()
        status = evidence.pop("status")
        return {
            "gate": self.gate,
            "status": "error" if status == "pending" else status,  # All that Questmaster knows.
            "ran_at": self.ran_at,
            "verdict": status,
            "check": self.check,
            **{key: value for name, key in _BINDING.items() if (value := getattr(self, name))},
            **({"tests": [*map(list, self.tests[:KEPT_TESTS])]} if self.tests else {}),
            **({"wrote": list(self.wrote)} if self.wrote else {}),
            **{key: value for key, value in evidence.items() if value},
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
        binding = {name: field(record, key, "") for name, key in _BINDING.items()}
        wrote = tuple(map(str, field(record, "wrote", [])))
        listed = field(record, "tests", [])
        tests = [Case(*t) for t in listed if isinstance(t, list) and [*map(type, t)] == [str] * 3]
        check, ran_at = field(record, "check", ""), field(record, "ran_at", "")
        return cls(gate, check, verdict, ran_at, **binding, wrote=wrote, tests=tests or None)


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


def _gates(stored: Record) -> dict[str, Record]:
    return {gate: run for gate, run in field(stored, "gates", {}).items() if isinstance(run, dict)}


def _with_earlier(newest: Record | None) -> list[Record]:
    if newest is None:
        return []
    earlier = [run for run in field(newest, "earlier", []) if isinstance(run, dict)]
    return [{key: value for key, value in newest.items() if key != "earlier"}, *earlier]
