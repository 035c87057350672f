"""Status symbols and short labels. Each symbol has its own shape, so colour is never needed."""

from collections.abc import Callable, Sequence
from datetime import datetime

from garnish_tui.base.text import listed
from garnish_tui.board.dependencies import Dependency
from garnish_tui.board.judge import ProofState
from garnish_tui.board.verdicts.gate_state import GateState, State
from garnish_tui.layout.lines import Line, Span, joined
from quests_store.grades import GRADES, Grade
from quests_store.turn_in_words import Verdict

STATUS: dict[str, Span] = {
    "wip": ("○ draft", "warn"),
    "active": ("◆ active", "accent"),
    "done": ("● done", "muted"),
}
GATE: dict[State, Span] = {
    "ticked": ("[x]", "good"),
    "unticked": ("[ ]", ""),
    "unrun": (" ◇ ", "muted"),
    "pass": (" ✓ ", "good bold"),
    "fail": (" ✗ ", "bad bold"),
    "error": (" ⚠ ", "warn bold"),
    "pending": (" … ", "info bold"),
    "stale": (" ~ ", "warn bold"),
}
_GRADE_ROLES = {"proven": "good bold", "nothing-broke": "good"}
GRADE: dict[Grade, Span] = {
    grade: (f" {wording.mark:2}", _GRADE_ROLES.get(grade, "warn bold"))
    for grade, wording in GRADES.items()
}
# Of a proof that does not hold. One that does has the mark of its grade.
PROOF: dict[ProofState, Span] = {
    "findings": GRADE["unproven"],
    "failed": GATE["fail"],
    "stale": GATE["stale"],
}
PRIORITY: dict[str, Span] = {"high": ("↑", "bad"), "medium": ("→", "warn"), "low": ("↓", "faint")}
CONNECTOR = "└ "  # Before a dependant that is listed under its blocker.
UNSENT: Span = ("unsent", "warn bold")
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_METER_CELLS = 6


def spinner(now: datetime) -> str:
    return _SPINNER[int(now.timestamp() * 10) % len(_SPINNER)]


def margin(mark: Span) -> Span:
    """A mark of three cells, and the space before its words."""
    return f"{mark[0]} ", mark[1]


def bare(mark: Span) -> Span:
    return mark[0].strip(), mark[1]


def turned_in(how: Verdict, is_verified: bool) -> Span:
    """A receipt that was not made or verified here is only a claim."""
    if how in ("unproven", "outdated"):
        return GRADE["unproven"]
    mark = GRADE[how] if how in GRADE else GATE["pass"]
    return mark if is_verified else (f"{mark[0].strip()}?".rjust(3), "muted")


def meter(done: int, total: int, cells: int) -> Line:
    """The bar is full only when all is done, and any progress fills at least one cell."""
    filled = cells if done >= total else min(cells - 1, -(-done * cells // total))
    return [("▰" * filled, "good"), ("▱" * (cells - filled), "faint")]


def gate_progress(gate_states: Sequence[GateState]) -> Line:
    if not gate_states:
        return []
    held, total = sum(gate_state.holds for gate_state in gate_states), len(gate_states)
    count = (f" {held}/{total}", "good" if held == total else "muted")
    return [*meter(held, total, min(total, _METER_CELLS)), count]


def labels(names: Sequence[str]) -> Line:
    return [(" ".join(f"#{name}" for name in names), "info")] if names else []


def footing(dependencies: Sequence[Dependency], name: Callable[[Dependency], str]) -> Span | None:
    """What a quest waits for or, if for nothing, what it builds on."""
    if blockers := [name(other) for other in dependencies if other.blocks]:
        return f"blocked by {listed(blockers)}", "warn"
    parents = [name(other) for other in dependencies if other.is_stacked]
    return (f"on {listed(parents)}", "info") if parents else None


def comment_counts(sent: int, unsent: int) -> Line:
    counts = [
        [(f"✎ {sent}", "note")] if sent else [],
        [(f"✎ {unsent} unsent", "warn")] if unsent else [],
    ]
    return joined(counts, ("  ", ""))


def commit(label: str) -> str:
    if label == "+":
        return "uncommitted files"
    return f"{label[:-1]} with uncommitted changes" if label.endswith("+") else label


def duration(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= size:
            return f"{int(seconds // size)}{unit}"
    return f"{int(max(seconds, 0))}s"


def last_time(seconds: float) -> str:
    """Nothing for what is over too soon to wait for."""
    if seconds < 1:
        return ""
    rest = f" {int(seconds % 60)}s" if 60 <= seconds < 600 else ""
    return f"{duration(seconds)}{rest} last time"


def ago(moment: datetime | None, now: datetime) -> str:
    if moment is None:
        return ""
    seconds = (now - moment).total_seconds()
    return "just now" if seconds < 60 else f"{duration(seconds)} ago"


def local_time(moment: datetime, now: datetime) -> str:
    local = moment.astimezone()
    year = "" if local.year == now.astimezone().year else f" {local.year}"
    return f"{local.day} {local:%b}{year} {local:%H:%M}"
