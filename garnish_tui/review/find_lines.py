"""Finding lines again after their file has changed, from their text and their surroundings alone.

Indentation and spacing do not count. Where the evidence fits two places, neither is chosen.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from hashlib import sha256
from itertools import islice, takewhile

from quests_store.model import Surroundings

_COMPARED_CHARACTERS = 200
_DEEPEST = 40  # Lines of surroundings.
_MOST_OTHERS = 20
_DISTINCTIVE_LETTERS = 16  # A shorter text, such as ``return None``, may be written anew.
_STEPS = {"above": -1, "below": 1}

# How sure a match is.
NO_MATCH, BY_TEXT, BY_ONE_SIDE, BY_ATTACHED_SIDE, BY_BOTH_SIDES = range(5)


class Text:
    def __init__(self, content: str) -> None:
        self._content = content

    @cached_property
    def lines(self) -> list[str]:
        """Numbered as git numbers them: only a line feed ends a line."""
        lines = self._content.removesuffix("\n").split("\n") if self._content else []
        return [line.removesuffix("\r") for line in lines]

    @cached_property
    def _compared(self) -> list[str]:
        return _compared(self.lines)

    def starts_of(self, lines: Sequence[str]) -> list[int]:
        """Each index at which the file holds these lines."""
        wanted = _compared(lines)
        if max(" ".join(wanted).split(), key=len, default="") not in self._content:
            return []
        starts = (n for n, line in enumerate(self._compared) if line == wanted[0])
        return [n for n in starts if self._compared[n : n + len(wanted)] == wanted]

    def beside(self, start: int, length: int, side: str) -> Iterator[str]:
        """The lines on one side, nearest first."""
        end = -1 if side == "above" else len(self._compared)
        begin = start - 1 if side == "above" else start + length
        return (self._compared[n] for n in range(begin, end, _STEPS[side]))

    def digest(self, start: int, length: int, side: str, depth: int) -> str:
        near = islice(filter(None, self.beside(start, length, side)), depth)
        content = "\n".join([side, *near]).encode(errors="replace")
        return f"{depth}:{sha256(content).hexdigest()[:8]}"


def describe(text: Text, start: int, length: int, other_files: Iterable[Text]) -> Surroundings:
    lines = text.lines[start : start + length]
    twins = [(text, n) for n in text.starts_of(lines) if n != start]
    elsewhere = [(other, n) for other in other_files for n in other.starts_of(lines)]
    digests, attached, others = {}, [], set()
    for side in _STEPS:
        block = list(takewhile(bool, islice(text.beside(start, length, side), _DEEPEST)))
        for depth in range(_least_depth(block), _DEEPEST + 1):
            digest = text.digest(start, length, side, depth)
            if all(text.digest(n, length, side, depth) != digest for _, n in twins):
                digests[side] = digest
                break
        if side in digests and depth <= len(block):
            attached.append(side)
        if len(twins) + len(elsewhere) <= _MOST_OTHERS:
            others |= {other.digest(n, length, side, depth) for other, n in twins + elsewhere}
    return Surroundings(
        above=digests.get("above", ""),
        below=digests.get("below", ""),
        attached=attached[0] if len(attached) == 1 else "",
        twins=len(twins),
        elsewhere=len(elsewhere),
        others=tuple(sorted(others)),
    )


def sureness(
    text: Text, start: int, lines: Sequence[str], was: Surroundings, *, is_same_file: bool
) -> int:
    """How sure it is that the lines at ``start`` are those that ``was`` describes."""
    rivals = was.twins + (0 if is_same_file else was.elsewhere)
    are_rivals_known = not rivals or bool(was.others)
    matching, is_like_a_rival = [], False
    for side, digest in (("above", was.above), ("below", was.below)):
        depth = digest.partition(":")[0]
        if not (depth.isdecimal() and len(depth) < 4):
            continue
        now = text.digest(start, len(lines), side, int(depth))
        is_shared = now in was.others or not are_rivals_known
        if now != digest:
            is_like_a_rival |= bool(rivals) and is_shared
        elif is_same_file or not (was.elsewhere and is_shared):
            matching.append(side)
    if len(matching) == len(_STEPS):
        return BY_BOTH_SIDES
    if was.attached in matching:
        return BY_ATTACHED_SIDE
    if _is_distinctive(lines) and not rivals:
        return BY_ONE_SIDE if matching else BY_TEXT
    # When a block is deleted, its neighbour inherits what lay beyond the blank line.
    is_inherited = is_like_a_rival or was.attached or (rivals and not (was.above and was.below))
    return BY_ONE_SIDE if matching and not is_inherited else NO_MATCH


def _least_depth(block: Sequence[str]) -> int:
    """Enough of the adjoining lines that new code is unlikely to repeat them."""
    depths = range(1, len(block) + 1)
    return next((depth for depth in depths if _is_distinctive(block[:depth])), len(block) or 1)


def _is_distinctive(lines: Sequence[str]) -> bool:
    return sum(map(str.isalnum, "".join(lines))) >= _DISTINCTIVE_LETTERS


def _compared(lines: Iterable[str]) -> list[str]:
    return [" ".join(line.split())[:_COMPARED_CHARACTERS] for line in lines]
