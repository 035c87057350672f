"""The list of quests: two lines each, under headings."""

from datetime import datetime
from typing import Any

from garnish_tui.board.catalog.overview import Overview
from garnish_tui.board.catalog.rows import BY_RANK, Row
from garnish_tui.board.judge import Standing
from garnish_tui.board.proof_record import Size
from garnish_tui.layout import marks
from garnish_tui.layout.diffstat import line_counts
from garnish_tui.layout.lines import Line, joined, plain, spread, width_of, wrap_within
from garnish_tui.layout.next_step import NextStep, next_step
from garnish_tui.layout.sessions import agent_mark
from quests_store.grades import GRADES

_BY_AGE = ("Last hour", "Last day", "Last week", "Earlier")
_LEAST_CONTEXT = 14  # Cut shorter than this, a blocker's title says nothing.
_NARROW = 32  # A list with fewer columns would cut most titles before they say anything.
_GAP = ("  ", "")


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
    size: Size | None = None,
) -> list[Line]:
    """``size`` is that of the change as it is now, if that has been read."""
    standing, roster = overview.standing(row), overview.roster
    step = next_step(overview, row)
    agents = agent_mark([roster.presence[session.id] for session in roster.on(row.key, row.id)])
    priority = [marks.PRIORITY[row.priority]] if row.priority else []
    flags = joined([agents, _flag(overview, row, standing, now, running), priority], (" ", ""))
    prefix = [(marks.CONNECTOR * is_under, "faint"), ("◉ " if marked else "", "accent")]
    title = [(row.title, "muted" if step.is_wait else "title")]
    margin = " " * len(marks.CONNECTOR) * is_under
    inner = width - len(margin)
    title_room = width - width_of(prefix) - width_of(flags) - bool(flags)
    if width < _NARROW and width_of(title) > title_room:
        title, *rest = wrap_within(title, title_room, 2)
        ending = [(plain(line), "muted") for line in rest]  # Rows are told apart by their colour.
        lead = _lead(step, _grade(overview, row, standing))
        lead = [("waits", "muted")] if step.is_wait else lead
        below = spread(ending, [(" ", ""), *lead], inner)
    else:
        size = size or (standing.proof.size if standing.proof else None)
        below = _facts(overview, row, standing, step, size, inner, is_under=is_under)
    return [spread([*prefix, *title], flags, width), [(margin, ""), *below]]


def _lead(step: NextStep, grade: Line) -> Line:
    return [(step.words, "accent" if step.need else "muted")] if step.words else grade


def _facts(
    overview: Overview,
    row: Row,
    standing: Standing,
    step: NextStep,
    size: Size | None,
    width: int,
    *,
    is_under: bool,
) -> Line:
    """What happens next, and then as much as fits whole, the most telling first."""
    grade = _grade(overview, row, standing)
    lead = _lead(step, grade)
    comments = marks.comment_counts(row.open_comments, row.unsent_comments)
    room = width - width_of(lead)

    def fitted(fact: Line, gap: int = len(_GAP[0])) -> Line:
        nonlocal room
        if not fact or width_of(fact) + gap > room:
            return []
        room -= width_of(fact) + gap
        return fact

    lines = fitted(line_counts(*size) if size and any(size) else [])
    comments = fitted(comments)
    grade = fitted(grade, 3) if step.words else []
    gates = fitted(marks.gate_progress(standing.gates)) if step.words and standing.unmet else []
    labels = fitted(marks.labels(row.labels), 3)
    has_footing = step.words and not (step.is_wait or is_under) and room >= _LEAST_CONTEXT
    footing = has_footing and marks.footing(overview.dependencies(row), lambda other: other.name)
    words = joined([lead, grade, labels, [footing] if footing else []])
    return spread(words, joined([comments, gates, lines], _GAP), width)


def _grade(overview: Overview, row: Row, standing: Standing) -> Line:
    """The mark beside the title, in words."""
    if overview.is_unlanded(row):
        return [("not landed", "warn")]
    if row.is_cancelled:
        return [("cancelled", "muted")]
    if row.status != "done":
        grade = standing.without_toggles.grade
        return [] if grade == "unproven" else [(GRADES[grade].label, "muted")]
    if row.turned_in not in GRADES:
        return [(row.turned_in or "done", "muted")]
    is_claim = row.turned_in != "unproven" and not overview.is_receipt_verified(row)
    return [(GRADES[row.turned_in].label + " elsewhere" * is_claim, "muted")]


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
    if standing.proof:
        checked = standing.without_toggles
        if standing.proof_state == "findings" or checked.is_proven:
            return [marks.bare(marks.GRADE[checked.grade])]
    if any(gate_state.state == "stale" for gate_state in standing.gates):
        return [("~", "warn")]
    stale = [marks.bare(marks.PROOF["stale"])] if standing.proof_state == "stale" else []
    return [] if standing.unmet else [("✓", "good"), *stale]
