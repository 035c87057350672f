"""Conflicts between two edits of a quest, kept as comments for a person to settle."""

import json
from datetime import datetime

from quests_store import comments
from quests_store.merge import Conflict, UnprovenGates
from quests_store.model import Comment, Quest
from quests_store.places import OBJECTIVE

_CONFLICT = "Conflict: two edits changed"


def with_conflicts_noted(
    quest: Quest, conflicts: list[Conflict], author: str, now: datetime
) -> Quest:
    """Keep each value that lost a conflict in an open comment."""
    for conflict in conflicts:
        quest = comments.add(quest, OBJECTIVE, f"{_CONFLICT} {_describe(conflict)}", author, now)
    return quest


def _describe(conflict: Conflict) -> str:
    if isinstance(conflict, UnprovenGates):
        return (
            "this quest at once. It was done, and is active again because nobody proved "
            f"these gates as they are now: {', '.join(conflict.gates)}."
        )
    if conflict.dropped is None:
        return f"{conflict.field} at once. The other removed it."
    said = conflict.dropped
    text = said if isinstance(said, str) else json.dumps(said, ensure_ascii=False)
    return f"{conflict.field} at once. The other said:\n\n{text}"


def is_open_conflict(comment: Comment) -> bool:
    return comment.status == "open" and comment.body.startswith(_CONFLICT)
