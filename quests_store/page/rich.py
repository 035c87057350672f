"""Fits sanitised rich content to the page's colours and width.

In sanitised markup every ``<`` starts a tag and every attribute is in double quotes, so patterns
can find them.
"""

import re
from html import unescape

from quests_store.page.prose import inline

_TAG = re.compile(r'<(\w+)((?: [\w-]+="[^"]*")*)>')
_ATTRIBUTE = re.compile(r' ([\w-]+)="([^"]*)"')
_PLAIN_CELL = re.compile(r"(?:(?<=<td>)|(?<=<th>))[^<]+(?=</t[dh]>)")
_PAINTS = ("color", "background-color", "fill", "stroke", "stop-color")
_NO_COLOUR = ("", "none", "currentcolor", "inherit", "transparent")
_PIXELS = re.compile(r"(\d{1,6}(?:\.\d+)?)(?:px)?", re.ASCII)
_HEX = re.compile(r"#([0-9a-f]{3}|[0-9a-f]{6})")
# A drawing shrinks to this share of its size, and then scrolls so that its labels stay legible.
_SMALLEST_SCALE = 0.75


def framed(markup: str) -> str:
    return f'<div class="rich{_ground(markup)}">{_TAG.sub(_scalable, markup)}</div>'


def with_prose_cells(markup: str) -> str:
    """A table from a Markdown plan holds its code and addresses as plain text."""
    return _PLAIN_CELL.sub(lambda cell: inline(unescape(cell[0])), markup)


def _ground(markup: str) -> str:
    """Content that has colours of its own keeps the ground that they were chosen for."""
    colours, has_text_colour = [], False
    for name, written in _TAG.findall(markup):
        values = dict(_ATTRIBUTE.findall(written))
        declared = (part.partition(":") for part in values.get("style", "").split(";"))
        values |= {key.strip().lower(): value for key, _, value in declared}
        if name == "img":
            return " on-light"
        for paint in _PAINTS:
            if (colour := values.get(paint, "").strip().lower()) not in _NO_COLOUR:
                colours.append(colour if paint != "background-color" else "")
                has_text_colour |= paint == "color" or name in ("text", "tspan")
    if not colours:
        return ""
    return " on-dark" if has_text_colour and all(map(_is_pale, colours)) else " on-light"


def _is_pale(colour: str) -> bool:
    if not (found := _HEX.fullmatch(colour)):
        return colour == "white"
    digits = found[1] if len(found[1]) == 6 else "".join(digit * 2 for digit in found[1])
    red, green, blue = bytes.fromhex(digits)
    return 0.3 * red + 0.59 * green + 0.11 * blue > 150


def _scalable(found: re.Match[str]) -> str:
    if found[1] != "svg":
        return found[0]
    values = dict(_ATTRIBUTE.findall(found[2]))
    width, height = _pixels(values.get("width", "")), _pixels(values.get("height", ""))
    if width and height:  # Without a viewBox, a narrower drawing is cropped and not scaled.
        values.setdefault("viewBox", f"0 0 {width:g} {height:g}")
    box = values.get("viewBox", "").replace(",", " ").split()
    if natural := width or (_pixels(box[2]) if len(box) == 4 else 0):
        values["style"] = f"--least:{natural * _SMALLEST_SCALE:.0f}px;{values.get('style', '')}"
    return "<svg" + "".join(f' {key}="{value}"' for key, value in values.items()) + ">"


def _pixels(length: str) -> float:
    return float(found[1]) if (found := _PIXELS.fullmatch(length.strip())) else 0
