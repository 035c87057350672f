"""Replacing a quest's content."""

import json
from datetime import datetime

from garnish_tui.board.board import Board
from quests_store import comments
from quests_store.folder import Change
from quests_store.merge import Conflict, merge
from quests_store.model import STATUSES, Quest
from quests_store.places import OBJECTIVE
from quests_store.rules import validate


def apply(board: Board, name: str, revised: Quest, *, base: Quest | None = None) -> Change:
    """Store new content under the stored status.

    ``base`` is the revision that the author started from. What others changed since is kept.
    """

    def revise(stored: Quest) -> Quest:
        start = base or stored
        ours = revised.replace(status=start.status) if start.status in STATUSES else revised
        validate(ours)
        merged, conflicts = merge(start, ours, stored)
        return with_conflicts_noted(merged, conflicts, board.author, board.clock())

    return board.change(name, revise)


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
        body = f"Conflict: two edits changed {conflict.field} at once. {other}"
        quest = comments.add(quest, OBJECTIVE, body, author, now)
    return quest
