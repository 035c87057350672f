"""Conflicts between two edits of a quest, kept as comments for a person to settle."""

import json
from datetime import datetime

from quests_store import comments
from quests_store.merge import Conflict
from quests_store.model import Comment, Quest
from quests_store.places import OBJECTIVE

_CONFLICT = "Conflict: two edits changed"


def with_conflicts_noted(
    quest: Quest, conflicts: list[Conflict], author: str, now: datetime
) -> Quest:
    """Keep each value that lost a conflict in an open comment."""
    for conflict in conflicts:
        if conflict.dropped is None:
            other = "The other removed it."
        elif isinstance(conflict.dropped, str):
            other = f"The other said:\n\n{conflict.dropped}"
        else:
            other = f"The other said:\n\n{json.dumps(conflict.dropped, ensure_ascii=False)}"
        body = f"{_CONFLICT} {conflict.field} at once. {other}"
        quest = comments.add(quest, OBJECTIVE, body, author, now)
    return quest


def is_open_conflict(comment: Comment) -> bool:
    return comment.status == "open" and comment.body.startswith(_CONFLICT)
