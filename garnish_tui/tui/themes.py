"""The themes. Layouts give text a role, such as ``warn``, and a theme gives it a colour."""

from functools import cache
from typing import Any

from rich.style import Style
from textual.app import App
from textual.theme import BUILTIN_THEMES, Theme

_COLOURS = {
    "dark": {
        "background": "#14171c",
        "surface": "#1c2028",
        "selected": "#273040",
        "inactive": "#1d222b",
        "text": "#cdd3de",
        "title": "#eef1f6",
        "muted": "#939dae",
        "faint": "#7c8699",
        "rule": "#333a47",
        "accent": "#7fd1b9",
        "good": "#8fd17f",
        "bad": "#f4827f",
        "warn": "#e8c06d",
        "info": "#7fb4f4",
        "note": "#cba3f0",
        "string": "#dcb48c",
        "code": "#2b2f38",
        "ticks": "#2b2f38",
        "added": "#182b22",
        "added_word": "#27583a",
        "removed": "#321d22",
        "removed_word": "#6e2c33",
    },
    "light": {
        "background": "#fbfaf7",
        "surface": "#f0eee8",
        "selected": "#dde9e6",
        "inactive": "#efeee9",
        "text": "#2c313a",
        "title": "#14171c",
        "muted": "#5c6573",
        "faint": "#6b7380",
        "rule": "#d3d1ca",
        "accent": "#0b7562",
        "good": "#2a7a22",
        "bad": "#bf2f2b",
        "warn": "#8f6200",
        "info": "#1f62b8",
        "note": "#7c3fb5",
        "string": "#85501c",
        "code": "#ece8dd",
        "ticks": "#ece8dd",
        "added": "#e6f5e1",
        "added_word": "#b2e3aa",
        "removed": "#fdeae7",
        "removed_word": "#f8bdb6",
    },
}
_TERMINAL_STYLES = {
    **dict.fromkeys(("background", "text", "title", "surface", "inactive", "code"), "none"),
    **dict.fromkeys(("muted", "faint", "rule", "ticks"), "dim"),
    "selected": "bold",
    "accent": "cyan",
    "good": "green",
    "bad": "red",
    "warn": "yellow",
    "info": "blue",
    "note": "magenta",
    "string": "yellow",
    "added": "green",
    "added_word": "reverse",
    "removed": "red",
    "removed_word": "reverse",
}
_BACKGROUNDS = (
    *("background", "surface", "selected", "inactive", "code", "ticks"),
    *("added", "added_word", "removed", "removed_word"),
)

NAMES = ("dark", "light", "terminal")


def why_off(app: App[Any]) -> str:
    """Why only the terminal theme can be used, or nothing if they all can."""
    if app.no_color:
        return "NO_COLOR is set"
    # Rounded to 16 colours, the selected row's background and its text become the same grey.
    return "this terminal has only 16 colours" if app.console.color_system == "standard" else ""


@cache
def style_of(roles: str, theme: str) -> Style:
    """A word that is not a role is a Rich style, such as ``bold`` or a colour of gate output."""
    style = Style()
    words = iter(f"background text {roles}".split())
    for word in words:
        if word == "on":
            word = f"on {next(words)}"
        elif theme == "terminal":
            word = _TERMINAL_STYLES.get(word, word)
        elif colour := _COLOURS[theme].get(word):
            word = f"on {colour}" if word in _BACKGROUNDS else colour
        style += Style.parse(word)
    return style


def textual_theme(name: str) -> Theme:
    """The same colours for what Textual draws: borders, inputs and toasts."""
    if name == "terminal":
        stock = BUILTIN_THEMES["ansi-dark"]
        variables = {**stock.variables, "rule": "ansi_bright_black", "muted": "ansi_default"}
        return Theme(**{**vars(stock), "name": name, "accent": "ansi_cyan", "variables": variables})
    colours = _COLOURS[name]
    return Theme(
        name=name,
        dark=name == "dark",
        primary=colours["accent"],
        accent=colours["accent"],
        success=colours["good"],
        warning=colours["warn"],
        error=colours["bad"],
        foreground=colours["text"],
        background=colours["background"],
        surface=colours["surface"],
        panel=colours["selected"],
        variables={"rule": colours["rule"], "muted": colours["muted"]},
    )
