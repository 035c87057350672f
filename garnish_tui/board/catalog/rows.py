"""What the list needs to know of a quest, small enough to hold for every quest."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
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
from quests_store.files import MAX_BYTES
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
}
# A quest that no one has given a priority goes before one that someone has called low.
BY_RANK = ("high", "medium", "", "low")
SEPARATOR = "\x1f"  # Before and after each facet.
_LONG_PARTS = ("gates", "body", "comments")
_Part = Iterable[Mapping[str, Any]]  # One of the long parts, with each element as a mapping.


def summarise(path: Path) -> tuple[Row, Sequence[Any]]:
    """The row of a quest file, and its ``COLUMNS``."""
    name, key = path.name, path.stem
    try:
        quest, changed = read(path), path.stat().st_mtime
    except EXPECTED as error:
        row = Row(name, key, key, name, "active", problem=explain(error), broken=True)
        return row, _columns(row, "")
    row = _validated(_listed(path, quest, changed), quest)
    parts = {part: map(vars, getattr(quest, part)) for part in _LONG_PARTS}
    return row, _columns(row, _words(quest, row.labels, **parts))


def skim(path: Path) -> tuple[Row, Sequence[Any]]:
    """Enough to list the quest and to find it, at a third of the cost.

    The long parts are not checked. A JSON file, or a page that trips this up, is read in full.
    """
    with suppress(*EXPECTED, ValueError, TypeError, AttributeError, RecursionError):
        if (status := path.stat()).st_size <= MAX_BYTES:
            written = json.loads(extract(path.read_bytes().decode()))
            parts = {part: written.pop(part, ()) for part in _LONG_PARTS}
            row = _listed(path, quest := Quest.from_dict(written), status.st_mtime)
            return row, _columns(row, _words(quest, row.labels, **parts))
    return summarise(path)


def _listed(path: Path, quest: Quest, changed: float) -> Row:
    name, key = path.name, path.stem
    return Row(
        file=name,
        key=key,
        id=quest.id or key,
        title=quest.title or name,
        status=quest.status if quest.status in STATUSES else "wip",
        project=quest.project,
        priority=priority_of(quest),
        labels=labels_of(quest),
        depends_on=dependencies_of(quest),
        changed=changed,
    )


def _validated(row: Row, quest: Quest) -> Row:
    return row._replace(
        packed_gates=json.dumps(
            [(g.name, g.type, g.check, g.before, g.checked) for g in quest.gates]
        ),
        unticked=sum(not gate.checked for gate in quest.gates),
        open_comments=sum(comment.status == "open" for comment in quest.comments),
        problem="; ".join(problems(quest)),
        terms=fingerprint(terms_of(quest.gates)),
        plan=plan_fingerprint(plan_of(quest)),
        claim=claim_of(quest),
        receipt=receipt_digest(receipt) if (receipt := receipt_of(quest)) else "",
        turned_in=turned_in_how(quest),
        conflicts=sum(map(is_open_conflict, quest.comments)),
        question=next(map(gist, open_questions(quest)), ""),
    )


def _columns(row: Row, words: str) -> Sequence[Any]:
    order = row.status, row.broken, row.project, row.id, BY_RANK.index(row.priority), row.changed
    title = normalize(row.title)
    return *order, None, title, f"{title} {normalize(row.id)}", _facets(row), words


def _facets(row: Row) -> str:
    """The filter terms that the row meets. ``is:valid`` and ``is:dependent`` cannot be typed."""
    facets = [f"project:{row.project}", f"priority:{row.priority}", f"status:{row.status}"]
    facets += (f"label:{label}" for label in row.labels)
    states = {"commented": row.open_comments, "valid": not row.problem, "dependent": row.depends_on}
    facets += (f"is:{state}" for state, holds in states.items() if holds)
    return normalize(SEPARATOR.join(["", *facets, ""]))


def _words(quest: Quest, labels: Sequence[str], gates: _Part, body: _Part, comments: _Part) -> str:
    words = [quest.id, quest.title, quest.summary, *labels]
    words += (f"{gate.get('name', '')}\n{gate.get('check', '')}" for gate in gates)
    words += (link.title for link in quest.related)
    for block in body:
        words += block.get("text", ""), block.get("fallback", ""), *block.get("items", ())
        if block.get("content") and block.get("format") != "image":
            words.append(re.sub(r"<[^<>]*>", " ", block["content"]))
    words += (comment.get("body", "") for comment in comments)
    return normalize("\n".join(filter(None, words)))
