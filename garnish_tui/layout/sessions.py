"""Agent sessions, in the tracker and on their quests."""

from datetime import datetime

from garnish_tui.agents.sessions import Loop, Presence, Session
from garnish_tui.base.text import one_line
from garnish_tui.layout import marks
from garnish_tui.layout.lines import Line, Span, clip, indented, joined, spread, wrap_within
from garnish_tui.loop.night import Halt

_MARKS: dict[Presence, Span] = {
    "working": ("⚔", "info"),
    "blocked": ("▲", "warn"),
    "waiting": ("◌", "muted"),
    "silent": ("?", "faint"),
    "dead": ("†", "faint"),
    "stopped": ("■", "faint"),
}
# How a turn or a loop ended. The records' words are for programs.
_OUTCOMES: dict[str, Span] = {
    "green": ("passed", "good"),
    "asked": ("asked", "warn"),
    "findings": ("findings", "warn"),
    "pending": ("pending", "info"),
    "idle": ("idle", "muted"),
    "stopped": ("stopped", "muted"),
    "budget": ("ran out", "bad"),
    "misconfigured": ("gate error", "bad"),
}


def outcome_word(outcome: str) -> Span:
    return _OUTCOMES.get(outcome, (outcome, "bad"))


def agent_mark(presences: list[Presence]) -> Line:
    """For a quest's row: the state of the agent on it that matters most."""
    shown = (state for state in ("blocked", "working", "waiting") if state in presences)
    return next(([_MARKS[state]] for state in shown), [])


def session_lines(
    session: Session, presence: Presence, width: int, now: datetime, quest: str = ""
) -> list[Line]:
    mark, role = _MARKS[presence]
    live = presence == session.state != "stopped"
    start = session.since if live else session.seen
    lasted = marks.duration(now.timestamp() - start) if start else ""
    past = " ago" if lasted and not live and presence != "silent" else ""
    name: Line = [(f"{mark} ", role), (session.agent or "agent", "bold" if live else "muted")]
    beneath: list[Line] = [
        [(session.activity, "muted" if live else "faint")] if session.activity else [],
        *(indented(wrap_within([(quest, "")], width - 4, 2), ("⚑ ", "accent")) if quest else []),
        _loop_label(session.loop, live) if session.loop else [],
    ]
    return [
        spread(name, [(f"{presence} {lasted}{past}".strip(), role)], width),
        *(clip([("  ", ""), *line], width) for line in beneath if line),
    ]


def loop_paragraph(session: Session, quest: str) -> Line:
    """For someone deciding whether to leave it running."""
    is_blocked = session.state == "blocked"
    mark, role = _MARKS["blocked" if is_blocked else "working"]
    agent = [(one_line(session.agent), "muted")] if session.agent else []
    waits = [("waits for you", "warn")] if is_blocked else []
    return [(f"{mark} ", role), *joined([[(one_line(quest), "title")], agent, waits])]


def halt_line(halt: Halt) -> Line:
    """Short enough for the header."""
    if halt.cause == "limit":
        until = datetime.fromtimestamp(halt.wait.until)
        day = f"{until:%b %d} " if halt.wait.is_long else ""
        return [(f"◌ limit until {day}{until:%H:%M}", "warn")]
    return [("✗ queue stopped", "bad")] if halt.cause == "trouble" else [("■ budget spent", "warn")]


def _loop_label(loop: Loop, live: bool) -> Line:
    outcome = loop.stop or loop.last_verdict
    return joined(
        [
            [(f"↻ loop {loop.iterations}" if loop.iterations else "↻ loop", "note")],
            [outcome_word(outcome)] if outcome else [],
            [(loop.phase, "muted")] if live and not loop.stop and loop.phase != "waiting" else [],
        ]
    )
