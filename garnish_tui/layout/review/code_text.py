"""One line of code as it is drawn: its changed words marked, and nothing in it hidden or active."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from rich.cells import cell_len

from garnish_tui.layout.lines import Line, plain

Stretch = tuple[int, int]  # Of characters: the first, and the one after the last.

TAB = 4
_TOKEN = re.compile(r"\w+| +|.", re.DOTALL)
_WORD_START = re.compile(r"\b\w+$")
_LONGEST_KEPT_WHOLE = 20
_MOST_TOKENS = 400
_ALIKE = 0.4


def changed_words(old: str, new: str) -> tuple[list[Stretch], list[Stretch]]:
    """Nothing for lines that have little in common, where marks would only be noise."""
    sides = _TOKEN.findall(old), _TOKEN.findall(new)
    if max(map(len, sides)) > _MOST_TOKENS:
        return [], []
    old_at, new_at = ([0, *accumulate(map(len, tokens))] for tokens in sides)
    removed: list[Stretch] = []
    added: list[Stretch] = []
    shared = 0
    for tag, a, b, c, d in SequenceMatcher(None, *sides, autojunk=False).get_opcodes():
        if tag == "equal":
            shared += len(old[old_at[a] : old_at[b]].strip())
        else:
            _extend(removed, old, old_at[a], old_at[b])
            _extend(added, new, new_at[c], new_at[d])
    is_alike = shared >= _ALIKE * min(len(old.strip()), len(new.strip()))
    return (removed, added) if is_alike else ([], [])


def _extend(stretches: list[Stretch], text: str, start: int, stop: int) -> None:
    if start < stop:
        if stretches and not text[stretches[-1][1] : start].strip():
            start = stretches.pop()[0]
        stretches.append((start, stop))


def marked(line: Line, stretches: Sequence[Stretch], role: str) -> Line:
    """The stretches, which ascend, gain the role."""
    if not stretches:
        return line
    result: Line = []
    offset = 0
    for text, roles in line:
        done = 0
        for start, stop in stretches:
            start, stop = max(start - offset, 0), min(stop - offset, len(text))
            if start < stop:
                result += (text[done:start], roles), (text[start:stop], f"{roles} {role}")
                done = stop
        result.append((text[done:], roles))
        offset += len(text)
    return [span for span in result if span[0]]


def visible(line: Line) -> Line:
    """Tabs become spaces, and each character that cannot be seen becomes a name for it."""
    if all(text.isprintable() for text, _ in line):
        return line
    result: Line = []
    column = 0
    for text, role in line:
        for piece in _pieces(text):
            if piece == "\t":
                lead = "→" if "_word" in role else " "  # Or a change to spaces would not show.
                result.append((lead.ljust(TAB - column % TAB), role))
            elif piece.isprintable():
                result.append((piece, role))
            else:
                result.append((_name(piece), f"{role} warn underline"))
            column += cell_len(result[-1][0])
    return result


def _pieces(text: str) -> Iterable[str]:
    for part in filter(None, re.split("(\t)", text)):
        yield from [part] if part.isprintable() else part


def _name(character: str) -> str:
    code = ord(character)
    if code < 0x20:
        return f"^{chr(code + 0x40)}"
    return f"<0x{code - 0xDC00:02X}>" if 0xDC80 <= code <= 0xDCFF else f"<U+{code:04X}>"


def folded(line: Line, width: int, shade: str = "") -> list[Line]:
    """Cut a visible line into rows. Unlike wrapping, this keeps every space.

    Each row has the line's indent, as far as that leaves half of the width.
    """
    text = plain(line)
    indent = min(len(text) - len(text.lstrip(" →")), width // 2)
    if not indent:
        return _rows(line, width)
    head, rest = _split(line, indent)
    first, *others = _rows(rest, width - indent)
    return [head + first, *([(" " * indent, shade), *row] for row in others)]


def _split(line: Line, at: int) -> tuple[Line, Line]:
    head: Line = []
    rest: Line = []
    for text, role in line:
        head += [(text[:at], role)] if at else []
        rest += [(text[at:], role)] if text[at:] else []
        at = max(at - len(text), 0)
    return head, rest


def _rows(line: Line, width: int) -> list[Line]:
    rows: list[Line] = [[]]
    widths = _row_widths(plain(line), width)
    room = next(widths, width)
    for text, role in line:
        start = 0
        while start < len(text):
            piece = text[start : start + max(room, 1)]
            while (cells := cell_len(piece)) > room and piece:
                piece = piece[:-1]
            if piece:
                rows[-1].append((piece, role))
                start, room = start + len(piece), room - cells
            else:
                rows.append([])
                room = next(widths, width)
    return rows


def _row_widths(text: str, width: int) -> Iterator[int]:
    """Rows end before a word, not in it, as long as that adds no row: a page counts on that."""
    if len(text) <= width or not text.isascii():
        return
    start, spare = 0, -len(text) % width
    while (end := start + width) < len(text):
        earliest = end - min(spare, _LONGEST_KEPT_WHOLE, width // 2)
        word = _WORD_START.search(text, earliest, end + 1)
        moved = end - word.start() if word else 0
        yield width - moved
        start, spare = end - moved, spare - moved
