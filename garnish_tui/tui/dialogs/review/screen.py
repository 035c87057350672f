"""The review screen: it puts the panes between two bars, and passes each key to its part."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from inspect import isawaitable

from textual import events
from textual.message import Message
from textual.widget import Widget

from garnish_tui.base.errors import EXPECTED, Refusal, explain
from garnish_tui.layout.review.file_list import FirstFiles
from garnish_tui.layout.review.page import SUMMARY, CommentStop
from garnish_tui.layout.review.rows import Fold
from garnish_tui.review.live import LiveReview, Review
from garnish_tui.tui import dialog_actions
from garnish_tui.tui.dialogs.dialog import Dialog
from garnish_tui.tui.dialogs.reader import Reader
from garnish_tui.tui.dialogs.review import bars
from garnish_tui.tui.dialogs.review.comments_and_marks import CommentsAndMarks, Reviewer
from garnish_tui.tui.dialogs.review.diff_pane import DiffPane
from garnish_tui.tui.dialogs.review.moves import Moves
from garnish_tui.tui.dialogs.review.panes import ReviewPanes
from garnish_tui.tui.dialogs.review.search import Search
from garnish_tui.tui.keyboard_layouts import by_position
from garnish_tui.tui.widgets.pane import Bar, Pane
from quests_store.questions import count_unsent

_LONGEST_WAIT_SECONDS = 2
_AGENT_SECONDS = 0.5  # How often the header looks for an agent at work.
_NEEDS_NO_DIFF = ("close", "next_file", "previous_file", "help")
_ONLY_BEFORE_DONE = ("comment", "select", "mark", "send_back")


class ReviewScreen(Dialog[Review]):
    """Answers with the review as it was shown, if that is to be sent back to the agent."""

    ACTIONS = dialog_actions.REVIEW
    BLANK = True  # Its widgets cover it, so Textual need not draw it.
    DEFAULT_CSS = """
    ReviewScreen {
        background: $background;

        & > #box { width: 100%; height: 100%; border: none; }
        #review-panes { height: 1fr; }
        #review-diff { width: 1fr; }
    }
    """

    class Changed(Message):
        def can_replace(self, message: Message) -> bool:
            return isinstance(message, type(self))

    def __init__(
        self,
        title: str,
        live: LiveReview,
        reviewer: Reviewer,
        diff: DiffPane,
        start: tuple[str | None, int | None] = (None, None),
        first: FirstFiles | None = None,
    ) -> None:
        super().__init__("")
        self._title, self._live, self._reviewer = title, live, reviewer
        self.diff, self._header = diff, Bar("review-header")
        self._panes = panes = ReviewPanes(live, diff, start, first, self._draw_bars)
        self._moves = Moves(panes)
        self._search = Search(panes, self._moves)
        self._comments = CommentsAndMarks(panes, self._moves, reviewer)
        self._counted: object = None  # What the header was last made from.

    def contents(self) -> Iterable[Widget]:
        self._panes.place_panes()
        yield self._header
        yield self._panes

    def on_mount(self) -> None:
        self._live.on_change = lambda: self.post_message(self.Changed())
        self.set_interval(_AGENT_SECONDS, self._draw_header)

    # Drawing.

    def on_review_screen_changed(self) -> None:
        self._panes.draw()

    def on_pane_resized(self) -> None:
        self._panes.draw()

    def on_resize(self) -> None:
        self._panes.place_panes()

    def _draw_header(self) -> None:
        panes, width = self._panes, self.app.size.width
        is_worked_on = self._reviewer.is_worked_on()
        counted = panes.review, panes.only_new, width, len(panes.entries), is_worked_on
        if counted != self._counted:
            self._counted = counted
            self._header.show(
                bars.header(
                    self._title,
                    panes.review,
                    panes.entries,
                    width,
                    only_new=panes.only_new,
                    is_worked_on=is_worked_on,
                )
            )

    def _draw_bars(self) -> None:
        panes, search, width = self._panes, self._search.input, self.app.size.width
        self._draw_header()
        if search.is_open:
            self.bar.show([(search.bar_line(width), "")])
        elif panes.message:
            self.bar.show([([(" ", ""), *panes.message], "")])
        elif panes.review and (failure := self._live.failure):
            self.bar.show([([(f" This may be out of date: {failure}", "bad")], "")])
        else:
            self.bar.show(bars.hints(self._hinted(), width))

    def _hinted(self) -> list[str]:
        """The actions that the bottom line offers here, most specific first."""
        key, since = self.diff.key, self._panes.review and self._panes.review.since
        names = ["comment", "mark", "next_hunk", "switch_pane", "send_back"]
        if self._panes.active is self._panes.files:
            names = ["open", "mark", "send_back"]
        elif self.diff.range_start is not None:
            return ["comment"]
        elif isinstance(key, CommentStop):
            names = ["resolve", "edit", "delete", "next_comment", "send_back"]
        elif isinstance(key, Fold) or key == SUMMARY:
            names[0] = "open"
        source = self.diff.page and self.diff.page.source
        is_marked = (source and source.leftovers) or any(e.unheld for e in self._panes.entries)
        on_code = self._panes.review.comments if self._panes.review else ()
        names = [
            *(["send_back"] if count_unsent(each.comment for each in on_code) else []),
            *(["next_match"] if self._search.input.text else []),
            *(["next_pointer"] if is_marked else []),
            *names,
            *(["since"] if since and since.files else []),
            *("next_file", "select", "search", "more_context", "side_by_side"),
        ]
        is_final = self._panes.review and self._panes.review.whole.is_final
        return [name for name in names if not (is_final and name in _ONLY_BEFORE_DONE)]

    # Keys and the mouse.

    async def apply_key(self, key: str) -> bool:
        panes = self._panes
        name = next((a.name for a in self.ACTIONS if by_position(key) in a.keys.split()), "")
        browses = panes.active is panes.files and name in ("down", "up")
        if name != "close" and not self._live.failure:
            with suppress(TimeoutError):
                async with asyncio.timeout(_LONGEST_WAIT_SECONDS):
                    # A key that is typed ahead acts on the page that the last key asked for.
                    await panes.settled(with_diff=name not in _NEEDS_NO_DIFF and not browses)
        panes.message = []
        try:
            if self._search.input.is_open:
                await self._search.process_key(key)
            elif name:
                await self._perform(f"do_{name}")
        except EXPECTED as error:
            panes.say(explain(error), "warn")
        if not self.answer.done():
            self._draw_bars()
        return True

    async def _perform(self, method: str) -> None:
        parts = self, self._panes, self._moves, self._search, self._comments
        part = next(part for part in parts if hasattr(part, method))
        if isawaitable(result := getattr(part, method)()):
            await result

    def on_paste(self, event: events.Paste) -> None:
        if self._search.input.is_open:
            self._search.paste(event.text)
            self._draw_bars()

    async def on_pane_clicked(self, click: Pane.Clicked) -> None:
        panes = self._panes
        panes.message, self._search.input.is_open = [], False
        if click.pane is panes.files and panes.files.select(click.key):
            panes.move_to_file(panes.files.cursor)
        panes.activate(click.pane)
        opens = isinstance(click.key, Fold) or click.key == SUMMARY
        if click.key is not None and (click.double or opens):
            await self.process_key("enter")

    def on_diff_pane_moved(self) -> None:
        self._panes.activate(self.diff)

    def do_open(self) -> None:
        key = self.diff.key
        if self._panes.active is self._panes.files:
            self._moves.do_right()
        elif isinstance(key, CommentStop):
            self._comments.do_edit()
        elif isinstance(key, Fold):
            self._panes.unfold(key)
        elif key == SUMMARY:
            self._panes.open_withheld()
        else:
            self._comments.do_comment()

    def do_close(self) -> None:
        if self.diff.range_start is not None:
            self._comments.do_select()
        elif self._search.input.text:
            self._search.clear()
        else:
            self.close(None)

    def do_help(self) -> None:
        keys: Reader[None] = Reader("Keys of the review", bars.help_sheet)
        self._reviewer.start(self._reviewer.ask(keys))

    def do_send_back(self) -> None:
        if reason := self._reviewer.why_not_send_back():
            raise Refusal(reason)
        if self._panes.review:
            self.close(self._panes.review)
