"""A list of two-line entries under headings. Only what comes into view is laid out."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from garnish_tui.layout.lines import Line
from garnish_tui.layout.sheet import Sheet, Stop

_ENTRY_LINES = 2


class _Group(NamedTuple):
    name: str
    size: int
    first: int  # The position of its first entry.
    top: int  # The line of its banner or else its heading.
    start: int  # The line of its first entry.


class GroupedList(Sheet):
    def __init__(
        self,
        keys: Sequence[str],
        groups: Iterable[tuple[str, int]],
        title: Callable[[str, int], Line],
        draw: Callable[[str], list[Line]],
        banners: Mapping[str, Line] | None = None,
    ) -> None:
        """``groups`` has each name and size, which go to ``title``. Some may have a banner."""
        self._keys, self._title, self._draw, self._banners = keys, title, draw, banners or {}
        self._groups: list[_Group] = []
        self._length = first = 0
        for name, size in groups:
            top = self._length + bool(self._groups)
            start = top + 1 + (name in self._banners)
            self._groups.append(_Group(name, size, first, top, start))
            self._length, first = start + size * _ENTRY_LINES, first + size
        self.stops = _Stops(keys, self._groups)

    def __len__(self) -> int:
        return self._length

    def line(self, number: int) -> Line:
        group = self._groups[bisect_right(self._groups, number, key=attrgetter("top")) - 1]
        if number == group.start - 1:
            return self._title(group.name, group.size)
        if number < group.start:
            return self._banners[group.name]
        entry, line = divmod(number - group.start, _ENTRY_LINES)
        return self._draw(self._keys[group.first + entry])[line] if entry < group.size else []

    def position_of(self, key: Hashable) -> int | None:
        try:
            return self._keys.index(key)
        except ValueError:
            return None


class _Stops(Sequence[Stop]):
    def __init__(self, keys: Sequence[str], groups: Sequence[_Group]) -> None:
        self._keys, self._groups = keys, groups

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, position: Any) -> Any:
        position = range(len(self._keys))[position]
        group = self._groups[bisect_right(self._groups, position, key=attrgetter("first")) - 1]
        start = group.start + (position - group.first) * _ENTRY_LINES
        return Stop(self._keys[position], start, start + _ENTRY_LINES)
