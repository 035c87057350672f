"""What the list needs to know of a quest, small enough to hold for every quest."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.board.catalog.query import normalize
from garnish_tui.board.conflicts import is_open_conflict
from garnish_tui.board.proof_record import claim_of, plan_of
from garnish_tui.board.receipt import receipt_digest, receipt_of, turned_in_how
from garnish_tui.board.trust import fingerprint, plan_fingerprint, terms_of
from garnish_tui.gates.outline import GateOutline
from quests_store.codec import extract
from quests_store.files import bounded
from quests_store.folder import read
from quests_store.model import STATUSES, Quest
from quests_store.questions import gist, open_questions
from quests_store.rules import problems
from quests_store.triage import dependencies_of, labels_of, priority_of


class Row(NamedTuple):
    file: str
    key: str
    id: str
    title: str
    status: str  # Always a real status, so that every file is on some tab.
    project: str = ""
    packed_gates: str = "[]"  # Unpacked, they would outweigh all the rest.
    unticked: int = 0  # Auto gates included.
    open_comments: int = 0
    problem: str = ""
    broken: bool = False
    priority: str = ""
    labels: Sequence[str] = ()
    depends_on: Sequence[str] = ()
    changed: float = 0.0  # In seconds since the epoch.
    terms: int = 0  # The fingerprint of its gates.
    plan: int = 0  # The fingerprint of its title, objective and plan.
    claim: int = 0  # The digest of what a proof depends on.
    receipt: str = ""  # The digest of its receipt.
    turned_in: str = ""  # How: proven, checked or forced.
    conflicts: int = 0  # Open comments that hold the losing side of one.
    question: str = ""  # The start of the oldest one that waits for a person.

    @property
    def gates(self) -> list[GateOutline]:
        return [GateOutline(*gate) for gate in json.loads(self.packed_gates)]


# A quest that no one has given a priority goes before one that someone has called low.
_RANKS = {"high": 0, "medium": 1, "": 2, "low": 3}
ORDERS: dict[str, Callable[[Row], Any]] = {
    "id": lambda row: (not row.broken, not row.project, row.project, row.id),
    "priority": lambda row: (not row.broken, _RANKS[row.priority], row.id),
    "recent": lambda row: (not row.broken, -row.changed, row.id),
}


class Rows(dict[str, Row]):
    """Every row, by key. It is never changed, so what is derived from it can be kept."""

    def by_status(self, order: str) -> dict[str, list[Row]]:
        if order not in self._sorted:
            tabs: dict[str, list[Row]] = {status: [] for status in STATUSES}
            for row in sorted(self.values(), key=ORDERS[order]):
                tabs[row.status].append(row)
            self._sorted[order] = tabs
        return self._sorted[order]

    def named(self, name: str) -> Row | None:
        """By key or, failing that, by id."""
        return self.get(name) or self._renamed.get(name)

    @cached_property
    def titles(self) -> str:
        return normalize("\n".join(row.title for row in self.values()))

    @cached_property
    def title_words(self) -> list[str]:
        return [word for word in dict.fromkeys(re.findall(r"\w+", self.titles)) if word.isalpha()]

    @cached_property
    def meanings(self) -> dict[str, Sequence[str]]:
        """A cache of the title words that each mistyped search word may stand for."""
        return {}

    @cached_property
    def _renamed(self) -> dict[str, Row]:
        return {row.id: row for row in self.values() if row.id != row.key}

    @cached_property
    def _sorted(self) -> dict[str, dict[str, list[Row]]]:
        return {}


def preview_row(path: Path, key: str) -> Row | None:
    """A partial row for the list, at a third of the cost of a full one."""
    with suppress(*EXPECTED, ValueError, RecursionError):
        text = bounded(path).read_bytes().decode()
        match json.loads(text if text.startswith("{") else extract(text)):
            case {"id": str(name), "title": str(title), "status": status} as fields:
                if status in STATUSES and isinstance(project := fields.get("project", ""), str):
                    return Row(path.name, key, name, title, status, project)
    return None


def summarise(path: Path) -> tuple[Row, str]:
    """The row of a quest file, and its searchable text."""
    try:
        quest, changed = read(path), path.stat().st_mtime
    except EXPECTED as error:
        stem, reason = path.stem, explain(error)
        return Row(path.name, stem, stem, path.name, "active", problem=reason, broken=True), ""
    gates = [(g.name, g.type, g.check, g.before, g.checked) for g in quest.gates]
    row = Row(
        file=path.name,
        key=path.stem,
        id=quest.id or path.stem,
        title=quest.title or path.name,
        status=quest.status if quest.status in STATUSES else "wip",
        project=quest.project,
        packed_gates=json.dumps(gates, separators=(",", ":")),
        unticked=sum(not gate.checked for gate in quest.gates),
        open_comments=sum(comment.status == "open" for comment in quest.comments),
        problem="; ".join(problems(quest)),
        priority=priority_of(quest),
        labels=labels_of(quest),
        depends_on=dependencies_of(quest),
        changed=changed,
        terms=fingerprint(terms_of(quest.gates)),
        plan=plan_fingerprint(plan_of(quest)),
        claim=claim_of(quest),
        receipt=receipt_digest(receipt) if (receipt := receipt_of(quest)) else "",
        turned_in=turned_in_how(quest),
        conflicts=sum(map(is_open_conflict, quest.comments)),
        question=next(map(gist, open_questions(quest)), ""),
    )
    return row, _words(quest)


def _words(quest: Quest) -> str:
    words = [quest.id, quest.title, quest.summary, *labels_of(quest)]
    words += (f"{gate.name}\n{gate.check}" for gate in quest.gates)
    words += (link.title for link in quest.related)
    for block in quest.body:
        words += block.text, block.fallback, *block.items
        if block.content and block.format != "image":
            words.append(re.sub(r"<[^<>]*>", " ", block.content))
    words += (comment.body for comment in quest.comments)
    return normalize("\n".join(filter(None, words)))
