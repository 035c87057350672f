"""The base of the widgets that draw lines. It caches each line that it has rendered."""

from functools import lru_cache
from typing import NamedTuple, Self

from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.filter import LineFilter
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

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
    palette: _Palette
    top: list[Strip]
    bottom: list[Strip]
    sides: tuple[_Segments, _Segments]


class Canvas(Widget):
    """It caches the border too, which Textual would compute again for every line."""

    _frame: _Frame | None = None
    _shown: list[Painted] | None = None

    def paint(self, height: int) -> list[Painted]:
        raise NotImplementedError

    def repaint(self) -> None:
        """Refresh only the lines that have changed."""
        width, height = self.size
        old, new = self._shown or [], self.paint(height)
        changed = [y for y, painted in enumerate(new) if y >= len(old) or painted != old[y]]
        if changed:
            self.refresh(*(Region(0, y, width, 1) for y in changed))
        self._shown = new

    def refresh(self, *regions: Region, **options: bool) -> Self:
        if not regions:
            self._frame = self._shown = None
        return super().refresh(*regions, **options)

    def render_line(self, y: int) -> Strip:
        return Strip([])

    def render_lines(self, crop: Region) -> list[Strip]:
        width, height = self.size
        if not width or not height:
            return super().render_lines(crop)
        _, palette, top, bottom, sides = self._framed()
        inside = (_strip(tuple(p.line), *p[1:], width, *sides, palette) for p in self.paint(height))
        strips = [*top, *inside, *bottom][crop.y : crop.bottom]
        return [strip.crop(crop.x, crop.right) for strip in strips]

    def _framed(self) -> _Frame:
        width, height = size = self.outer_size
        palette = _Palette(self.app.theme, (*self.get_line_filters(),), self.background_colors[1])
        if self._frame is None or self._frame[:2] != (size, palette):
            above, right, below, left = self.gutter
            *top, blank = super().render_lines(Region(0, 0, width, above + 1))
            bottom = super().render_lines(Region(0, height - below, width, below))
            sides = _sides(tuple(blank), left, width - right)
            self._frame = _Frame(size, palette, top, bottom, sides)
        return self._frame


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
    spans = before, *pad(line, max(width - len(before[0] + after[0]), 0)), after
    segments = (Segment(text, _style(backdrop, role, palette)) for text, role in spans if text)
    return Strip([*left, *segments, *right])


@lru_cache(maxsize=512)
def _style(backdrop: str, role: str, palette: _Palette) -> Style | None:
    sample = [Segment(" ", style_of(f"{backdrop} {role}", palette.theme))]
    for each in palette.filters:
        sample = each.apply(sample, palette.background)
    return sample[0].style
