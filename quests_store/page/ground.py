"""Chooses the ground on which a rich block's own colours can be read."""

import re
from functools import lru_cache
from typing import NamedTuple

from quests_store.page.elements import VOID, tags
from quests_store.page.markup import Undrawable

_COLOUR = re.compile(r"(?:rgb|hsl|hwb)a?\([^()]*\)|#?\w+", re.IGNORECASE)
_BACKGROUNDS = ("background", "background-color", "background-image")
_PAINTS = ("color", "fill", "stroke", "stop-color", *_BACKGROUNDS)
_UNSEEN_TEXT = ("title", "desc")
# Brightness runs from 0 to 1.
_LIGHT, _DARK = 1.0, 0.12
_LEAST_CONTRAST = 0.15
_WEAK = 0.4  # Text with less contrast than this would rather have the other ground.


class _Text(NamedTuple):
    """None stands for the page's own ink or ground."""

    ink: float | None = None
    behind: float | None = None
    floats: bool = False  # It may lie over a shape of any colour.

    def contrast(self, ground: float) -> float:
        ink = 1 - ground if self.ink is None else self.ink
        return abs(ink - (ground if self.behind is None else self.behind))


def ground(markup: str) -> str:
    """The class of its frame. With no colours of its own, it follows the reader's mode."""
    texts: set[_Text] = set()
    paints: list[float | None] = []
    strokes: list[float | None] = []
    open_elements = [_Text()]
    for name, values, text in tags(f"<div>{markup}</div>"):
        paints += (_brightness(values.get(paint, "")) for paint in _PAINTS)
        strokes.append(_brightness(values.get("stroke", "")))
        if name.startswith("/"):
            open_elements.pop()
        elif name not in VOID:
            open_elements.append(_inherited(open_elements[-1], name, values))
        if text.strip() and name not in _UNSEEN_TEXT:
            texts.add(open_elements[-1])
    has_image = "<img" in markup
    if not has_image and all(paint is None for paint in paints):
        return ""
    has_dark_lines = any(line is not None and line < _DARK + _LEAST_CONTRAST for line in strokes)
    wants_dark = any(text.contrast(_LIGHT) < min(_WEAK, text.contrast(_DARK)) for text in texts)
    fits_dark = all(text.contrast(_DARK) >= _LEAST_CONTRAST for text in texts)
    if wants_dark and fits_dark and not has_dark_lines:
        return "on-dark"
    if any(text.contrast(_LIGHT) < _LEAST_CONTRAST and not text.floats for text in texts):
        raise Undrawable("some of its text would have the colour of its ground")
    return "on-light"


def _inherited(parent: _Text, name: str, values: dict[str, str]) -> _Text:
    ink = _brightness(f"{values.get('fill', '')} {values.get('color', '')}")
    behind = _brightness(" ".join(values.get(each, "") for each in _BACKGROUNDS))
    return _Text(
        parent.ink if ink is None else ink,
        parent.behind if behind is None else behind,
        parent.floats or name == "svg" or values.get("position") == "absolute",
    )


@lru_cache(maxsize=1024)
def _brightness(value: str) -> float | None:
    """Of the first colour in a CSS value that hides what is behind it."""
    for word in _COLOUR.findall(value):
        from tinycss2.color4 import Color, parse_color  # Many blocks have no colour at all.

        colour = parse_color(word)
        if isinstance(colour, Color) and colour.alpha >= 0.5:
            red, green, blue = colour.to("srgb").coordinates
            return float(0.3 * red + 0.59 * green + 0.11 * blue)
    return None
