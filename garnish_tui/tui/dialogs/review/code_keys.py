"""The review's keys that act on the code under the cursor: comment, mark, edit and discard."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol

from garnish_tui.base.errors import Refusal
from garnish_tui.board.catalog.needs_you import Need
from garnish_tui.layout.review.page import CommentStop
from garnish_tui.review.code_comments import Located
from garnish_tui.review.discard import has_hunks
from garnish_tui.review.file_diff import Edit, FileDiff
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
    async def discard(self, review: Review, content: FileDiff, edits: Sequence[Edit]) -> str: ...
    async def restore(self) -> str: ...
    async def open_editor(self, review: Review, path: str, line: int) -> str: ...
    async def place_of_finding(self) -> tuple[str, int | None] | None: ...
    async def undo(self, *, redo: bool) -> str: ...
    def next_need(self) -> Need | None: ...
    def is_worked_on(self) -> bool: ...
    def why_not_send_back(self) -> str: ...


class CodeKeys:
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
        if self._panes.active is self._panes.quest:
            raise Refusal("That key is for the code: o goes back to it.")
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

    @property
    def _is_on_comment(self) -> bool:
        return self._panes.active is self._diff and isinstance(self._diff.key, CommentStop)

    def do_edit(self) -> None:
        if self._is_on_comment:
            self._perform(self._reviewer.edit(self._comment(), on_top=self._is_low))
            return
        request, page = self._shown(), self._diff.page
        line = page.near(self._diff.cursor) if page and page.stops else 1
        last = len(page.source.content.new) if page and page.source else 1
        line = max(min(line, last), 1)
        self._perform(self._reviewer.open_editor(request.review, request.entry.path, line))

    def do_resolve(self) -> None:
        self._perform(self._reviewer.resolve(self._comment()))

    def do_discard(self) -> None:
        if self._is_on_comment and self._diff.range_start is None:
            self._perform(self._reviewer.delete(self._comment()))
            return
        request, source = self._shown(), self._diff.page and self._diff.page.source
        if self._panes.only_new:
            raise Refusal("Discarding goes back to the base, so show the whole change first: i.")
        if not source:
            raise Refusal("This file has no change to discard.")
        in_part = self._panes.active is self._diff and has_hunks(source.content)
        edits = self._diff.selected_edits() if in_part else []
        if in_part and not edits:
            raise Refusal("Move to a changed line, or to the list of files for the whole file.")
        self._diff.range_start = None
        self._perform(self._reviewer.discard(request.review, source.content, edits))

    def do_restore(self) -> None:
        self._perform(self._reviewer.restore())

    def do_undo(self) -> None:
        self._perform(self._reviewer.undo(redo=False))

    def do_redo(self) -> None:
        self._perform(self._reviewer.undo(redo=True))
