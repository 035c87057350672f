"""Finds the lines that differ between two files."""

from difflib import SequenceMatcher
from typing import NamedTuple


class Change(NamedTuple):
    """Lines of the old file, and the lines of the new file that replace them."""

    old: range
    new: range


def changes(before: list[bytes], after: list[bytes]) -> list[Change]:
    """As in GNU diff, the lines that both files begin and end with are never part of a change."""
    head = _shared_start(before, after)
    tail = _shared_start(before[head:][::-1], after[head:][::-1])
    old, new = before[head : len(before) - tail], after[head : len(after) - tail]
    return [
        Change(range(head + old_start, head + old_stop), range(head + new_start, head + new_stop))
        for tag, old_start, old_stop, new_start, new_stop in SequenceMatcher(
            None, old, new
        ).get_opcodes()
        if tag != "equal"
    ]


def _shared_start(one: list[bytes], other: list[bytes]) -> int:
    unequal = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(unequal, min(len(one), len(other)))
