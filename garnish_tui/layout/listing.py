"""The list of quests: two lines each, under headings."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime

from garnish_tui.board.catalog.overview import Overview
from garnish_tui.board.catalog.rows import Row
from garnish_tui.board.verdicts.gate_state import GateState
from garnish_tui.layout import marks
from garnish_tui.layout.lines import Line, Span, joined, spread
from garnish_tui.layout.sessions import agent_mark
from garnish_tui.layout.sheet import LazySheet, Sheet, Stop

_AGES = {"Last hour": 3600, "Last day": 86400, "Last week": 7 * 86400}


def listing_sheet(
    keys: Sequence[str],
    groups: Sequence[str],
    title: Callable[[str, int], Line],
    draw: Callable[[str], list[Line]],
    banners: Mapping[str, Line] | None = None,
) -> Sheet:
    """Entries under group headings. Only the visible lines are drawn.

    ``title`` is given a group's name and size. ``banners`` adds a line above some groups.
    """
    headings: dict[int, str] = {}
    above: dict[int, Line] = {}
    stops, length, last = [], 0, None
    for key, group in zip(keys, groups, strict=True):
        if group != last:
            length += 2 if length else 1
            if banners and group in banners:
                above[length - 1] = banners[group]
                length += 1
            headings[length - 1] = last = group
        stops.append(Stop(key, length, length := length + 2))
    sizes = Counter(groups)

    def line(number: int) -> Line:
        if number in headings:
            return title(headings[number], sizes[headings[number]])
        if number in above:
            return above[number]
        position = bisect_right(stops, number, key=lambda stop: stop.start) - 1
        stop = stops[position]
        return draw(keys[position])[number - stop.start] if number < stop.end else []

    return LazySheet(length, stops, line)


def group_heading(name: str, size: int, width: int) -> Line:
    return spread([(f"{name} ", "accent bold")], [(f" {size:,}", "faint")], width, ("─", "rule"))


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
    gate_states, roster = overview.gate_states(row), overview.roster
    blocked = overview.is_blocked(row)
    agents = agent_mark([roster.presence[session.id] for session in roster.on(row.key, row.id)])
    priority = [marks.PRIORITY[row.priority]] if row.priority else []
    flags = joined([agents, _flag(overview, row, gate_states, now, running), priority], (" ", ""))
    title = [("◉ " if marked else "", "accent"), (row.title, "muted" if blocked else "title")]
    comments = [(f"✎ {row.open_comments}", "note")] if row.open_comments else []
    facts = joined([comments, marks.gate_progress(gate_states)], ("  ", ""))
    branch = [("↳", "info")] if overview.workspace(row).is_started else []
    branch = [("↧ not landed", "warn")] if overview.is_unlanded(row) else branch
    facts = joined([branch, facts], ("  ", ""))
    about = [[("⊘ blocked", "warn")] if blocked else [], marks.labels(row.labels)]
    name = joined(about, (" ", "")) or [("cannot be read" if row.broken else row.id, "faint")]
    return [spread(title, flags, width), spread(name, facts, width)]


def _flag(
    overview: Overview, row: Row, gate_states: Sequence[GateState], now: datetime, running: bool
) -> Line:
    if running:
        return [(marks.spinner(now), "info")]
    if row.problem:
        return [("⚠", "warn")]
    if overview.regression(row):
        return [("✗", "bad")]
    if row.turned_in:
        return _bare(marks.turned_in(row.turned_in, overview.is_receipt_verified(row)))
    if row.status != "active" or not gate_states:
        return []
    proof = overview.proof_state(row)
    if any(gate_state.failing for gate_state in gate_states) or overview.failed_in_proof(row):
        return [("✗", "bad")]
    if any(gate_state.state == "stale" for gate_state in gate_states):
        return [("~", "warn")]
    holds = all(gate_state.holds for gate_state in gate_states)
    if proof == "findings" or (holds and proof == "proven"):
        return _bare(marks.PROOF[proof])
    stale = _bare(marks.PROOF["stale"]) if proof == "stale" else []
    return [("✓", "good"), *stale] if holds else []


def _bare(mark: Span) -> Line:
    return [(mark[0].strip(), mark[1])]
