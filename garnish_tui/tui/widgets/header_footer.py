"""The header and the footer, fitted to the width."""

from collections.abc import Sequence, Sized
from typing import NamedTuple

from garnish_tui.board.catalog.needs_you import Need
from garnish_tui.layout.lines import Line, width_of
from garnish_tui.layout.next_step import NextStep
from garnish_tui.layout.sessions import halt_line
from garnish_tui.layout.tracker import sync_status_line
from garnish_tui.loop.night import Halt
from garnish_tui.sync.background import SyncStatus
from garnish_tui.tui.actions import ACTIONS
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.keymap import Keymap, hint
from garnish_tui.tui.widgets.pane import Chip


class TabLabel(NamedTuple):
    name: str
    title: str
    count_text: str


def header(tabs: Sequence[TabLabel], current: str, asides: list[Chip], width: int) -> list[Chip]:
    brand: Chip = ([(" ❦ Garnish  ", "accent bold")], "")
    roomy = [(_tab(tab, tab.name == current, " "), tab.name) for tab in tabs]
    tight = [(_tab(tab, tab.name == current, ""), tab.name) for tab in tabs]
    alone = [chip for chip in tight if chip[1] == current]
    branded = [brand, *roomy]
    options = [(branded, asides), (roomy, asides), (tight, asides), (tight, []), (alone, [])]
    left, right = next((o for o in options if chips_width(o[0] + o[1]) <= width), options[-1])
    return apart(left, right, width)


def asides(unread: int, marked: int) -> list[Chip]:
    chips: list[Chip] = [([(f"reading, {unread:,} to go ", "info")], "")] if unread else []
    return [*chips, ([(f"◉ {marked:,} marked  ", "accent")], "finding.clear")] if marked else chips


def queue_switch(is_on: bool, halt: Halt | None, needs: Sequence[Need]) -> list[Chip]:
    if halt:
        return [([*halt_line(halt), ("  ", "")], "move.tracker")]
    if not is_on:
        return []
    skipped = sum(need.kind == "skipped" for need in needs)
    note = f"· {skipped:,} skipped " if skipped else ""
    return [([("▶ queue on ", "good"), (note, "warn"), (" ", "")], "agents.queue")]


def tracker_summary(status: SyncStatus | None, needs: Sized | None) -> list[Chip]:
    """The tracker's summary, shown in the header when the tracker does not fit."""
    news = sync_status_line(status) if status else []
    chips: list[Chip] = [([*news, ("  ", "")], "sync.now")] if news else []
    return [*chips, ([(f"▲ {len(needs):,} for you ", "warn")], "move.tracker")] if needs else chips


def footer(keymap: Keymap, focus: Focus, step: NextStep, message: Line, width: int) -> list[Chip]:
    fixed = [("finding.search", "search"), ("board.help", "help")][width < 100 :]
    right: list[Chip] = [
        (hint(keymap.first_key(name), word), name) for name, word in fixed if keymap.keys[name]
    ]
    if message:
        left: list[Chip] = [([(" ", ""), *message], "")]
        return apart(left, right if chips_width(left + right) <= width else [], width)
    left, room = [], width - chips_width(right)
    lines = _next_step_hint(keymap, focus, step)
    for action in keymap.hinted(focus):
        lines.setdefault(action.id, hint(keymap.first_key(action.id), action.label(focus)))
    for name, line in lines.items():
        if (size := width_of(line)) <= room:
            left.append((line, name))
            room -= size
    return [*left, ([(" " * room, "")], ""), *right]


def _next_step_hint(keymap: Keymap, focus: Focus, step: NextStep) -> dict[str, Line]:
    """By the id of the action to take. It is empty if no key here leads to the step."""
    if not step.action or focus.marked or focus.running:
        return {}
    action = ACTIONS[step.action]
    # Where nothing needs the person, the step's words tell a state and not a deed.
    words = step.words if step.need else action.label(focus)
    if focus.pane not in action.panes:  # It is done on an element, such as a toggle.
        action, words = ACTIONS["move.into_detail"], f"open to {step.words}"
    if not words or not keymap.reaches(action, focus):
        return {}
    return {action.id: [(f" {keymap.first_key(action.id)}", "accent bold"), (f" {words} ", "bold")]}


def _tab(tab: TabLabel, current: bool, padding: str) -> Line:
    words = f"{tab.title} {tab.count_text}".strip()
    if current:
        return [(f" {words} ", "accent reverse bold"), (padding, "")]
    return [(f" {tab.title}", ""), (f" {tab.count_text}".rstrip() + f" {padding}", "faint")]


def chips_width(chips: list[Chip]) -> int:
    return width_of([span for line, _ in chips for span in line])


def apart(left: list[Chip], right: list[Chip], width: int) -> list[Chip]:
    return [*left, ([(" " * (width - chips_width(left + right)), "")], ""), *right]
