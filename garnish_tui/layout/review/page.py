"""One file's diff as a sheet. A line of code is only drawn when it comes into view."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import islice, zip_longest
from typing import NamedTuple

from rich.cells import cell_len

from garnish_tui.layout.lines import Line, pad, wrap
from garnish_tui.layout.review import notes
from garnish_tui.layout.review.code_text import TAB, changed_words, folded, marked, visible
from garnish_tui.layout.review.rows import Fold, Row, rows_of
from garnish_tui.layout.review.syntax import Syntax
from garnish_tui.layout.sheet import Sheet, Stop
from garnish_tui.review.code_comments import Located
from garnish_tui.review.file_diff import Edit, FileDiff, line_after
from garnish_tui.review.pointers import Pointer, leftovers
from quests_store.questions import in_thread_order, reply_to

OLD, NEW = 0, 1  # The sides, which are also the first two fields of a row.
SUMMARY = "summary"  # The stop of a file that is not shown.

_NO_NEWLINE = " ⊘ no newline at the end"
_AROUND_COMMENTS = 2
_SIDE_BY_SIDE_FROM = 100  # Columns.
_MOST_MATCHES = 200  # In one line.
_PREPARED_LINES, _MOST_PREPARED_STEPS = 25, 40


@dataclass(frozen=True)
class CommentStop:
    id: str


class Shape(NamedTuple):
    width: int
    side_by_side: bool | None = False  # None: if no line has to be wrapped for it.
    context: int = 3
    revealed: tuple[range, ...] = ()
    # The old side is an earlier review, so comments on the base's lines have no place in it.
    is_since_review: bool = False


class Source:
    """A file's content with its highlighting, which outlives any one page of it."""

    def __init__(self, content: FileDiff) -> None:
        self.content = content
        self.lines = content.old, content.new
        self.syntax = (
            Syntax(content.file.old_path, content.old),
            Syntax(content.file.path, content.new),
        )
        self.leftovers = [*leftovers(content)]
        ended = [line for side in self.lines for line in side if line.endswith("\n")]
        self.is_crlf = bool(ended) and all(line.endswith("\r\n") for line in ended)

    def text(self, side: int, number: int) -> str:
        """A carriage return stays, to be shown, unless every line has one."""
        return self.lines[side][number - 1].removesuffix("\r\n" if self.is_crlf else "\n")


