"""The list of quests: two lines each, under headings."""

from datetime import datetime
from typing import Any

from garnish_tui.board.catalog.overview import Overview
from garnish_tui.board.catalog.rows import BY_RANK, Row
from garnish_tui.board.judge import Standing
from garnish_tui.layout import marks
from garnish_tui.layout.lines import Line, joined, spread
from garnish_tui.layout.sessions import agent_mark

_BY_AGE = ("Last hour", "Last day", "Last week", "Earlier")


def group_heading(name: str, size: int, width: int) -> Line:
    return spread([(f"{name} ", "accent bold")], [(f" {size:,}", "faint")], width, ("─", "rule"))


def group_name(order: str, shared: Any) -> str:
    """The heading of the quests that have this in common, as a ``Listing`` gives it."""
    if shared is None:
        return "Broken files"
    if order == "priority":
        return f"{BY_RANK[shared] or 'no'} priority".capitalize()
    return _BY_AGE[shared] if order == "recent" else shared or "Unsorted"


def row_lines(
    overview: Overview,
    row: Row,
    width: int,
    now: datetime,
    *,
    running: bool,
    marked: bool,
    is_under: bool = False,
) -> list[Line]:
    standing, roster = overview.standing(row), overview.roster
    dependencies = overview.dependencies(row) if row.status != "done" else []
    blocked = any(other.blocks for other in dependencies)
    footing = marks.footing(dependencies, lambda other: other.title or other.id)
    agents = agent_mark([roster.presence[session.id] for session in roster.on(row.key, row.id)])
    priority = [marks.PRIORITY[row.priority]] if row.priority else []
    flags = joined([agents, _flag(overview, row, standing, now, running), priority], (" ", ""))
    title = [("◉ " if marked else "", "accent"), (row.title, "muted" if blocked else "title")]
    comments = marks.comment_counts(row.open_comments, row.unsent_comments)
    facts = joined([comments, marks.gate_progress(standing.gates)], ("  ", ""))
    branch = [("↳", "info")] if overview.attempt(row).workspace.is_started else []
    branch = [("↧ not landed", "warn")] if overview.is_unlanded(row) else branch
    # At 80 columns there is no room for both, and unsent comments imply a workspace.
    facts = joined([[] if row.unsent_comments else branch, facts], ("  ", ""))
    about = [
        [("⊘ " if blocked else "  " * is_under, "warn"), footing] if footing else [],
        marks.labels(row.labels),
    ]
    name = joined(about, (" ", "")) or [("cannot be read" if row.broken else row.id, "faint")]
    if is_under:
        title.insert(0, (marks.CONNECTOR, "faint"))
    return [spread(title, flags, width), spread(name, facts, width)]


def _flag(overview: Overview, row: Row, standing: Standing, now: datetime, running: bool) -> Line:
    if running:
        return [(marks.spinner(now), "info")]
    if row.problem:
        return [("⚠", "warn")]
    if overview.regression(row):
        return [("✗", "bad")]
    if overview.attempt(row).landing.obstacle:
        return [("≠", "bad")]
    if row.turned_in:
        return [marks.bare(marks.turned_in(row.turned_in, overview.is_receipt_verified(row)))]
    if row.status != "active" or not standing.gates:
        return []
    if standing.failing:
        return [("✗", "bad")]
    if standing.proof_state == "findings" or standing.is_proven:
        return [marks.bare(marks.GRADE[standing.grade])]
    if any(gate_state.state == "stale" for gate_state in standing.gates):
        return [("~", "warn")]
    stale = [marks.bare(marks.PROOF["stale"])] if standing.proof_state == "stale" else []
    return [] if standing.unmet else [("✓", "good"), *stale]
