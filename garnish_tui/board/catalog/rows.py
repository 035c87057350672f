"""What the list needs to know of a quest, small enough to hold for every quest."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.board.approval import NO_DIGESTS, Digests, approval_of
from garnish_tui.board.cancelled import is_cancelled
from garnish_tui.board.catalog.query import normalize
from garnish_tui.board.conflicts import is_open_conflict
from garnish_tui.board.proof_record import claim_of
from garnish_tui.board.receipt import receipt_digest, receipt_of, turned_in_how
from garnish_tui.gates.outline import GateOutline
from quests_store.folder import read
from quests_store.model import STATUSES, Quest
from quests_store.questions import as_sent, count_unsent, gist, open_comments, open_questions
from quests_store.rules import problems
from quests_store.triage import dependencies_of, labels_of, priority_of
from quests_store.turn_in_words import Verdict


class Row(NamedTuple):
    file: str
    key: str
    id: str
    title: str
    status: str  # Always a real status, so that every file is on some tab.
    project: str = ""
    packed_gates: str = "[]"  # Unpacked, they would outweigh all the rest.
    open_comments: int = 0  # Without the unsent ones.
    problem: str = ""
    broken: bool = False
    priority: str = ""
    labels: Sequence[str] = ()
    depends_on: Sequence[str] = ()
    changed: float = 0.0  # In seconds since the epoch.
    terms: Digests = NO_DIGESTS  # Of what an approval covers.
    claim: int = 0  # The digest of what a proof depends on.
    receipt: str = ""  # The digest of its receipt.
    turned_in: Verdict = ""
    is_cancelled: bool = False
    conflicts: int = 0  # Open comments that hold the losing side of one.
    question: str = ""  # The start of the oldest one that waits for a person.
    unsent_comments: int = 0

    @property
    def gates(self) -> list[GateOutline]:
        return [GateOutline(*gate) for gate in json.loads(self.packed_gates)]


# What the index holds beside each row, for queries to sort and filter by.
COLUMNS = {
    "status": "TEXT",
    "broken": "INTEGER",
    "project": "TEXT",
    "id": "TEXT",
    "rank": "INTEGER",  # Of its priority.
    "changed": "REAL",
    "snapshot": "INTEGER",
    "title": "TEXT",
    "name": "TEXT",  # The title and the id.
    "facets": "TEXT",
    "words": "TEXT",
    "depends_on": "TEXT",  # A JSON list, or null for none.
}
# A quest that no one has given a priority goes before one that someone has called low.
BY_RANK = ("high", "medium", "", "low")
SEPARATOR = "\x1f"  # Before and after each facet.


def summarise(path: Path) -> tuple[Row, Sequence[Any]]:
    """The row of a quest file, and its ``COLUMNS``."""
    try:
        quest = read(path)
        changed = path.stat().st_mtime
    except EXPECTED as error:
        name, key = path.name, path.stem
        row = Row(name, key, key, name, "active", problem=explain(error), broken=True)
        return row, _columns(row, "")
    row = _row(path, quest, changed)
    return row, _columns(row, _words(quest, row.labels))


def _row(path: Path, quest: Quest, changed: float) -> Row:
    receipt = receipt_of(quest)
    return Row(
        file=path.name,
        key=path.stem,
        id=quest.id or path.stem,
        title=quest.title or path.name,
        status=quest.status if quest.status in STATUSES else "wip",
        project=quest.project,
        priority=priority_of(quest),
        labels=labels_of(quest),
        depends_on=dependencies_of(quest),
        changed=changed,
        packed_gates=json.dumps(
            [(g.name, g.type, g.check, g.before, g.checked) for g in quest.gates]
        ),
        open_comments=len(open_comments(as_sent(quest))),
        unsent_comments=count_unsent(quest.comments),
        problem="; ".join(problems(quest)),
        terms=approval_of(quest).digests,
        claim=claim_of(quest),
        receipt=receipt_digest(receipt) if receipt else "",
        turned_in=turned_in_how(quest),
        is_cancelled=is_cancelled(quest),
        conflicts=sum(map(is_open_conflict, quest.comments)),
        question=next(map(gist, open_questions(quest)), ""),
    )


def _columns(row: Row, words: str) -> Sequence[Any]:
    order = row.status, row.broken, row.project, row.id, BY_RANK.index(row.priority), row.changed
    title = normalize(row.title)
    blockers = json.dumps(row.depends_on) if row.depends_on else None
    return *order, None, title, f"{title} {normalize(row.id)}", _facets(row), words, blockers


def _facets(row: Row) -> str:
    """The filter terms that the row meets. ``is:valid`` and ``is:dependent`` cannot be typed."""
    facets = [f"project:{row.project}", f"priority:{row.priority}", f"status:{row.status}"]
    facets += (f"label:{label}" for label in row.labels)
    commented = row.open_comments or row.unsent_comments
    states = {"commented": commented, "valid": not row.problem, "dependent": row.depends_on}
    facets += (f"is:{state}" for state, holds in states.items() if holds)
    return normalize(SEPARATOR.join(["", *facets, ""]))


def _words(quest: Quest, labels: Sequence[str]) -> str:
    words = [quest.id, quest.title, quest.summary, *labels]
    words += (f"{gate.name}\n{gate.check}" for gate in quest.gates)
    words += (link.title for link in quest.related)
    for block in quest.body:
        words += block.text, block.fallback, *block.items
        if block.content and block.format != "image":
            words.append(re.sub(r"<[^<>]*>", " ", block.content))
    words += (comment.body for comment in quest.comments)
    return normalize("\n".join(filter(None, words)))
