"""A sheet is the content of a pane: lines, and the ranges of them (stops) that a cursor selects."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from garnish_tui.layout.lines import Line, hang, highlighted, wrap

_WIDEST_MARGIN = 4


class Stop(NamedTuple):
    key: Hashable
    start: int
    end: int


class Sheet:
    title = ""  # What its pane is called once the first line has scrolled away.
    # By a stop's key, the id of the action that a click on the box at its start performs.
    boxes: Mapping[Hashable, str] = {}

    def __init__(self, lines: Iterable[Line] = ()) -> None:
        self._lines: list[Line] = list(lines)
        self._stops: list[Stop] = []
        self.stops: Sequence[Stop] = self._stops

    def __len__(self) -> int:
        return len(self._lines)

    def line(self, number: int) -> Line:
        return self._lines[number]

    def position_of(self, key: Hashable) -> int | None:
        """Among the stops."""
        return next((n for n, stop in enumerate(self.stops) if stop.key == key), None)

    def add(self, lines: Iterable[Line], stop: Hashable = None) -> None:
        start = len(self._lines)
        self._lines += lines
        if stop is not None:
            self._stops.append(Stop(stop, start, len(self._lines)))

    def gap(self) -> None:
        if self._lines and self._lines[-1]:
            self._lines.append([])


class LazySheet(Sheet):
    """For long lists: a line is only made when it comes into view."""

    def __init__(self, length: int, stops: list[Stop], draw: Callable[[int], Line]) -> None:
        self._length, self.stops, self._draw = length, stops, draw

    def __len__(self) -> int:
        return self._length

    def line(self, number: int) -> Line:
        return self._draw(number)


class _Highlighted(Sheet):
    def __init__(self, sheet: Sheet, words: Sequence[str]) -> None:
        self._sheet, self._words, self.stops = sheet, words, sheet.stops
        self.title = sheet.title
        self.boxes = sheet.boxes

    def __len__(self) -> int:
        return len(self._sheet)

    def line(self, number: int) -> Line:
        return highlighted(self._sheet.line(number), self._words)

    def position_of(self, key: Hashable) -> int | None:
        return self._sheet.position_of(key)


def paragraph_sheet(paragraphs: Iterable[Line], width: int) -> Sheet:
    """A dialog's text. A short first span that ends in a space is a margin, such as a mark."""
    sheet = Sheet([[]])
    for spans in paragraphs:
        margin = spans[0][0] if len(spans) > 1 else ""
        has_margin = margin.endswith(" ") and len(margin) <= _WIDEST_MARGIN
        sheet.add(hang(spans[:1], spans[1:], width) if has_margin else wrap(spans, width))
    return sheet


def with_highlights(sheet: Sheet, words: Sequence[str]) -> Sheet:
    return _Highlighted(sheet, words) if words else sheet
