"""The review screen: a change's files beside the diff of one, with comments on its lines."""

import asyncio
from collections.abc import Awaitable, Callable, Container, Iterable
from contextlib import suppress
from typing import Protocol

from textual import events
from textual.containers import Horizontal
from textual.message import Message
from textual.widget import Widget

from garnish_tui.base.errors import EXPECTED, Refusal, explain
from garnish_tui.changes.code_comments import Located
from garnish_tui.changes.review.file_diff import paths_with
from garnish_tui.changes.review.live import Entry, LiveReview, Review
from garnish_tui.layout.lines import Line
from garnish_tui.layout.review import file_list
from garnish_tui.layout.review.file_list import FirstFiles
from garnish_tui.layout.review.page import NEW, OLD, SUMMARY, CommentStop, Page, Shape
from garnish_tui.layout.review.rows import Fold
from garnish_tui.tui import dialog_actions
from garnish_tui.tui.dialogs import review_bars
from garnish_tui.tui.dialogs.dialog import Dialog
from garnish_tui.tui.dialogs.reader import Reader
from garnish_tui.tui.dialogs.review_diff import DiffPane, Goal, Request, Selection
from garnish_tui.tui.keyboard_layouts import by_position
from garnish_tui.tui.widgets.line_editor import SearchInput
from garnish_tui.tui.widgets.pane import ALL_THE_WAY, Bar, Pane

LIST_BESIDE_FROM = 110  # Columns of the terminal.
SIDE_BY_SIDE_FROM = 120  # Columns of the diff.
_CONTEXTS = (3, 10, 30, ALL_THE_WAY)
_UNFOLDED_LINES = 20
_LONGEST_WAIT_SECONDS = 2
_NEEDS_NO_DIFF = ("close", "next_file", "previous_file", "help")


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
    def why_not_send_back(self) -> str: ...


