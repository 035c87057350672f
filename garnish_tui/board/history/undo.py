"""Taking back one's own changes, and only those."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from garnish_tui.base.errors import Refusal
from garnish_tui.board import trust
from garnish_tui.board.board import Board
from quests_store.errors import QuestError
from quests_store.folder import Change
from quests_store.merge import merge
from quests_store.model import Quest

KEPT_STEPS = 100


@dataclass(frozen=True)
class Step:
    label: str
    changes: tuple[Change, ...]
    # For a step that changed a quest's code and not the quest: what reverses it, and the opposite.
    on_code: tuple[Callable[[], object], Callable[[], object]] | None = None


class UndoStack:
    """The changes made since the board was opened."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._done: deque[Step] = deque(maxlen=KEPT_STEPS)
        self._undone: deque[Step] = deque()

    def record(self, label: str, changes: Iterable[Change]) -> None:
        if real := tuple(change for change in changes if change.before != change.after):
            self._done.append(Step(label, real))
            self._undone.clear()

    def record_on_code(
        self, label: str, key: str, undo: Callable[[], object], redo: Callable[[], object]
    ) -> None:
        quest = self._board.load(key)
        unchanged = Change(self._board.folder.find(key), quest, quest)
        self._done.append(Step(label, (unchanged,), (undo, redo)))
        self._undone.clear()

    def upcoming(self, *, redo: bool) -> Step | None:
        """The step that would be reversed next."""
        steps = self._undone if redo else self._done
        return steps[-1] if steps else None

    def undo(self) -> Step:
        return self._reverse(self._done, self._undone, "undo")

    def redo(self) -> Step:
        return self._reverse(self._undone, self._done, "redo")

    def _reverse(self, source: deque[Step], destination: deque[Step], verb: str) -> Step:
        if not source:
            raise Refusal(f"there is nothing to {verb}")
        if on_code := source[-1].on_code:
            step = source.pop()
            reverse, opposite = on_code
            reverse()
            destination.append(replace(step, on_code=(opposite, reverse)))
            return step
        step, reversals, refusals = source[-1], [], []
        for change in reversed(step.changes):
            try:
                reversals.append(self._revert(change, verb))
            except QuestError as error:
                refusals.append(f"{change.quest.id}: {error}")
        # A step that cannot be reversed goes too, or it would block all before it.
        source.pop()
        if reversals:
            destination.append(Step(step.label, tuple(reversals)))
        if refusals:
            raise Refusal(f"cannot {verb} “{step.label}” on {'; '.join(refusals)}")
        return destination[-1]

    def _revert(self, change: Change, note: str) -> Change:
        def revert(stored: Quest | None) -> Quest | None:
            if stored in (change.after, change.before):
                return change.before
            if stored is None or change.before is None or change.after is None:
                raise Refusal("someone has changed it since")
            reverted, conflicts = merge(change.after, stored, change.before)
            if conflicts:
                raise Refusal(f"someone has changed {conflicts[0].field} since")
            return reverted

        done = self._board.write(change.path, revert, note=note)
        if done.before and done.after:
            trust.reverse_amendment(self._board.home, done.key, done.before, done.after)
        return done
