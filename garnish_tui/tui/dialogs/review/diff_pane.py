"""The review's diff pane. It shows one file, which is read and highlighted off the UI thread."""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from textual import events
from textual.message import Message

from garnish_tui.attempts.diff import ChangedFile
from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.git.run import GitFailed
from garnish_tui.layout.lines import wrap
from garnish_tui.layout.review.page import NEW, OLD, CommentStop, Page
from garnish_tui.layout.review.rows import Row
from garnish_tui.layout.sheet import Sheet
from garnish_tui.review.file_diff import Edit, edits_between, line_after
from garnish_tui.tui.dialogs.review.pages import Pages, Request
from garnish_tui.tui.widgets.canvas import Painted
from garnish_tui.tui.widgets.pane import Pane

Goal = Callable[[Page], int | None]  # Picks the stop for the cursor, once the page is there.

_FRAME_SECONDS = 0.03
_LINES_AT_A_TIME = 100


class Selection(NamedTuple):
    first: int
    last: int
    removed: bool


class _Place(NamedTuple):
    """A stop, in terms that outlast a new layout or an edit of the file."""

    key: Hashable
    near: int
    file: ChangedFile | None
    screen_row: int

    def index_in(self, page: Page, edits: Sequence[Edit]) -> int:
        keys, sought = (stop.key for stop in page.stops), self.key
        old_blob = page.source and page.source.content.file.old_blob
        found = None
        if isinstance(sought, CommentStop):
            found = next((n for n, key in enumerate(keys) if key == sought), None)
        elif isinstance(sought, Row) and not sought.new and self.file:
            same = (
                n for n, key in enumerate(keys) if isinstance(key, Row) and key.old == sought.old
            )
            found = next(same, None) if self.file.old_blob == old_blob else None
        return page.index_near(line_after(edits, self.near)) if found is None else found


