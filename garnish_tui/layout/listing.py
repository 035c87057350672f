"""The list of quests: two lines each, under headings."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Protocol, TypeVar

from garnish_tui.board.overview import Overview
from garnish_tui.board.rows import Row
from garnish_tui.board.standing import Standing
from garnish_tui.layout import marks
from garnish_tui.layout.crew import crew_mark
from garnish_tui.layout.lines import Line, joined, spread
from garnish_tui.layout.sheet import LazySheet, Sheet, Stop

_AGES = {"Last hour": 3600, "Last day": 86400, "Last week": 7 * 86400}


class Entry(Protocol):
    @property
    def key(self) -> str: ...


E = TypeVar("E", bound=Entry)


def listing_sheet(
    entries: Sequence[E], width: int, group: Callable[[E], str], draw: Callable[[E], list[Line]]
) -> Sheet:
    """Stops are keyed by the entry's key. ``draw`` is only asked for entries in view."""
    slots: list[E | str] = []
    stops = []
    groups = list(map(group, entries))
    sizes, last = Counter(groups), None
    for entry, name in zip(entries, groups, strict=True):
        if name != last:
            slots += ["", last := name] if slots else [last := name]
        stops.append(Stop(entry.key, len(slots), len(slots) + 2))
        slots += entry, entry

    def line(number: int) -> Line:
        slot = slots[number]
        if not isinstance(slot, str):
            return draw(slot)[slots[number - 1] is slot]
        size = [(f" {sizes[slot]:,}", "faint")]
        return spread([(f"{slot} ", "accent bold")], size, width, ("─", "rule")) if slot else []

    return LazySheet(len(slots), stops, line)


def grouping(order: str, now: datetime) -> Callable[[Row], str]:
    """The heading that a row goes under in this order."""
    moment = now.timestamp()

    def group(row: Row) -> str:
        if row.broken:
            return "Broken files"
        if order == "priority":
            return f"{row.priority or 'no'} priority".capitalize()
        if order == "recent":
            return next((n for n, age in _AGES.items() if moment - row.changed < age), "Earlier")
        return row.project or "Unsorted"

    return group


def row_lines(
    overview: Overview, row: Row, width: int, now: datetime, *, running: bool, marked: bool
) -> list[Line]:
    standings, roster = overview.standings(row), overview.roster
    blocked = overview.is_blocked(row)
    crew = crew_mark([roster.presence[session.id] for session in roster.on(row.key, row.id)])
    priority = [marks.PRIORITY[row.priority]] if row.priority else []
    flags = joined([crew, _flag(row, standings, now, running), priority], (" ", ""))
    title = [("◉ " if marked else "", "accent"), (row.title, "muted" if blocked else "title")]
    comments = [(f"✎ {row.open_comments}", "note")] if row.open_comments else []
    facts = joined([comments, marks.gate_progress(standings)], ("  ", ""))
    about = [[("⊘ blocked", "warn")] if blocked else [], marks.labels(row.labels)]
    name = joined(about, (" ", "")) or [("cannot be read" if row.broken else row.id, "faint")]
    return [spread(title, flags, width), spread(name, facts, width)]


def _flag(row: Row, standings: Sequence[Standing], now: datetime, running: bool) -> Line:
    if running:
        return [(marks.spinner(now), "info")]
    if row.problem:
        return [("⚠", "warn")]
    if row.status != "active" or not standings:
        return []
    if any(standing.failing for standing in standings):
        return [("✗", "bad")]
    if any(standing.state == "stale" for standing in standings):
        return [("~", "warn")]
    return [("✓", "good")] if all(standing.holds for standing in standings) else []
