"""Telling what a person removed through Garnish from what a file lost in some other way.

A quest's history is the evidence. A revision with an author was made through Garnish.
"""

from collections.abc import Callable, Collection
from typing import NamedTuple

from garnish_tui.board.board import SYNC_AUTHOR
from quests_store import comments
from quests_store.history import History, Revision
from quests_store.model import Quest

MISSING, WENT_BACK, LOST_COMMENTS, WAS_DELETED = "missing", "older", "comments", "deleted"

_RESTORE_NOTE = "restored revision"


class Accident(NamedTuple):
    """Merging ``ours`` with the remote from ``start`` brings back what was lost."""

    kind: str
    start: Quest | None = None
    ours: Quest | None = None  # None if the remote's quest is to be taken as it is.


def was_deleted_here(history: History) -> bool:
    latest = history.latest()
    return latest is not None and latest.deleted and latest.author != SYNC_AUTHOR


def without_ticks_taken_back(repaired: Quest, base: Quest, ours: Quest) -> Quest:
    """An old file and a tick that was taken back look alike, and only a person may tick."""
    ticked = {gate.name for gate in base.gates if gate.checked}
    taken_back = ticked & {gate.name for gate in ours.gates if not gate.checked}
    gates = [g.replace(checked=False) if g.name in taken_back else g for g in repaired.gates]
    return repaired.replace(gates=gates)


class LocalPast:
    """What happened to one quest in this home since it last agreed with the remote."""

    def __init__(
        self,
        history: History,
        present: Quest | None,
        blob_of: Callable[[Quest], str],
        published: Callable[[], Collection[str]],
    ) -> None:
        """``published`` gives every content that the quest has had on the remote."""
        self._history, self._present = history, present
        self._blob_of, self._published = blob_of, published

    def accident(self, base: Quest, merged: str) -> Accident | None:
        """``merged`` is the id of what a sync made of ``base`` here, if that differs from it."""
        agreed = {self._blob_of(base), merged}
        since, agreement = self._since(lambda each: self._blob_of(each.quest) in agreed)
        if self._present is None and was_deleted_here(self._history):
            is_outdated = not agreement and self._is_published(since[0].quest)
            return Accident(MISSING) if is_outdated else None
        if self._present is None and not (agreement and since and not since[0].deleted):
            return Accident(MISSING)
        ours = self._present or since[0].quest  # A missing file may have had unsent changes.
        older = self._gone_back_to(since, agreement)
        start = older or _without_lost_comments(base, ours, since)
        if self._present is None:
            return Accident(MISSING, start, ours)
        if older or start != base:
            return Accident(WENT_BACK if older else LOST_COMMENTS, start, ours)
        return None

    def return_after_deletion(self) -> Accident | None:
        """For a quest that the remote lacks: whether an old file has undone its deletion."""
        since, deletion = self._since(lambda each: each.deleted)
        if deletion and (older := self._gone_back_to(since, deletion)) and self._published():
            is_edited = older != self._present
            return Accident(WENT_BACK, older, self._present) if is_edited else Accident(WAS_DELETED)
        return None

    def _since(self, is_end: Callable[[Revision], bool]) -> tuple[list[Revision], Revision | None]:
        """The revisions after the newest that ``is_end``, newest first, and that one."""
        since = []
        latest = self._history.latest()
        if self._present and (not latest or latest.deleted or latest.quest != self._present):
            unrecorded = Revision(self._history.next_number(), "", "", "", "", self._present)
            if is_end(unrecorded):
                return [], unrecorded
            since.append(unrecorded)
        for revision in self._history.newest_first():
            # Deleting the agreed content is a change since, and not the agreement itself.
            if is_end(revision) and (since or self._present or not revision.deleted):
                return since, revision
            since.append(revision)
        return since, None

    def _gone_back_to(self, since: list[Revision], agreement: Revision | None) -> Quest | None:
        """The content from before the agreement that the present quest has grown from."""
        if not agreement:
            # The history lacks the agreement, so it may be as old as the file.
            for revision in since:
                if self._is_published(revision.quest):
                    return revision.quest
                if not revision.author:
                    break
            return None
        for revision in since:
            if revision.note.startswith(_RESTORE_NOTE):
                break  # A person chose the whole content.
            if not revision.author and self._is_older(revision.quest, agreement):
                return revision.quest
        return None

    def _is_older(self, quest: Quest, agreement: Revision) -> bool:
        past = (each for each in self._history.newest_first() if each.number <= agreement.number)
        return any(each.quest == quest for each in past) or self._is_published(quest)

    def _is_published(self, quest: Quest) -> bool:
        return self._blob_of(quest) in self._published()


def _without_lost_comments(base: Quest, ours: Quest, since: list[Revision]) -> Quest:
    """Take out the comments that another program dropped, so that a merge sees them as new."""
    lost = []
    for comment in comments.missing(base, ours):
        # The revision that dropped it is the oldest of the latest ones that all lack it.
        dropped_by = ""
        for revision in since:
            if comment not in comments.missing(base, revision.quest):
                break
            dropped_by = revision.author
            if revision.note.startswith(_RESTORE_NOTE):
                break
        if since and not dropped_by:
            lost.append(comment)
    return base.replace(comments=[each for each in base.comments if each not in lost])