class DiffPane(Pane):
    @dataclass
    class Moved(Message):
        """The mouse has changed the selection."""

    def __init__(self, clock: Callable[[], datetime]) -> None:
        super().__init__("review-diff", keeps_cursor=True)
        self.page: Page | None = None
        self.shown: Request | None = None
        self.side = NEW
        self.range_start: int | None = None  # The stop at the other end of a selected range.
        self.sought = ""
        self._pages = Pages(clock)
        self._upcoming: list[Request] = []
        self._wanted: Request | None = None
        self._goal: Goal | None = None
        self._places: dict[str, _Place] = {}
        self._settled = asyncio.Event()
        self._settled.set()
        self._is_colouring = self._is_reading_ahead = False
        self._pressed_on: int | None = None

    def request(self, wanted: Request, goal: Goal | None, upcoming: Sequence[Request]) -> None:
        """Show this soon, and then prepare the ``upcoming`` pages.

        Requests that come faster than they can be met are skipped.
        """
        if goal or not (self._wanted and self._wanted.entry.path == wanted.entry.path):
            self._goal = goal
        self._wanted, self._upcoming = wanted, [*upcoming]
        if not self._settled.is_set():
            return
        if wanted == self.shown or self._show_if_ready(wanted):
            self._arrive()
        else:
            self._settled.clear()
            self.run_worker(self._catch_up())

    def follow_rename(self, old: str, new: str) -> None:
        self._remember_place()
        if place := self._places.get(old):
            self._places[new] = place

    def say(self, words: str, role: str = "muted") -> None:
        """Show words in place of a file."""
        self._remember_place()
        self.page = self.shown = self._wanted = self.range_start = None
        lines = wrap([(words, role)], self.text_width - 1)
        self.show(Sheet([[], *([(" ", ""), *line] for line in lines)]))

    async def settled(self) -> None:
        await self._settled.wait()

    def go_to(self, index: int) -> None:
        """Jump there, and leave room to read on."""
        self.cursor = index
        if stop := self.stop:
            height = self.size.height
            if not self.top < stop.start < self.top + height * 2 // 3:
                self.top = stop.start - height // 4
        self._scroll(0)

    def selected_stops(self) -> range:
        other = self.cursor if self.range_start is None else self.range_start
        return range(min(other, self.cursor), max(other, self.cursor) + 1)

    def selection(self) -> Selection | None:
        """The selected lines of one side. In one column that is the new side, if it has any."""
        if self.page is None or not self.page.stops:
            return None
        keys = (self.page.stops[index].key for index in self.selected_stops())
        rows = [key for key in keys if isinstance(key, Row)]
        prefers_old = self.page.side_by_side and self.side == OLD
        is_removal = any(row.old and row.is_changed for row in rows)
        side = OLD if is_removal and (prefers_old or not any(row.new for row in rows)) else NEW
        numbers = [row[side] for row in rows if row[side]]
        return Selection(numbers[0], numbers[-1], side == OLD) if numbers else None

    def selected_edits(self) -> list[Edit]:
        """The hunks that the cursor or the range touches."""
        if not (self.page and self.page.source and self.page.stops):
            return []
        keys = (self.page.stops[index].key for index in self.selected_stops())
        rows = [key for key in keys if isinstance(key, Row) and key.is_changed]
        olds, news = {row.old for row in rows}, {row.new for row in rows}
        edits = self.page.source.content.edits
        return [e for e in edits if olds.intersection(e.old) or news.intersection(e.new)]

    # Loading.

    def _show_if_ready(self, wanted: Request) -> bool:
        """In the same frame as the key, unless git has to say where the reader's place went."""
        self._remember_place()
        page, place = self._pages.ready(wanted), self._places.get(wanted.entry.path)
        if page is None or (place and place.file != wanted.entry.file):
            return False
        self._show_page(wanted, page, [])
        return True

    async def _catch_up(self) -> None:
        try:
            while (wanted := self._wanted) and wanted != self.shown:
                self._remember_place()
                place = self._places.get(wanted.entry.path)
                try:
                    page, edits = await asyncio.to_thread(self._build, wanted, place)
                except EXPECTED as error:
                    if wanted == self._wanted:
                        self.say(f"This file cannot be read: {explain(error)}", "bad")
                    continue
                if self._wanted and self._wanted.entry.path == wanted.entry.path:
                    self._show_page(wanted, page, edits)
            self._arrive()
        finally:
            self._settled.set()

    def _arrive(self) -> None:
        goal, self._goal = self._goal, None
        if self.page and goal and (index := goal(self.page)) is not None:
            self.go_to(index)
        if not self._is_reading_ahead:
            self._is_reading_ahead = True
            self.run_worker(self._read_ahead())

    async def _read_ahead(self) -> None:
        try:
            while self._upcoming:
                await asyncio.sleep(_FRAME_SECONDS)  # What is on the screen comes first.
                if self._upcoming and self._settled.is_set() and not self._is_colouring:
                    with suppress(*EXPECTED):  # It is reported if that file is ever shown.
                        wanted = self._upcoming.pop(0)
                        await asyncio.to_thread(self._prepare, wanted, self.size.height)
        finally:
            self._is_reading_ahead = False

    def _prepare(self, wanted: Request, height: int) -> None:
        self._pages.make(wanted).prepare(height)

    def _build(self, wanted: Request, place: _Place | None) -> tuple[Page, list[Edit]]:
        """The page, and the edits that were made to the file since the reader was last in it."""
        page, file, edits = self._pages.make(wanted), wanted.entry.file, []
        if file and place and place.file and page.source and page.source.content.new:
            with suppress(GitFailed):  # The earlier version may be gone, or be a submodule.
                edits = edits_between(wanted.diff, place.file.new_blob, file.new_blob)
        return page, edits

    def _show_page(self, request: Request, page: Page, edits: Sequence[Edit]) -> None:
        self._remember_place()
        is_same_file = self.shown is not None and self.shown.entry.path == request.entry.path
        start = self._place(self.range_start) if is_same_file else None
        place = self._places.get(request.entry.path)
        self.sheet = self.page = page
        self.shown, self.cursor, self.top, self.range_start = request, 0, 0, None
        if page.stops and place:
            self.cursor = place.index_in(page, edits)
            self.top = page.stops[self.cursor].start - place.screen_row
            self.range_start = start.index_in(page, edits) if start else None
        elif first := page.hunks()[:1]:
            self.cursor = first[0] if page.stops[first[0]].end <= self.size.height else 0
        self._scroll(0)

    def _place(self, index: int | None) -> _Place | None:
        if not (self.page and self.page.stops and self.shown) or index is None:
            return None
        key, start, _ = self.page.stops[index]
        return _Place(key, self.page.near(index), self.shown.entry.file, start - self.top)

    def _remember_place(self) -> None:
        if self.shown and (place := self._place(self.cursor)):
            self._places[self.shown.entry.path] = place

    async def _colour(self) -> None:
        try:
            while self.page and (syntax := next(self.page.uncoloured(self._in_view()), None)):
                await asyncio.to_thread(syntax.advance, _LINES_AT_A_TIME)
                self.repaint()
        finally:
            self._is_colouring = False

    def _in_view(self) -> list[Hashable]:
        first = max(self._stop_number_at(self.top), 0)
        return [stop.key for stop in self.sheet.stops[first : first + self.size.height]]

    # Drawing and scrolling.

    def paint(self, height: int) -> list[Painted]:
        if not self._is_colouring and self.page and any(self.page.uncoloured(self._in_view())):
            self._is_colouring = True
            self.run_worker(self._colour())
        return super().paint(height)

    def _painted(self, y: int, height: int) -> Painted:
        number, page = self.top + y, self.page
        if page is None or number >= len(page):
            return super()._painted(y, height)
        bar, backdrop, side = (" ", ""), "", None
        index = self._stop_number_at(number)
        if self.has_class("active") and index in self.selected_stops():
            bar, side = ("▌" if index == self.cursor else "┃", "accent"), self.side
            backdrop = "selected" if isinstance(page.stops[index].key, Row) else ""
        line = page.drawn(number, side, self.sought)
        return Painted(line, backdrop, bar, (self._thumb(y, height), "muted"))

    def _scroll(self, lines: int) -> None:
        super().scroll_lines(lines)

    def scroll_lines(self, lines: int) -> None:
        """The cursor stays in view, so that a key never acts on a line that cannot be seen."""
        top = self.top
        self._scroll(lines)
        if lines and self.sheet.stops:
            first, last = (
                max(self._stop_number_at(line), 0)
                for line in (self.top, self.top + self.size.height - 1)
            )
            if self.top == top and abs(lines) >= self.size.height // 2:
                self.cursor = last if lines > 0 else first
            self.cursor = min(max(self.cursor, first), last)
            self.repaint()

    # The mouse. Dragging selects a range.

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._pressed_on = self._stop_under(event)
        if self._pressed_on is not None:
            self.cursor, self.range_start = self._pressed_on, None
            self.side = NEW if event.x > self.outer_size.width // 2 else OLD
            self.post_message(self.Moved())

    def on_mouse_move(self, event: events.MouseMove) -> None:
        index, start = self._stop_under(event), self._pressed_on
        if not event.button:
            self._pressed_on = None
        elif index not in (None, self.cursor) and start is not None and index is not None:
            self.cursor, self.range_start = index, min(start, len(self.sheet.stops) - 1)
            self.post_message(self.Moved())

    def _stop_under(self, event: events.MouseEvent) -> int | None:
        offset = event.get_content_offset(self)
        if offset is None or self.top + offset.y >= len(self.sheet):
            return None
        index = self._stop_number_at(self.top + offset.y)
        return index if index >= 0 else None
