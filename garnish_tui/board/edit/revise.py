"""Replacing a quest's content."""

import json
from collections.abc import Callable, Iterable
from datetime import datetime

from garnish_tui.board import trust
from garnish_tui.board.board import Board
from quests_store import comments
from quests_store.errors import QuestNotFound
from quests_store.folder import Change
from quests_store.merge import Conflict, merge
from quests_store.model import STATUSES, Comment, Quest
from quests_store.places import OBJECTIVE, comment_places
from quests_store.rules import validate

_CONFLICT = "Conflict: two edits changed"


def apply(board: Board, name: str, revised: Quest, *, base: Quest | None = None) -> Change:
    """Store new content under the stored status.

    ``base`` is the revision that the author started from. What others changed since is kept.
    """

    def revise(stored: Quest) -> Quest:
        start = base or stored
        ours = revised.replace(status=start.status) if start.status in STATUSES else revised
        validate(ours := _reanchored(start, ours))
        merged, conflicts = merge(start, ours, stored)
        return with_conflicts_noted(merged, conflicts, board.author, board.clock())

    return save(board, name, revise, written=_checks(revised) - _checks(base))


def save(
    board: Board, name: str, edit: Callable[[Quest], Quest], *, written: Iterable[str]
) -> Change:
    """Store an edit. Of the commands that it brings, only those that a person wrote are trusted."""

    def edit_existing(stored: Quest | None) -> Quest:
        if stored is None:
            raise QuestNotFound(f"{name} has just been deleted")
        return edit(stored)

    change = board.write(board.folder.find(name), edit_existing)
    if not board.caller:
        new = _checks(change.after) - _checks(change.before)
        trust.trust_commands(board.home, change.key, new & {check.strip() for check in written})
    return change


def _checks(quest: Quest | None) -> set[str]:
    return {gate.check.strip() for gate in quest.gates} if quest else set()


def _reanchored(start: Quest, revised: Quest) -> Quest:
    """An anchor that was left as it was, or that now dangles, means what it meant at the start."""
    kept = {(comment.id, str(comment.anchor)) for comment in start.comments}
    then = comment_places(start.replace(comments=revised.comments))
    origins = [
        (start, was) if was and (not now or (comment.id, str(comment.anchor)) in kept) else None
        for comment, was, now in zip(revised.comments, then, comment_places(revised), strict=True)
    ]
    return comments.reanchor(revised, origins)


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