class ReviewScreen(Dialog[Review]):
    """Answers with the review as it was shown, if that is to be sent back to the agent."""

    ACTIONS = dialog_actions.REVIEW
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
        self.files, self.diff = Pane("review-files", keeps_cursor=True), diff
        self.active: Pane = diff
        self._title, self._live, self._reviewer = title, live, reviewer
        self._start, self._first = start, first
        self._header, self._search = Bar("review-header"), SearchInput()
        self._review: Review | None = None
        self._entries: list[Entry] = []
        self._only_new, self._hides_list, self._context_lines = False, False, _CONTEXTS[0]
        self._side_by_side: bool | None = None  # None leaves it to the width.
        self._revealed: dict[str, tuple[range, ...]] = {}
        self._opened: set[str] = set()
        self._message: Line = []
        self._has_begun, self._is_moving = asyncio.Event(), True

    def contents(self) -> Iterable[Widget]:
        self._arrange()
        yield self._header
        yield Horizontal(self.files, self.diff, id="review-panes")

    def on_mount(self) -> None:
        self._live.start(lambda: self.post_message(self.Changed()))

    def on_unmount(self) -> None:
        self._live.close()

    # Drawing.

    def on_review_screen_changed(self) -> None:
        self._draw()

    def on_pane_resized(self) -> None:
        self._draw()

    def on_resize(self) -> None:
        self._arrange()

    @property
    def _list_is_beside(self) -> bool:
        return self.app.size.width >= LIST_BESIDE_FROM and not self._hides_list

    @property
    def _list_width(self) -> int:
        width = self.app.size.width
        return min(max(width // 5, 28), 44) if self._list_is_beside else width

    @property
    def _diff_width(self) -> int:
        """Known before the pane has a size, and while the list covers it."""
        return max(self.app.size.width - self._list_width * self._list_is_beside - 4, 16)

    def _arrange(self) -> None:
        self.files.styles.width = self._list_width
        for pane in (self.files, self.diff):
            pane.display = self._list_is_beside or pane is self.active
            pane.set_class(pane is self.active, "active")
            pane.repaint()

    def _draw(self) -> None:
        self._review = review = self._live.review
        if review is None or not (self._has_begun.is_set() or self.diff.size.height):
            failure = self._live.failure
            self.diff.say(failure or "Reading the change…", "bad" if failure else "muted")
            self._draw_bars()
            return
        self._only_new = self._live.keeps_baseline = self._only_new and review.since is not None
        sections = file_list.sections_of(review.entries(self._only_new), self._first)
        self._entries = [entry for _, entries in sections for entry in entries]
        self.files.update(file_list.file_list(sections, max(self._list_width - 4, 8)))
        self.files.caption("Files")
        goal = None
        if not self._has_begun.is_set():
            self._has_begun.set()
            goal = self._begin(*self._start)
        self._show_file(goal)

    def _begin(self, path: str | None, line: int | None) -> Goal | None:
        unread = (entry.path for entry in self._entries if entry.file and entry.mark != "read")
        if not self.files.select(path):
            self.files.select(next(unread, None))
            if path:
                self._say(f"{path} is not in the change.", "warn")
        elif path and line:
            self._opened.add(path)
            return lambda page: self._reveal_line(page, line)
        return None

    def _reveal_line(self, page: Page, line: int) -> int | None:
        if not page.stops:
            return None
        index = page.index_near(line)
        if isinstance(fold := page.stops[index].key, Fold):
            old = line - fold.near + fold.old.start
            self._reveal(range(old - self._context_lines, old + self._context_lines + 1))
            self.call_later(self._show_file, lambda page: page.index_near(line))
        return index

    def _reveal(self, *lines: range) -> None:
        path = str(self.files.key)
        self._revealed[path] = (*self._revealed.get(path, ()), *lines)

    def _show_file(self, goal: Goal | None = None) -> None:
        if self._review and self._entries:
            entry, width = self._entries[self.files.cursor], self._diff_width
            is_wide = (
                width >= SIDE_BY_SIDE_FROM if self._side_by_side is None else self._side_by_side
            )
            revealed = self._revealed.get(entry.path, ())
            shape = Shape(width, is_wide, self._context_lines, revealed, self._only_new)
            self.diff.request(Request(self._review, entry, shape, entry.path in self._opened), goal)
            title = file_list.file_title(entry, self.files.cursor, len(self._entries), width)
            self.diff.caption(title)
        elif self._review:
            self.diff.caption("")
            self.diff.say(
                "Nothing has changed since your last review. i shows the whole change."
                if self._only_new
                else "There is no change yet. The agent's edits show here as it makes them."
            )
        self._draw_bars()

    def _draw_bars(self) -> None:
        width = self.app.size.width
        self._header.show(
            review_bars.header(
                self._title, self._review, self._entries, width, only_new=self._only_new
            )
        )
        if self._search.is_open:
            self.bar.show([(self._search.line(), "")])
        elif self._message:
            self.bar.show([([(" ", ""), *self._message], "")])
        elif self._review and (failure := self._live.failure):
            self.bar.show([([(f" This may be out of date: {failure}", "bad")], "")])
        else:
            self.bar.show(review_bars.hints(self._hinted(), width))

    def _hinted(self) -> list[str]:
        """The actions that the bottom line offers here, most specific first."""
        key, since = self.diff.key, self._review and self._review.since
        names = ["comment", "mark", "next_hunk", "switch_pane", "send_back"]
        if self.active is self.files:
            names = ["open", "mark", "send_back"]
        elif self.diff.range_start is not None:
            return ["comment"]
        elif isinstance(key, CommentStop):
            names = ["resolve", "edit", "delete", "next_comment", "send_back"]
        elif isinstance(key, Fold) or key == SUMMARY:
            names[0] = "open"
        return [
            *(["next_match"] if self._search.text else []),
            *names,
            *(["since"] if since and since.files else []),
            *("next_file", "select", "search", "more_context", "side_by_side"),
        ]

    def _say(self, message: str, role: str = "muted") -> None:
        self._message = [(message, role)] if message else []
        self._draw_bars()

    # Keys and the mouse.

    async def apply_key(self, key: str) -> bool:
        name = next((a.name for a in self.ACTIONS if by_position(key) in a.keys.split()), "")
        browses = self.active is self.files and name in ("down", "up")
        if name != "close" and not self._live.failure:
            with suppress(TimeoutError):
                async with asyncio.timeout(_LONGEST_WAIT_SECONDS):
                    await self._has_begun.wait()
                    # A key that is typed ahead acts on the page that the last key asked for.
                    if self._is_moving and name not in _NEEDS_NO_DIFF and not browses:
                        await self.diff.settled()
                        self._is_moving = False
        self._message = []
        try:
            if self._search.is_open:
                await self._edit_search(key)
            else:
                await super().apply_key(key)
        except EXPECTED as error:
            self._say(explain(error), "warn")
        if not self.answer.done():
            self._draw_bars()
        return True

    def on_paste(self, event: events.Paste) -> None:
        if self._search.is_open:
            self._search.insert(event.text)
            self._show_matches()
            self._draw_bars()

    async def on_pane_clicked(self, click: Pane.Clicked) -> None:
        self._message, self._search.is_open = [], False
        if click.pane is self.files and self.files.select(click.key):
            self._move_to_file(self.files.cursor)
        self._activate(click.pane)
        opens = isinstance(click.key, Fold) or click.key == SUMMARY
        if click.key is not None and (click.double or opens):
            await self.process_key("enter")

    def on_diff_pane_moved(self) -> None:
        self._activate(self.diff)

    def _activate(self, pane: Pane) -> None:
        if not pane.display:  # A pane cannot scroll to its cursor until it has a size.
            self.call_after_refresh(lambda: pane.select(pane.key))
        self.active = pane
        self._arrange()
        self._draw_bars()

    def _reshape(self, goal: Goal | None = None) -> None:
        self._is_moving = True
        self._show_file(goal)

    def do_close(self) -> None:
        if self.diff.range_start is not None:
            self.do_select()
        elif self._search.text:
            self._search = SearchInput()
            self._show_matches()
        else:
            self.close(None)

    def do_help(self) -> None:
        keys: Reader[None] = Reader("Keys of the review", review_bars.help_sheet)
        self._reviewer.start(self._reviewer.ask(keys))

    # Moving.

    def do_down(self) -> None:
        self._move(1)

    def do_up(self) -> None:
        self._move(-1)

    def do_first(self) -> None:
        self._move(-ALL_THE_WAY)

    def do_last(self) -> None:
        self._move(ALL_THE_WAY)

    def do_page_down(self) -> None:
        self._turn_page(1)

    def do_page_up(self) -> None:
        self._turn_page(-1)

    def _move(self, steps: int) -> None:
        self.active.move(steps)
        if self.active is self.files:
            self._reshape()

    def _turn_page(self, pages: int) -> None:
        if self.diff.display:
            self.diff.scroll_pages(pages)
        else:
            self._move(pages * self.files.size.height)

    def do_left(self) -> None:
        page = self.diff.page
        if self.active is self.diff and page and page.side_by_side and self.diff.side == NEW:
            self.diff.side = OLD
            self.diff.repaint()
        else:
            self._activate(self.files)

    def do_right(self) -> None:
        self.diff.side = NEW
        self._activate(self.diff)

    def do_switch_pane(self) -> None:
        self._activate(self.diff if self.active is self.files else self.files)

    def do_next_file(self) -> None:
        self._move_to_file(self.files.cursor + 1)

    def do_previous_file(self) -> None:
        self._move_to_file(self.files.cursor - 1)

    def _move_to_file(self, position: int, goal: Goal | None = None) -> None:
        if 0 <= position < len(self._entries):
            self.files.select(self._entries[position].path)
            self._reshape(goal)
        elif self._entries:
            self._say(f"This is the {'first' if position < 0 else 'last'} file.")

    def do_next_hunk(self) -> None:
        self._jump_to_hunk(1)

    def do_previous_hunk(self) -> None:
        self._jump_to_hunk(-1)

    def _jump_to_hunk(self, step: int) -> None:
        if not self._jump_in_file(Page.hunks, step):
            self._move_to_file(self.files.cursor + step, _outermost(Page.hunks, step))

    def do_next_comment(self) -> None:
        self._jump_to_comment(1)

    def do_previous_comment(self) -> None:
        self._jump_to_comment(-1)

    def _jump_to_comment(self, step: int) -> None:
        paths = {entry.path for entry in self._entries if entry.comments}
        if not (
            self._jump_in_file(Page.comment_stops, step)
            or self._jump_to_file(paths, Page.comment_stops, step)
        ):
            self._say("There are no comments on the code. m adds one.")

    def _jump_in_file(self, find: Callable[[Page], list[int]], step: int) -> bool:
        self._activate(self.diff)
        found = find(self.diff.page) if self.diff.page else []
        ahead = [index for index in found[::step] if (index - self.diff.cursor) * step > 0]
        if ahead:
            self.diff.go_to(ahead[0])
        return bool(ahead)

    def _jump_to_file(
        self, paths: Container[str], find: Callable[[Page], list[int]], step: int
    ) -> bool:
        """Go round the list to the next of these files, which may be this one."""
        count = len(self._entries)
        for distance in range(1, count + 1):
            position = (self.files.cursor + distance * step) % count
            if self._entries[position].path in paths:
                self._move_to_file(position, _outermost(find, step))
                return True
        return False

    # Searching.

    def do_search(self) -> None:
        self._search = SearchInput(is_open=True)
        self._show_matches()

    async def do_next_match(self) -> None:
        await self._jump_to_match(1)

    async def do_previous_match(self) -> None:
        await self._jump_to_match(-1)

    async def _edit_search(self, key: str) -> None:
        self._search.process_key(key)
        self._show_matches()
        page = self.diff.page
        if key == "enter" and not (page and self.diff.cursor in page.matches(self._search.text)):
            await self._jump_to_match(1)

    def _show_matches(self) -> None:
        self.diff.sought = self._search.text
        self.diff.repaint()

    async def _jump_to_match(self, step: int) -> None:
        sought = self._search.text

        def find(page: Page) -> list[int]:
            return page.matches(sought)

        if not (sought and self._review) or self._jump_in_file(find, step):
            return
        paths = await asyncio.to_thread(paths_with, self._review.shown(self._only_new), sought)
        paths |= {entry.path for entry in self._entries if sought.lower() in entry.path.lower()}
        if self.diff.page and find(self.diff.page):
            paths.add(str(self.files.key))
        if not self._jump_to_file(paths, find, step):
            self._say(f"Nothing in the change matches “{sought}”.", "warn")

    # What is shown.

    def do_open(self) -> None:
        key, page = self.diff.key, self.diff.page
        if self.active is self.files:
            self.do_right()
        elif isinstance(key, CommentStop):
            self.do_edit()
        elif isinstance(key, Fold) and page and page.source:
            lines = key.old
            self._reveal(
                *[lines[:_UNFOLDED_LINES]] * (lines.start > 1),
                *[lines[-_UNFOLDED_LINES:]] * (lines.stop <= len(page.source.content.old)),
            )
            self._reshape()
        elif key == SUMMARY and page and page.source and page.source.content.can_open:
            self._opened.add(str(self.files.key))
            self._reshape(lambda page: 0)
        elif key != SUMMARY:
            self.do_comment()

    def do_more_context(self) -> None:
        self._change_context(1)

    def do_less_context(self) -> None:
        self._revealed.pop(str(self.files.key), None)
        self._change_context(-1)

    def _change_context(self, step: int) -> None:
        position = _CONTEXTS.index(self._context_lines) + step
        self._context_lines = _CONTEXTS[min(max(position, 0), len(_CONTEXTS) - 1)]
        self._reshape()
        is_whole = self._context_lines == ALL_THE_WAY
        self._say(
            "Showing whole files." if is_whole else f"{self._context_lines} lines of context."
        )

    def do_side_by_side(self) -> None:
        if self.diff.shown:
            self._side_by_side = not self.diff.shown.shape.side_by_side
            self._reshape()

    def do_hide_list(self) -> None:
        self._hides_list = not self._hides_list
        self._activate(self.diff)
        self._reshape()

    def do_since(self) -> None:
        if not (self._review and self._review.since):
            raise Refusal("This is the first review: there is none to compare with.")
        self._only_new, self._is_moving = not self._only_new, True
        self._revealed.clear()
        self._draw()
        if self._entries and not self._entries[self.files.cursor].file:
            self._move_to_file(0)

    # Marks and comments.

    def _perform(self, work: Awaitable[str], then: Callable[[], None] = lambda: None) -> None:
        async def run() -> None:
            if outcome := await work:
                self._is_moving = True
                self._draw()
                self._say(outcome, "good")
                then()

        self._reviewer.start(run())

    def _shown(self) -> Request:
        if self.diff.shown is None or self.diff.shown.entry.path != self.files.key:
            raise Refusal("No file is shown yet.")
        return self.diff.shown

    def do_mark(self) -> None:
        review, entry, *_ = self._shown()
        is_read = entry.mark != "read"

        def go_on() -> None:
            unread = {each.path for each in self._entries if each.file and each.mark != "read"}
            if is_read and not self._jump_to_file(unread - {entry.path}, lambda page: [], 1):
                self._say("Every file is read.", "good")

        self._perform(self._reviewer.mark(review, entry.path, is_read=is_read), go_on)

    def do_select(self) -> None:
        starts = self.diff.range_start is None and self.diff.stop
        self.diff.range_start = self.diff.cursor if starts else None
        self._activate(self.diff)

    def do_comment(self) -> None:
        if isinstance(self.diff.key, CommentStop) and self.diff.range_start is None:
            self._perform(self._reviewer.reply(self._comment(), on_top=self._is_low))
            return
        request, lines = self._shown(), self.diff.selection()
        if self.active is not self.diff or lines is None:
            raise Refusal("Move to a line of code first.")
        if lines.removed and self._only_new:
            raise Refusal("That line is of an earlier review. Comment on one that is there now.")

        def deselect() -> None:
            self.diff.range_start = None
            self._reshape(lambda page: self.diff.cursor)  # Which makes room for the comment.

        adding = self._reviewer.add(request.review, request.entry.path, lines, on_top=self._is_low)
        self._perform(adding, deselect)

    @property
    def _is_low(self) -> bool:
        """Whether a form at the bottom would cover the cursor."""
        stop = self.diff.stop
        return stop is not None and stop.end - self.diff.top > self.diff.size.height - 7

    def _comment(self) -> Located:
        key, page = self.diff.key, self.diff.page
        if not (self.active is self.diff and page and isinstance(key, CommentStop)):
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

    def do_send_back(self) -> None:
        if reason := self._reviewer.why_not_send_back():
            raise Refusal(reason)
        if self._review:
            self.close(self._review)


def _outermost(find: Callable[[Page], list[int]], step: int) -> Goal:
    """The first stop that is found when coming from that direction."""
    return lambda page: next(iter(find(page)[::step]), None)