class Page(Sheet):
    def __init__(
        self,
        source: Source | None,
        comments: Sequence[Located],
        shape: Shape,
        now: datetime,
        unheld: Sequence[Pointer] = (),
    ) -> None:
        """Without a source, the file has only comments."""
        super().__init__()
        self.source = source
        self.comments = {CommentStop(each.comment.id): each for each in comments}
        self._near: list[int] = []  # For each stop, the new line at its place.
        self._words: dict[Hashable, list[Line]] = {}
        self._pointers: dict[int, list[Pointer]] = {}  # By new line.
        for pointer in (*unheld, *(source.leftovers if source else ())):
            self._pointers.setdefault(pointer.line, []).append(pointer)
        self._row_lines = lru_cache(maxsize=512)(self._draw_row)
        content = source.content if source else None
        sizes = (len(content.old), len(content.new)) if content else (0, 0)
        self._sides = [side for side in (OLD, NEW) if sizes[side]]
        self._digits = max(len(str(max(sizes))), 3)
        is_wanted = self._fits_in_half(shape) if shape.side_by_side is None else shape.side_by_side
        self.side_by_side = is_wanted and all(sizes)
        columns = 1 if self.side_by_side else max(len(self._sides), 1)
        self._gutter = columns * (self._digits + 1) + 2
        self._width = shape.width
        self._room = max(
            ((shape.width - 1) // 2 if self.side_by_side else shape.width) - self._gutter, 4
        )
        if source:
            self._head = notes.fact_lines(source.content, shape.width, is_crlf=source.is_crlf)
        else:
            where = "since your last review" if shape.is_since_review else "in this file now"
            self._head = wrap([(f" There is no change {where}.", "muted")], shape.width)
        self._length = len(self._head)
        self._lay_out(comments, shape, sizes, now)

    def __len__(self) -> int:
        return self._length

    def line(self, number: int) -> Line:
        return self.drawn(number)

    def drawn(self, number: int, selected: int | None = None, sought: str = "") -> Line:
        """``selected`` is the side that the cursor is on, if it is on this line."""
        if number < len(self._head):
            return self._head[number]
        key, start, end = self.stops[bisect_right(self.stops, number, key=lambda s: s.start) - 1]
        if isinstance(key, Row):
            if end - number <= len(said := self._words.get(key, ())):
                return said[number - end]
            lines = self._row_lines(key, selected, sought, not any(self.uncoloured([key])))
            return lines[number - start] if number - start < len(lines) else []
        return self._words[key][number - start]

    def near(self, index: int) -> int:
        return self._near[index]

    def index_near(self, line: int) -> int:
        """The stop with this new line, or the fold that hides it."""
        index = max(bisect_right(self._near, line) - 1, 0)
        while index and isinstance(self.stops[index].key, CommentStop):
            index -= 1
        return index

    def hunks(self) -> list[int]:
        """The first stop of each run of changed lines."""
        starts, is_inside = [], False
        for index, (key, _, _) in enumerate(self.stops):
            if not isinstance(key, CommentStop):
                was_inside, is_inside = is_inside, isinstance(key, Row) and key.is_changed
                starts += [index] if is_inside and not was_inside else []
        return starts

    def comment_stops(self) -> list[int]:
        return [n for n, stop in enumerate(self.stops) if isinstance(stop.key, CommentStop)]

    def pointer_stops(self) -> list[int]:
        rows = ((n, stop.key) for n, stop in enumerate(self.stops))
        return [n for n, row in rows if isinstance(row, Row) and row.new in self._pointers]

    def matches(self, sought: str) -> list[int]:
        if not (self.source and sought):
            return []
        search, (old, new) = _pattern(sought).search, self.source.lines
        return [
            index
            for index, (row, _, _) in enumerate(self.stops)
            if isinstance(row, Row)
            and ((row.new and search(new[row.new - 1])) or (row.old and search(old[row.old - 1])))
        ]

    def uncoloured(self, keys: Sequence[Hashable]) -> Iterator[Syntax]:
        """The highlighting that has yet to reach these stops. Unchanged lines use the new side."""
        for row in keys:
            if self.source and isinstance(row, Row):
                for syntax, number in zip(
                    self.source.syntax, (row.old * row.is_changed, row.new), strict=True
                ):
                    if not syntax.has_reached(number):
                        yield syntax

    def prepare(self, height: int) -> None:
        """Highlight and draw the first lines before they are wanted. This is slow."""
        keys = [stop.key for stop in self.stops[:height]]
        # A first edit far down takes long to reach, and its file may never be looked at.
        for syntax in islice(self.uncoloured(keys), _MOST_PREPARED_STEPS):
            syntax.advance(_PREPARED_LINES)
        for number in range(min(height, len(self))):
            self.drawn(number)

    # Laying out.

    def _fits_in_half(self, shape: Shape) -> bool:
        """It goes by the hunks as they are first shown, so that unfolding keeps the layout."""
        if not self.source or shape.width < _SIDE_BY_SIDE_FROM:
            return False
        room, around = (shape.width - 1) // 2 - self._digits - 3, Shape(0).context
        return all(
            cell_len(line.rstrip("\r\n").expandtabs(TAB)) <= room
            for edit in self.source.content.edits
            for lines, numbers in zip(self.source.lines, (edit.old, edit.new), strict=True)
            for line in lines[max(numbers.start - 1 - around, 0) : numbers.stop - 1 + around]
        )

    def _lay_out(
        self, comments: Sequence[Located], shape: Shape, sizes: tuple[int, int], now: datetime
    ) -> None:
        by_id = {each.comment.id: each for each in comments}

        def add_comment(located: Located, near: int, *, quotes: bool) -> None:
            indent = 1 if quotes else self._gutter - 2
            if self.side_by_side and not (quotes or located.removed):
                indent += shape.width - self._gutter - self._room
            if reply_to(located.comment) in by_id:
                indent, quotes = indent + 2, False
            lines = notes.comment_lines(located, indent, shape.width, now, quotes=quotes)
            self._add_words(CommentStop(located.comment.id), lines, near)

        content = self.source.content if self.source else None
        if content and content.withheld:
            self._add_words(SUMMARY, notes.summary_lines(content, shape.width), 0)
        under: dict[tuple[int, int], list[Located]] = defaultdict(list)
        revealed = [*shape.revealed]
        back = [Edit(edit.new, edit.old) for edit in content.edits] if content else []
        for comment in in_thread_order(each.comment for each in comments):
            each = by_id[comment.id]
            side = OLD if each.removed else NEW
            has_lines = 0 < each.last <= sizes[side] and not (shape.is_since_review and side == OLD)
            if each.outdated or not has_lines:
                add_comment(each, 0, quotes=True)
                continue
            under[side, each.last].append(each)
            first, last = (line_after(back * side, line) for line in (each.first, each.last))
            revealed.append(range(first - _AROUND_COMMENTS, last + _AROUND_COMMENTS + 1))
        if content is None:
            return
        pointed = (line_after(back, line) for line in self._pointers)
        revealed += (range(line, line + 1) for line in pointed)
        for row in rows_of(content, shape.context, revealed, side_by_side=self.side_by_side):
            if isinstance(row, Fold):
                self._add_words(row, [notes.fold_line(row, self._gutter, shape.width)], row.near)
                continue
            height = max(self._height(OLD, row.old), self._height(NEW, row.new))
            if pointers := self._pointers.get(row.new):
                indent = shape.width - self._room - 3 if self.side_by_side else self._gutter - 3
                self._words[row] = notes.pointer_lines(pointers, indent, shape.width)
                height += len(self._words[row])
            self._add(row, height, row.near)
            if under:
                for each in (*under.get((OLD, row.old), ()), *under.get((NEW, row.new), ())):
                    add_comment(each, row.near, quotes=False)

    def _add(self, key: Hashable, height: int, near: int) -> None:
        self._stops.append(Stop(key, self._length, self._length + height))
        self._near.append(near)
        self._length += height

    def _add_words(self, key: Hashable, lines: list[Line], near: int) -> None:
        self._words[key] = lines
        self._add(key, len(lines), near)

    def _height(self, side: int, number: int) -> int:
        if not (number and self.source):
            return 1
        line = self.source.lines[side][number - 1]
        is_plain = line.isascii() and line[-1] == "\n" and line[:-1].isprintable()
        if is_plain and len(line) - 1 <= self._room:
            return 1
        return len(self._fold(side, number, [(self.source.text(side, number), "")]))

    def _fold(self, side: int, number: int, spans: Line, shade: str = "") -> list[Line]:
        is_ended = not self.source or self.source.lines[side][number - 1].endswith("\n")
        ending = [] if is_ended else [(_NO_NEWLINE, f"muted {shade}")]
        return folded(visible(spans) + ending, self._room, shade)

    # Drawing.

    def _draw_row(self, row: Row, selected: int | None, sought: str, _: bool) -> list[Line]:
        """The last argument keeps a row that is not coloured yet from staying in the cache."""
        if not self.side_by_side:
            side = NEW if row.new else OLD
            return self._cell(row, side, self._sides, selected is not None, sought)
        if selected is not None and not row[selected]:
            selected = 1 - selected
        left, right = (self._cell(row, s, [s], s == selected, sought) for s in (OLD, NEW))
        blank = [(" " * (self._gutter + self._room), "")]
        rule = ("│".rjust(2 - self._width % 2), "rule")
        return [[*a, rule, *b] for a, b in zip_longest(left, right, fillvalue=blank)]

    def _cell(
        self, row: Row, side: int, numbered: Sequence[int], is_selected: bool, sought: str
    ) -> list[Line]:
        if not (row[side] and self.source):
            return []
        number, text = row[side], self.source.text(side, row[side])
        shade = ("removed", "added")[side] if row.is_changed else ""
        syntax = self.source.syntax[side if shade else NEW].spans(
            number if shade else row.new, text
        )
        spans = [(piece, f"{role} {shade}") for piece, role in syntax]
        if shade and (partner := row.partner or row[1 - side]):
            other = self.source.text(1 - side, partner)
            words = changed_words(*((other, text) if side == NEW else (text, other)))[side]
            spans = marked(spans, words, f"title {shade}_word bold")
        if sought:
            found = [match.span() for match in _pattern(sought).finditer(text)]
            spans = marked(spans, found[:_MOST_MATCHES], "background warn reverse")
        colour = ("bad", "good")[side] if shade else "faint"
        numbers = "".join(f"{row[each] or '':>{self._digits}} " for each in numbered)
        number_role = "accent reverse bold" if is_selected else f"{colour} {shade}"
        sign = ("− ", "+ ")[side] if shade else "  "
        first = [(numbers, number_role), (sign, f"{colour} {shade} bold")]
        rest = [("↪ ".rjust(len(numbers)), number_role), first[1]]
        if side == NEW and (pointers := self._pointers.get(number)):
            mark, role = notes.POINTER_MARKS[pointers[0].kind]
            first[:1] = [(numbers[:-1], number_role), (mark, f"{role} reverse bold")]
        return [
            [*(rest if n else first), *pad(piece, self._room, shade)]
            for n, piece in enumerate(self._fold(side, number, spans, shade))
        ]


def _pattern(sought: str) -> re.Pattern[str]:
    return re.compile(re.escape(sought), re.IGNORECASE)
