"""Replacing a quest's content."""

from garnish_tui.board import trust
from garnish_tui.board.board import Board
from garnish_tui.board.conflicts import with_conflicts_noted
from quests_store import comments
from quests_store.folder import Change
from quests_store.grades import GRADES
from quests_store.history import History
from quests_store.merge import merge
from quests_store.model import STATUSES, Quest
from quests_store.places import comment_places
from quests_store.rules import validate
from quests_store.turn_in import without_turn_in


def apply(board: Board, name: str, revised: Quest, *, base: Quest | None = None) -> Change:
    """Store new content under the stored status.

    ``base`` is the revision that the author started from. What others changed since is kept.
    Without it, only a turn-in and comments that may be newer than ``revised`` are kept.
    """
    history = board.folder.history(board.key(name))

    def revise(stored: Quest) -> Quest:
        start = base or _as_exported(board.visible(stored), revised, history)
        ours = revised.replace(status=start.status) if start.status in STATUSES else revised
        if "grade" not in stored.extra and ours.extra.get("grade") in [*GRADES]:
            ours = ours.without("grade")  # `quest ls` adds it, and it is no part of the quest.
        validate(ours := _reanchored(start, ours))
        merged, conflicts = merge(start, ours, stored)
        return with_conflicts_noted(merged, conflicts, board.author, board.clock())

    return board.change(name, revise, written=trust.checks_of(revised) - trust.checks_of(base))


def _as_exported(stored: Quest, revised: Quest, history: History) -> Quest:
    """The stored quest without what the author of ``revised`` may never have seen."""
    if stored.status == "done" and revised.status != "done":
        stored = without_turn_in(stored, "active")
    if not (left_out := comments.missing(stored, revised)):
        return stored
    # The export can be any revision that has all the comments that the author kept.
    unseen = []
    for revision in history.newest_first():
        later = comments.missing(stored, revision.quest)
        if all(comment in left_out for comment in later):
            unseen += later
    return stored.replace(comments=[each for each in stored.comments if each not in unseen])


def _reanchored(start: Quest, revised: Quest) -> Quest:
    """Keep each comment on its element, unless the author gave it another valid anchor."""
    kept = {(comment.id, str(comment.anchor)) for comment in start.comments}
    then = comment_places(start.replace(comments=revised.comments))
    origins = [
        (start, was) if was and (not now or (comment.id, str(comment.anchor)) in kept) else None
        for comment, was, now in zip(revised.comments, then, comment_places(revised), strict=True)
    ]
    return comments.reanchor(revised, origins)
