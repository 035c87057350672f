"""What needs the user."""

from typing import Literal, NamedTuple

from garnish_tui.base.text import counted
from garnish_tui.board.overview import Overview
from garnish_tui.board.rows import Row

Kind = Literal["broken", "proven", "tick", "failing", "drift", "draft"]
_URGENCY: tuple[Kind, ...] = ("drift", "proven", "tick", "failing", "broken", "draft")


class Need(NamedTuple):
    kind: Kind
    key: str
    title: str
    reason: str
    gate: str = ""  # The gate to look at.


def needs(overview: Overview) -> list[Need]:
    """Most urgent first."""
    rows = (row for tab in overview.by_status.values() for row in tab)
    found = [need for row in rows if (need := _need(overview, row))]
    return sorted(found, key=lambda need: _URGENCY.index(need.kind))


def _need(overview: Overview, row: Row) -> Need | None:
    if row.problem:
        return Need("broken", row.key, row.title, "cannot be read" if row.broken else "is invalid")
    if row.status == "wip":
        return Need("draft", row.key, row.title, "draft to review")
    if overview.has_drifted(row):
        return Need("drift", row.key, row.title, "gates changed since approval")
    if row.status == "done" or (row.unticked and row.id not in overview.packed_runs):
        return None
    gates = overview.standings(row)
    if failing := [standing for standing in gates if standing.failing]:
        name, state = failing[0].gate.name, failing[0].state
        first = f"{name} {'fails' if state == 'fail' else 'could not run'}"
        reason = first if len(failing) == 1 else f"{len(failing)} gates fail"
        return Need("failing", row.key, row.title, reason, name)
    unmet = [standing for standing in gates if not standing.holds]
    if gates and not unmet:
        return Need("proven", row.key, row.title, "all gates hold")
    checked = any(standing.state == "pass" for standing in gates)
    if checked and all(standing.state == "unticked" for standing in unmet):
        reason = f"checks pass, {counted(len(unmet), 'toggle')} left"
        return Need("tick", row.key, row.title, reason, unmet[0].gate.name)
    return None
