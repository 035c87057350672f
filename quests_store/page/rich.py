"""Fits sanitised rich content to the width of the page, and of the paper."""

import re
from collections import defaultdict
from html import unescape

from quests_store.page.elements import ATTRIBUTE, TAG, tags
from quests_store.page.ground import ground
from quests_store.page.markup import escape, tag
from quests_store.page.prose import inline

_PLAIN_CELL = re.compile(r"(?:(?<=<td>)|(?<=<th>))[^<]+(?=</t[dh]>)")
_PIXELS = re.compile(r"(\d{1,6}(?:\.\d+)?)(?:px)?", re.ASCII)
# A drawing shrinks to this share of its size, and then scrolls so that its labels stay legible.
_SMALLEST_SCALE = 0.75

_WORD = re.compile(r"([^ \t\r\n\u2e80-\uffff]+)")  # Chinese and Japanese break anywhere.
_LONGEST_WORD = 40  # A commit's id stays whole. Anything longer may break on paper.
# In pixels: the width inside a frame on A4, and generous sizes of a table's parts in print.
_PAPER, _LETTER, _PADDING = 660, 8.4, 10


def framed(markup: str) -> str:
    """Raises ``Undrawable`` if no ground suits its colours."""
    style = f"rich {ground(markup)}".strip()
    width = _least_width(markup)
    fit = f' style="--fit:{_PAPER / width:.3f}"' if width > _PAPER else ""
    return f'<div class="{style}"{fit}>{_with_whole_words(TAG.sub(_scalable, markup))}</div>'


def with_prose_cells(markup: str) -> str:
    """A table from a Markdown plan holds its code and addresses as plain text."""
    return _PLAIN_CELL.sub(lambda cell: inline(unescape(cell[0])), markup)


def _least_width(markup: str) -> float:
    """What the block needs if no word breaks. Paper cannot scroll, so there it shrinks to fit."""
    widest = 0.0
    column = drawings = 0
    letters: defaultdict[int, int] = defaultdict(int)  # Of each column's longest word.
    for name, values, text in tags(markup):
        drawings += {"svg": 1, "/svg": -1}.get(name, 0)
        if not drawings and name != "img":  # These shrink by themselves.
            widest = max(widest, *(_pixels(values.get(key, "")) for key in ("width", "min-width")))
        if name in ("td", "th"):
            column += 1
        elif name == "/tr":
            column = 0
        elif name == "/table":
            widest = max(widest, sum(n * _LETTER + _PADDING for n in letters.values()))
            letters.clear()
        if column:
            sizes = (n if n <= _LONGEST_WORD else 12 for n in map(len, _WORD.findall(text)))
            letters[column] = max(letters[column], *sizes, 2)
    return widest


def _with_whole_words(markup: str) -> str:
    """In a table, mark the dates and ranges that must not break, and the words that have to."""
    depth = {"table": 0, "svg": 0}

    def marked(found: re.Match[str]) -> str:
        name, text = found[1], found[3]
        if name.lstrip("/") in depth:
            depth[name.lstrip("/")] += -1 if name.startswith("/") else 1
        if not depth["table"] or depth["svg"]:
            return found[0]
        return f"<{name}{found[2]}>{''.join(map(_word, _WORD.split(unescape(text))))}"

    return TAG.sub(marked, markup)


def _word(text: str) -> str:
    if not _WORD.fullmatch(text):
        return escape(text)
    if len(text) > _LONGEST_WORD:
        return tag("span", "long", text)
    return tag("span", "whole", text) if re.search("[-–].", text) else escape(text)


def _scalable(found: re.Match[str]) -> str:
    if found[1] != "svg":
        return found[0]
    values = dict(ATTRIBUTE.findall(found[2]))
    width, height = _pixels(values.get("width", "")), _pixels(values.get("height", ""))
    if width and height:  # Without a viewBox, a narrower drawing is cropped and not scaled.
        values.setdefault("viewBox", f"0 0 {width:g} {height:g}")
    box = values.get("viewBox", "").replace(",", " ").split()
    if natural := width or (_pixels(box[2]) if len(box) == 4 else 0):
        values["style"] = f"--least:{natural * _SMALLEST_SCALE:.0f}px;{values.get('style', '')}"
    written = "".join(f' {key}="{value}"' for key, value in values.items())
    return f"<svg{written}>{found[3]}"


def _pixels(length: str) -> float:
    return float(found[1]) if (found := _PIXELS.fullmatch(length.strip())) else 0
