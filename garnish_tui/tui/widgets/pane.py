"""The widgets that draw lines: a scrolling pane with a cursor, and a one-line bar."""

from bisect import bisect_right
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from textual import events
from textual.content import Content
from textual.message import Message

from garnish_tui.base.text import one_line
from garnish_tui.layout.lines import Line, width_of
from garnish_tui.layout.sheet import Sheet, Stop
from garnish_tui.tui.widgets.canvas import Canvas, Painted

Follow = Callable[[Hashable], Hashable]

ALL_THE_WAY = 10**9  # Steps or lines enough to reach either end.
_GUTTERS = 2  # The cursor's bar on the left, the scroll thumb on the right.
_BOX_END = len("▌[ ] ")
_MARGIN = 2
_WHEEL = 3


class Pane(Canvas):
    """Shows a sheet. It scrolls by itself, because a ScrollView lays out again on every change."""

    @dataclass
    class Clicked(Message):
        pane: "Pane"
        key: Hashable  # None between stops.
        double: bool

    class Resized(Message):
        pass

    def __init__(self, id: str, *, keeps_cursor: bool = False) -> None:
        """With ``keeps_cursor``, the cursor stays visible while another pane is active."""
        super().__init__(id=id)
        self.sheet = Sheet()
        self.top = 0
        self.cursor = 0
        self._keeps_cursor = keeps_cursor
        self._caption, self._height = "", 0
        self._on_border = ""

    @property
    def text_width(self) -> int:
        return max(self.size.width - _GUTTERS, 8)

    @property
    def stop(self) -> Stop | None:
        return self.sheet.stops[self.cursor] if self.sheet.stops else None

    @property
    def key(self) -> Hashable:
        return self.stop.key if self.stop else None

    def caption(self, text: str) -> None:
        self._caption = text
        self._draw_caption()

    def _draw_caption(self) -> None:
        text = (self.top and self.sheet.title) or self._caption
        if text != self._on_border:
            self._on_border = text
            self.border_title = Content(one_line(text))

    def show(self, sheet: Sheet) -> None:
        self.sheet, self.top, self.cursor = sheet, 0, 0
        self.scroll_lines(0)

    def update(self, sheet: Sheet, follow: Follow = lambda key: key) -> None:
        """Show a newer sheet of the same thing. Cursor and scroll stay on their elements."""
        stop, old = self.stop, self.sheet
        if stop is None:
            self.sheet, self.cursor = sheet, 0
            self.scroll_lines(0)
            return
        was_in_view = stop.end > self.top and stop.start < self.top + self.size.height
        uppermost = old.stops[max(self._stop_number_at(self.top), 0)]
        self.sheet = sheet
        nearest = max(min(self.cursor, len(sheet.stops) - 1), 0)
        self.cursor = nearest if (found := sheet.position_of(follow(stop.key))) is None else found
        if self.top and (number := sheet.position_of(follow(uppermost.key))) is not None:
            self.top += sheet.stops[number].start - uppermost.start
        self.scroll_lines(0)
        if was_in_view and (stop := self.stop):
            beyond = stop.end <= self.top or stop.start >= self.top + self.size.height
            if beyond:
                self._reveal()

    def select(self, key: Hashable) -> bool:
        if (found := self.sheet.position_of(key)) is not None:
            self.cursor = found
            self._reveal()
        return found is not None

    def show_stop(self, key: Hashable) -> None:
        """Scroll to it, and leave the cursor where it is."""
        if (found := self.sheet.position_of(key)) is not None:
            self._reveal(self.sheet.stops[found])

    def move(self, steps: int) -> None:
        """Step the cursor, but first scroll through an element that is taller than the pane."""
        stop, stops = self.stop, self.sheet.stops
        if stop is None:
            self.scroll_lines(steps)
        elif steps == 1 and stop.start < self.top + self.size.height < stop.end:
            self.scroll_lines(_WHEEL)
        elif steps == -1 and stop.start < self.top < stop.end:
            self.scroll_lines(-_WHEEL)
        else:
            self.cursor = max(0, min(self.cursor + steps, len(stops) - 1))
            self._reveal()
            if stop == self.stop and stop.start - self.top - steps >= 0:
                self.scroll_lines(steps)

    def scroll_lines(self, lines: int) -> None:
        self.top = max(0, min(self.top + lines, len(self.sheet) - max(self.size.height, 1)))
        self._draw_caption()
        self.repaint()

    def scroll_pages(self, pages: int) -> None:
        self.scroll_lines(pages * max(self.size.height - 1, 1))

    def paint(self, height: int) -> list[Painted]:
        return [self._painted(y, height) for y in range(height)]

    def _painted(self, y: int, height: int) -> Painted:
        number, stop = self.top + y, self.stop
        line = self.sheet.line(number) if number < len(self.sheet) else []
        bar, backdrop = (" ", ""), ""
        if stop and stop.start <= number < stop.end:
            if self.has_class("active"):
                bar, backdrop = ("▌", "accent"), "selected"
            elif self._keeps_cursor:
                bar, backdrop = ("▏", "muted"), "inactive"
        return Painted(line, backdrop, bar, (self._thumb(y, height), "muted"))

    def on_resize(self) -> None:
        """A cursor that was in view stays in view."""
        if (stop := self.stop) and self.top <= stop.start < self.top + self._height:
            self._reveal()
        self._height = self.size.height or self._height
        self.post_message(self.Resized())

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        line = self.top + offset.y if offset else -1
        number = self._stop_number_at(line)
        stop = self.sheet.stops[number] if number >= 0 else None
        if not (offset and stop and line < stop.end):
            self.post_message(self.Clicked(self, None, event.chain > 1))
        elif not (stop.key in self.sheet.boxes and line == stop.start and offset.x < _BOX_END):
            self.post_message(self.Clicked(self, stop.key, event.chain > 1))
        elif event.chain == 1:  # The second half of a double click must not take the tick back.
            self.post_message(self.Clicked(self, stop.key, double=False))
            self.post_message(Bar.Clicked(self.sheet.boxes[stop.key]))

    def on_mouse_scroll_down(self) -> None:
        self.scroll_lines(_WHEEL)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_lines(-_WHEEL)

    def _stop_number_at(self, line: int) -> int:
        return bisect_right(self.sheet.stops, line, key=lambda stop: stop.start) - 1

    def _reveal(self, stop: Stop | None = None) -> None:
        if (stop := stop or self.stop) and (height := self.size.height):
            margin = min(_MARGIN, max(0, (height - (stop.end - stop.start)) // 2))
            self.top = min(max(self.top, stop.end + margin - height), stop.start - margin)
        self.scroll_lines(0)

    def _thumb(self, y: int, height: int) -> str:
        length = len(self.sheet)
        if length <= height:
            return " "
        size = max(1, height * height // length)
        start = self.top * (height - size) // (length - height)
        return "▕" if start <= y < start + size else " "


Chip = tuple[Line, str]  # What is shown, and the name that a click on it reports.


class Bar(Canvas):
    """One line of chips that can be clicked."""

    @dataclass
    class Clicked(Message):
        name: str

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._chips: list[Chip] = []

    def show(self, chips: list[Chip]) -> None:
        if chips != self._chips:
            self._chips = chips
            self.repaint()

    def paint(self, height: int) -> list[Painted]:
        return [Painted([span for chip, _ in self._chips for span in chip])]

    def on_click(self, event: events.Click) -> None:
        edge = 0
        for chip, name in self._chips:
            edge += width_of(chip)
            if event.x < edge:
                if name:
                    self.post_message(self.Clicked(name))
                return
