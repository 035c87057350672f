"""Nested bullets. The format has none, so they are lines of their list item's text.

An anchor can only name the item. A comment on a bullet also starts with a quotation of it,
which any reader of the format shows.
"""

import re
from typing import NamedTuple

_BULLET = re.compile(r"(?P<indent> *+)(?P<marker>[-*+•]|\d{1,9}[.)]) +(?=\S)")
_FENCE = re.compile(r" *+```[^`]*+$")
_QUOTED_CHARACTERS = 80


class Bullet(NamedTuple):
    indent: int  # In spaces, from the start of the item's text.
    marker: str  # Empty for the item's own text.
    text: str
    quotation: str = ""  # Of the bullets that lead to it, so that like ones are told apart.


def bullets(item: str) -> list[Bullet]:
    """The item's own text, and then each bullet under it."""
    first, *rest = item.split("\n")
    starts, texts = [(0, "")], [[first]]
    in_fence = bool(_FENCE.match(first))
    for line in rest:
        if not in_fence and (found := _BULLET.match(line)):
            starts.append((len(found["indent"]), found["marker"]))
            texts.append([line[found.end() :]])
        else:
            indent, marker = starts[-1]
            texts[-1].append(line.removeprefix(" " * (indent + len(marker) + 1) if marker else ""))
        in_fence ^= bool(_FENCE.match(texts[-1][-1]))
    cut = [Bullet(0, "", "\n".join(texts[0]))]
    path: list[tuple[int, str]] = []
    for (indent, marker), lines in zip(starts[1:], texts[1:], strict=True):
        path = [*(each for each in path if each[0] < indent), (indent, _start_of(lines[0]))]
        quotation = f"> {' › '.join(words for _, words in path)}\n\n"
        cut.append(Bullet(indent, marker, "\n".join(lines), quotation))
    return cut


def _start_of(line: str) -> str:
    words = " ".join(line.split())
    return words if len(words) <= _QUOTED_CHARACTERS else f"{words[:_QUOTED_CHARACTERS]}…"
