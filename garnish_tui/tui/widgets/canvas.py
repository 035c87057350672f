"""The base of the widgets that draw lines. It caches each line that it has rendered."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple, Self

from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.filter import LineFilter
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from garnish_tui.layout.inline_code import TICKS
from garnish_tui.layout.lines import Line, Span, pad
from garnish_tui.tui.themes import style_of

_Segments = tuple[Segment, ...]


class Painted(NamedTuple):
    """A line and the marks at its ends, such as a cursor. ``backdrop`` is its background role."""

    line: Line
    backdrop: str = ""
    before: Span = ("", "")
    after: Span = ("", "")


class _Palette(NamedTuple):
    theme: str
    filters: tuple[LineFilter, ...]
    background: Color


class _Frame(NamedTuple):
    """What Textual draws around the lines."""

    size: Size
    inside: Size
    palette: _Palette
    top: list[Strip]
    bottom: list[Strip]
    sides: tuple[_Segments, _Segments]

    def strip(self, painted: Painted) -> Strip:
        return _strip(
            tuple(painted.line), *painted[1:], self.inside.width, *self.sides, self.palette
        )


class Canvas(Widget):
    """Textual asks every widget for all its lines in every frame, so it keeps them, border and all.

    After changing what ``paint`` would return, call ``repaint`` or ``refresh``.
    """

    _frame: _Frame | None = None
    _shown: Sequence[Painted] = ()
    _strips: Sequence[Strip] = ()
    _is_stale = True

    def paint(self, height: int) -> list[Painted]:
        raise NotImplementedError

    def repaint(self) -> None:
        """Refresh the lines that have changed. Many calls before a frame cost as much as one."""
        self._is_stale = True
        self.check_idle()

    def refresh(self, *regions: Region, **options: bool) -> Self:
        if not regions:
            self._frame = None
        return super().refresh(*regions, **options)

    def on_idle(self) -> None:
        if self._is_stale and self._frame:
            self._refresh_changed_lines(self._frame)

    def render_line(self, y: int) -> Strip:
        return Strip([])

    def render_lines(self, crop: Region) -> list[Strip]:
        frame = self._frame
        if not frame or (frame.size, frame.palette.theme) != (self.outer_size, self.app.theme):
            if not all(self.size):
                return super().render_lines(crop)
            frame = self._frame = self._draw_frame()
            self._is_stale, self._shown = False, self.paint(frame.inside.height)
            self._strips = [frame.strip(painted) for painted in self._shown]
        elif self._is_stale:
            self._refresh_changed_lines(frame)
        strips = [*frame.top, *self._strips, *frame.bottom][crop.y : crop.bottom]
        if crop.width == frame.size.width:
            return strips
        return [strip.crop(crop.x, crop.right) for strip in strips]

    def _refresh_changed_lines(self, frame: _Frame) -> None:
        old, strips = self._shown, self._strips
        self._is_stale, self._shown = False, self.paint(frame.inside.height)
        kept = {y for y, painted in enumerate(self._shown[: len(old)]) if painted == old[y]}
        self._strips = [
            strips[y] if y in kept else frame.strip(p) for y, p in enumerate(self._shown)
        ]
        if changed := [y for y in range(len(self._shown)) if y not in kept]:
            # With its border a line needs no cropping, and is written from Textual's cache.
            left = self.gutter.left
            self.refresh(*(Region(-left, y, frame.size.width, 1) for y in changed))

    def _draw_frame(self) -> _Frame:
        width, height = size = self.outer_size
        palette = _Palette(self.app.theme, (*self.get_line_filters(),), self.background_colors[1])
        above, right, below, left = self.gutter
        *top, blank = super().render_lines(Region(0, 0, width, above + 1))
        bottom = super().render_lines(Region(0, height - below, width, below))
        sides = _sides(tuple(blank), left, width - right)
        return _Frame(size, self.size, palette, top, bottom, sides)


@lru_cache(maxsize=32)
def _sides(blank: _Segments, start: int, end: int) -> tuple[_Segments, _Segments]:
    return tuple(Strip(blank).crop(0, start)), tuple(Strip(blank).crop(end))


@lru_cache(maxsize=512)
def _strip(
    line: tuple[Span, ...],
    backdrop: str,
    before: Span,
    after: Span,
    width: int,
    left: _Segments,
    right: _Segments,
    palette: _Palette,
) -> Strip:
    room = width - len(before[0] + after[0])
    spans, style = (before, *pad(line, max(room, 0)), after), _styles(backdrop, palette)
    if palette.theme != "terminal":  # Without a background, only its backticks tell code apart.
        spans = tuple((" " * len(t), r) if r.startswith(TICKS) else (t, r) for t, r in spans)
    segments = [*left, *[Segment(text, style(role)) for text, role in spans if text], *right]
    sides = sum(side.cell_length for side in left + right)
    return Strip(segments, width + sides if room >= 0 else None)


@lru_cache(maxsize=16)
def _styles(backdrop: str, palette: _Palette) -> Callable[[str], Style | None]:
    @lru_cache(maxsize=512)
    def style(role: str) -> Style | None:
        sample = [Segment(" ", style_of(f"{backdrop} {role}", palette.theme))]
        for each in palette.filters:
            sample = each.apply(sample, palette.background)
        return sample[0].style

    return style
