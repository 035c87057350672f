"""The review's keys that comment on the code under the cursor, and mark files as read."""

from collections.abc import Awaitable, Callable
from typing import Protocol

from garnish_tui.base.errors import Refusal
from garnish_tui.layout.review.page import CommentStop
from garnish_tui.review.code_comments import Located
from garnish_tui.review.live import Review
from garnish_tui.tui.dialogs.dialog import Dialog
from garnish_tui.tui.dialogs.review.diff_pane import Selection
from garnish_tui.tui.dialogs.review.moves import Moves
from garnish_tui.tui.dialogs.review.pages import Request
from garnish_tui.tui.dialogs.review.panes import ReviewPanes


class Reviewer(Protocol):
    """What the screen's keys do to the quest. Each returns what to tell the user."""

    def start(self, work: Awaitable[None]) -> None: ...
    async def ask(self, dialog: Dialog[None]) -> None: ...
    async def add(self, review: Review, path: str, lines: Selection, *, on_top: bool) -> str: ...
    async def reply(self, located: Located, *, on_top: bool) -> str: ...
    async def edit(self, located: Located, *, on_top: bool) -> str: ...
    async def resolve(self, located: Located) -> str: ...
    async def delete(self, located: Located) -> str: ...
    async def mark(self, review: Review, path: str, *, is_read: bool) -> str: ...
    async def undo(self, *, redo: bool) -> str: ...
    def is_worked_on(self) -> bool: ...
    def why_not_send_back(self) -> str: ...


class CommentsAndMarks:
    def __init__(self, panes: ReviewPanes, moves: Moves, reviewer: Reviewer) -> None:
        self._panes, self._diff, self._moves, self._reviewer = panes, panes.diff, moves, reviewer

    def _perform(self, work: Awaitable[str], then: Callable[[], None] = lambda: None) -> None:
        async def run() -> None:
            if outcome := await work:
                self._panes.relist()
                self._panes.say(outcome, "good")
                then()

        self._reviewer.start(run())

    def _shown(self) -> Request:
        if self._diff.shown is None or self._diff.shown.entry.path != self._panes.files.key:
            raise Refusal("No file is shown yet.")
        return self._diff.shown

    def do_mark(self) -> None:
        review, entry, *_ = self._shown()
        is_read = entry.mark != "read"

        def go_on() -> None:
            unread = {
                each.path for each in self._panes.entries if each.file and each.mark != "read"
            }
            if is_read and not self._moves.jump_to_file(unread - {entry.path}, lambda page: [], 1):
                self._panes.say("Every file is read.", "good")

        self._perform(self._reviewer.mark(review, entry.path, is_read=is_read), go_on)

    def do_select(self) -> None:
        starts = self._diff.range_start is None and self._diff.stop
        self._diff.range_start = self._diff.cursor if starts else None
        self._panes.activate(self._diff)

    def do_comment(self) -> None:
        if isinstance(self._diff.key, CommentStop) and self._diff.range_start is None:
            self._perform(self._reviewer.reply(self._comment(), on_top=self._is_low))
            return
        request, lines = self._shown(), self._diff.selection()
        if self._panes.active is not self._diff or lines is None:
            raise Refusal("Move to a line of code first.")
        if lines.removed and self._panes.only_new:
            raise Refusal("That line is of an earlier review. Comment on one that is there now.")

        def deselect() -> None:
            self._diff.range_start = None
            self._panes.reshape(lambda page: self._diff.cursor)  # Which makes room for the comment.

        adding = self._reviewer.add(request.review, request.entry.path, lines, on_top=self._is_low)
        self._perform(adding, deselect)

    @property
    def _is_low(self) -> bool:
        """Whether a form at the bottom would cover the cursor."""
        stop = self._diff.stop
        return stop is not None and stop.end - self._diff.top > self._diff.size.height - 7

    def _comment(self) -> Located:
        key, page = self._diff.key, self._diff.page
        if not (self._panes.active is self._diff and page and isinstance(key, CommentStop)):
            raise Refusal("Move to a comment first. c goes to the next one.")
        return page.comments[key]

    def do_edit(self) -> None:
        self._perform(self._reviewer.edit(self._comment(), on_top=self._is_low))

    def do_resolve(self) -> None:
        self._perform(self._reviewer.resolve(self._comment()))

    def do_delete(self) -> None:
        self._perform(self._reviewer.delete(self._comment()))

    def do_undo(self) -> None:
        self._perform(self._reviewer.undo(redo=False))

    def do_redo(self) -> None:
        self._perform(self._reviewer.undo(redo=True))
