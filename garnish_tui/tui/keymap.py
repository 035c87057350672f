"""Which key runs which action."""

import re
from collections.abc import Iterator, Mapping, Sequence

from textual.events import Key
from textual.keys import Keys

from garnish_tui.base.spelling import suggest
from garnish_tui.layout.lines import Line
from garnish_tui.tui import conditions as on
from garnish_tui.tui.actions import ACTIONS, DETAIL, TRACKER, Action
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.keyboard_layouts import by_position

_SHOWN = {
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "escape": "esc",
    "pageup": "pgup",
    "pagedown": "pgdn",
}
_SPELLINGS = {
    **{short: key for key, short in _SHOWN.items()},
    "return": "enter",
    "ret": "enter",
    "cr": "enter",
    "spc": "space",
    " ": "space",
    "del": "delete",
    "ins": "insert",
    "bs": "backspace",
    "pgdown": "pagedown",
    "backtab": "shift+tab",
}
_MODIFIER = re.compile(r"(?:(?P<ctrl>(?:ctrl|control|ctl|c)[-+ ]|\^)|(?:shift|s)[-+ ])(?=.)", re.I)
_NAMED = {key.value for key in Keys if re.fullmatch(r"[a-z0-9+]+", key.value)} - {"return"}
_SENT_AS = {"ctrl+i": "tab", "ctrl+m": "enter", "ctrl+h": "backspace", "ctrl+[": "escape"}
# These hold on only one kind of element, so a later action can use the same key on the others.
_ON_ONE_KIND = (on.toggle, on.auto_gate, on.comment, on.link, on.dependency)

# The footer has room for few. After the next step and the keys of the element, these come first.
_FIRST_IN_FOOTER = (
    *("gates.cancel", "finding.clear", "quests.approve", "agents.transcript", "changes.review"),
    *("proof.accept", "quests.turn_in", "agents.loop", "agents.queue"),
)

KeyProblem = tuple[tuple[str | int, ...], str]  # Where under ``keys``, and what is wrong there.


class BadKeys(ValueError):
    def __init__(self, faults: list[KeyProblem]) -> None:
        super().__init__(faults)
        self.faults = faults


def key_name(event: Key) -> str:
    """A printable key goes by its character: ``?``, not ``question_mark``."""
    if event.is_printable and event.character and event.key != "space":
        return event.character
    return by_position(event.key)  # A letter with Ctrl is never text.


def parse_key(written: str) -> str:
    """Turn a key from the settings into its ``key_name``. The ValueError is for the user."""
    rest, held = re.sub(r"^<(.+)>$", r"\1", written.strip() or " "), set()
    while modifier := _MODIFIER.match(rest):
        held.add("ctrl" if modifier["ctrl"] else "shift")
        rest = rest[modifier.end() :]
    if len(rest) > 1:
        rest = re.sub(r"(?<=^page)[-_ ]", "", rest.lower())
    rest = _SPELLINGS.get(rest, rest)
    if len(rest) == 1 and rest.isprintable():
        if not held:
            return rest
        if held == {"shift"} and rest.isalpha():
            return rest.upper()
    key = "+".join([*sorted(held), rest.lower()])
    if key in _SENT_AS:
        raise ValueError(f"terminals send {written} as {_SENT_AS[key]}: choose another key")
    if key not in _NAMED:
        forms = "write a character, a name such as enter or f5, or ctrl+ and a letter"
        hint = forms if re.match("(alt|meta|m|cmd)[-+]", key) else suggest(key, _NAMED, forms)
        raise ValueError(f"{written!r:.40} is not a key; {hint}")
    return key


def shown(key: str) -> str:
    return _SHOWN.get(key, key.replace("ctrl+", "^"))


def hint(key: str, words: str) -> Line:
    return [(f" {shown(key)}", "accent bold"), (f" {words} ", "muted")]


class Keymap:
    def __init__(self, overrides: Mapping[str, Sequence[str]] | None = None) -> None:
        """Raises BadKeys. An override takes its keys from the actions that have them by default."""
        self.keys = {action.id: action.keys.split() for action in ACTIONS.values()}
        self._overrides = overrides or {}
        if faults := [*self._assign(), *self._resolve_conflicts()]:
            raise BadKeys(faults)
        self._bound: dict[tuple[str, str], list[Action]] = {}  # By pane and key.
        self._with_hints: dict[str, list[Action]] = {}  # By pane.
        for action in ACTIONS.values():
            for pane in action.panes:
                for key in self.keys[action.id]:
                    self._bound.setdefault((pane, key), []).append(action)
                if action.hint and self.keys[action.id]:
                    self._with_hints.setdefault(pane, []).append(action)
        for actions in self._with_hints.values():
            actions.sort(key=_footer_rank)

    def action_for(self, key: str, focus: Focus) -> Action | None:
        """The key's first action that can run. If none can, its first, to tell the user why."""
        bound = self._bound.get((focus.pane, key)) or self._bound.get(
            (focus.pane, by_position(key)), []
        )
        return next((a for a in bound if not a.condition(focus)), bound[0] if bound else None)

    def first_key(self, action_id: str) -> str:
        return shown(next(iter(self.keys[action_id]), ""))

    def hinted(self, focus: Focus) -> list[Action]:
        """The actions that the footer shows here, the most useful first."""
        offered = self._with_hints.get(focus.pane, [])
        return [each for each in offered if self.reaches(each, focus) and each.hinted(focus)]

    def reaches(self, action: Action, focus: Focus) -> bool:
        """Whether the action's first key would run it here, and not another that shares the key."""
        keys = self.keys[action.id]
        can_run = bool(keys) and not action.condition(focus)
        return can_run and self.action_for(keys[0], focus) is action

    def _assign(self) -> Iterator[KeyProblem]:
        for name, written in self._overrides.items():
            if name not in ACTIONS:
                advice = suggest(name, ACTIONS, "see docs/reference/settings.md")
                yield (name,), f"unknown action; {advice}"
                continue
            self.keys[name] = []
            for position, each in enumerate(written):
                try:
                    if (key := parse_key(each)) not in self.keys[name]:
                        self.keys[name].append(key)
                except ValueError as error:
                    yield (name, position) if len(written) > 1 else (name,), str(error)

    def _resolve_conflicts(self) -> Iterator[KeyProblem]:
        for name in filter(ACTIONS.__contains__, self._overrides):
            for other in _conflicting_actions(ACTIONS[name]):
                theirs = self.keys[other.id]
                for key in [key for key in self.keys[name] if key in theirs]:
                    theirs.remove(key)
                    if other.id in self._overrides:
                        yield (name,), f"{key} is also given to {other.id}, in the same pane"


def _footer_rank(action: Action) -> int:
    if action.panes in (DETAIL, TRACKER):
        return -1
    first = _FIRST_IN_FOOTER
    return first.index(action.id) if action.id in first else len(first)


def _conflicting_actions(action: Action) -> Iterator[Action]:
    """The actions that could not share a key with this one."""
    order = list(ACTIONS)
    for other in ACTIONS.values():
        first, second = sorted((action, other), key=lambda each: order.index(each.id))
        take_turns = set(action.keys.split()) & set(other.keys.split()) or (
            first.condition in _ON_ONE_KIND and first.condition is not second.condition
        )
        if other is not action and set(action.panes) & set(other.panes) and not take_turns:
            yield other
