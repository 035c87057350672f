"""What the list needs to know of a quest, small enough to hold for every quest."""

import json
from pathlib import Path
from typing import NamedTuple

from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.board.standing import GateOutline
from quests_store.folder import read
from quests_store.model import STATUSES, Quest
from quests_store.rules import problems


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

    @property
    def gates(self) -> list[GateOutline]:
        return [GateOutline(*gate) for gate in json.loads(self.packed_gates)]


def summarise(path: Path) -> tuple[Row, str]:
    """The row of a quest file, and its searchable text."""
    try:
        quest = read(path)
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
    )
    return row, _words(quest)


def _words(quest: Quest) -> str:
    return "\n".join((quest.id, quest.title, quest.summary))
