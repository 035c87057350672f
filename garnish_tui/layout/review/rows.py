"""Which lines of a file the review shows, and which old line stands beside which new one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from garnish_tui.review.file_diff import Edit, FileDiff

_SHORTEST_FOLD = 3  # A fold takes a line itself, so hiding fewer gains nothing.
_MOST_COMPARISONS = 2_500
_ALIKE = 0.4
_WORD = re.compile(r"\w+|\S")


class Row(NamedTuple):
    """Line numbers from 1, and 0 for a side that has no line here."""

    old: int
    new: int
    is_changed: bool
    near: int  # The new line at this place, or else the one that follows it.
    partner: int = 0  # In one column, the line of the other side that this one is a version of.


@dataclass(frozen=True)
class Fold:
    """Unchanged lines that are not shown."""

    old: range
    near: int
    heading: str


def rows_of(
    content: FileDiff, context: int, revealed: Sequence[range], *, side_by_side: bool
) -> Iterator[Row | Fold]:
    """``revealed`` is in old line numbers, which stay true while an agent edits the file."""
    old_end, new_end = len(content.old) + 1, len(content.new) + 1
    end = Edit(range(old_end, old_end), range(new_end, new_end))
    start = 1
    for edit in (*content.edits, end):
        gap = range(start, edit.old.start)
        shown = [*revealed]
        if edit is not end:
            shown.append(range(gap.stop - context, gap.stop))
        if content.edits and edit is not content.edits[0]:
            shown.append(range(gap.start, gap.start + context))
        yield from _unchanged(gap, edit.new.start - edit.old.start, shown, edit.heading)
        yield from _changed(edit, _pairs(content, edit), side_by_side)
        start = edit.old.stop


def _unchanged(
    gap: range, shift: int, shown: Iterable[range], heading: str
) -> Iterator[Row | Fold]:
    line = gap.start
    inside = [(max(r.start, gap.start), min(r.stop, gap.stop)) for r in shown]
    for start, stop in (*sorted(r for r in inside if r[0] < r[1]), (gap.stop, gap.stop)):
        if start - line >= _SHORTEST_FOLD:
            yield Fold(range(line, start), line + shift, heading if stop == gap.stop else "")
            line = start
        yield from (Row(old, old + shift, False, old + shift) for old in range(line, stop))
        line = max(line, stop)


def _changed(edit: Edit, pairs: dict[int, int], side_by_side: bool) -> Iterator[Row]:
    if not side_by_side:
        partners = {new: old for old, new in pairs.items()}
        yield from (Row(old, 0, True, edit.new.start, pairs.get(old, 0)) for old in edit.old)
        yield from (Row(0, new, True, new, partners.get(new, 0)) for new in edit.new)
        return
    old_start, new_start = edit.old.start, edit.new.start
    for old, new in (*pairs.items(), (edit.old.stop, edit.new.stop)):
        for left, right in zip_longest(range(old_start, old), range(new_start, new), fillvalue=0):
            yield Row(left, right, True, right or new)
        if old in pairs:
            yield Row(old, new, True, new)
        old_start, new_start = old + 1, new + 1


def _pairs(content: FileDiff, edit: Edit) -> dict[int, int]:
    """For each old line that was reworded, its new line. Both ascend."""
    comparisons = len(edit.old) * len(edit.new)
    if not 1 < comparisons <= _MOST_COMPARISONS:
        return dict(zip(edit.old, edit.new, strict=False))
    new_words = {new: set(_WORD.findall(content.new[new - 1])) for new in edit.new}
    pairs, first = {}, edit.new.start
    for old in edit.old:
        words = set(_WORD.findall(content.old[old - 1]))
        scores = (
            (len(words & new_words[new]) / (len(words | new_words[new]) or 1), -new)
            for new in range(first, edit.new.stop)
        )
        score, best = max(scores, default=(0, 0))
        if score >= _ALIKE:
            pairs[old], first = -best, 1 - best
    return pairs
