"""Which key runs which action."""

from collections.abc import Mapping, Sequence

from textual.events import Key

from garnish_tui.layout.lines import Line
from garnish_tui.tui.actions import ACTIONS, Action
from garnish_tui.tui.focus import Focus

_SHOWN = {
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "escape": "esc",
    "pageup": "pgup",
    "pagedown": "pgdn",
}


def key_name(event: Key) -> str:
    """A printable key goes by its character: ``?``, not ``question_mark``."""
    return (
        event.character
        if event.is_printable and event.character and event.key != "space"
        else event.key
    )


def shown(key: str) -> str:
    return _SHOWN.get(key, key.replace("ctrl+", "^"))


def hint(key: str, words: str) -> Line:
    return [(f" {shown(key)}", "accent bold"), (f" {words} ", "muted")]


class Keymap:
    def __init__(self, overrides: Mapping[str, Sequence[str]] | None = None) -> None:
        defaults = {action.id: action.keys.split() for action in ACTIONS.values()}
        self.keys: dict[str, Sequence[str]] = {**defaults, **(overrides or {})}

    def action_for(self, key: str, focus: Focus) -> Action | None:
        """The action that can run; else one that cannot, to tell the user why."""
        bound = [a for a in ACTIONS.values() if key in self.keys[a.id] and focus.pane in a.panes]
        return next((a for a in bound if not a.condition(focus)), bound[0] if bound else None)

    def first_key(self, action_id: str) -> str:
        return shown(next(iter(self.keys[action_id]), ""))

    def hinted(self, focus: Focus) -> list[Action]:
        """What the footer offers here, most particular first."""
        return [
            action
            for action in ACTIONS.values()
            if action.hint
            and focus.pane in action.panes
            and self.keys[action.id]
            and not action.condition(focus)
            and action.hinted(focus)
        ]
