"""The list of quests: two lines each, under their projects."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime

from garnish_tui.board.overview import Overview
from garnish_tui.board.rows import Row
from garnish_tui.board.standing import Standing
from garnish_tui.layout import marks
from garnish_tui.layout.crew import crew_mark
from garnish_tui.layout.lines import Line, joined, spread
from garnish_tui.layout.sheet import LazySheet, Sheet, Stop


def listing_sheet(rows: Sequence[Row], width: int, draw: Callable[[Row], list[Line]]) -> Sheet:
    """Stops are keyed by the quest's key. ``draw`` is only asked for rows in view."""
    slots: list[Row | str] = []
    stops = []
    sizes = Counter(map(_group, rows))
    group = None
    for row in rows:
        if group != (group := _group(row)):
            slots += ["", group] if slots else [group]
        stops.append(Stop(row.key, len(slots), len(slots) + 2))
        slots += row, row

    def line(number: int) -> Line:
        slot = slots[number]
        if isinstance(slot, Row):
            return draw(slot)[slots[number - 1] is slot]
        size = [(f" {sizes[slot]}", "faint")]
        return spread([(f"{slot} ", "accent bold")], size, width, ("─", "rule")) if slot else []

    return LazySheet(len(slots), stops, line)


def row_lines(
    overview: Overview, row: Row, width: int, now: datetime, *, running: bool
) -> list[Line]:
    standings, roster = overview.standings(row), overview.roster
    crew = crew_mark([roster.presence[session.id] for session in roster.on(row.key, row.id)])
    flags = joined([crew, _flag(row, standings, now, running)], (" ", ""))
    comments = [(f"✎ {row.open_comments}", "note")] if row.open_comments else []
    facts = joined([comments, marks.gate_progress(standings)], ("  ", ""))
    name = "cannot be read" if row.broken else row.id
    return [spread([(row.title, "title")], flags, width), spread([(name, "faint")], facts, width)]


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


def _group(row: Row) -> str:
    return "Broken files" if row.broken else row.project or "Unsorted"
