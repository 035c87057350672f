"""A quest's revisions and loops, and the diff of a revision."""

from collections.abc import Sequence
from datetime import datetime

from garnish_tui.agents.past_loops import PastLoop
from garnish_tui.board.history.revision_diff import DiffLine
from garnish_tui.board.history.timeline import Entry
from garnish_tui.layout import marks
from garnish_tui.layout.lines import Line, hang, heading, pad, spread, width_of
from garnish_tui.layout.loops import loop_line
from garnish_tui.layout.sheet import LazySheet, Sheet, Stop

_ROLES = {"+": "good", "-": "bad", " ": "muted", "…": "faint"}
_WIDEST_NAME = 16
_SHOWN_CHARACTERS = 2000  # Per line, because an embedded image is one huge line.


def events_sheet(events: Sequence[Entry | PastLoop], width: int, now: datetime) -> Sheet:
    """A line for each event. The key of its stop is its position."""
    names = min(max((width_of([_who(event)]) for event in events), default=0), _WIDEST_NAME)
    digits = len(str(max((e.number or 0 for e in events if isinstance(e, Entry)), default=0)))

    def draw(position: int) -> Line:
        event = events[position]
        if isinstance(event, Entry):
            number, when = event.number, event.when
            what = [(event.what, "" if event.after else "bad")]
        else:
            number, when = None, datetime.fromtimestamp(event.ended, now.tzinfo)
            what = loop_line(event)
        prefix = [(f"{number or '':>{digits}}  ", "accent"), *pad([_who(event)], names), ("  ", "")]
        return spread([*prefix, *what], [(marks.ago(when, now), "muted")], width)

    return LazySheet(len(events), [Stop(n, n, n + 1) for n in range(len(events))], draw)


def entry_sheet(entry: Entry, width: int, now: datetime) -> Sheet:
    when = [(marks.local_time(entry.when, now), "muted")] if entry.when else None
    sheet = Sheet([heading(f"Revision {entry.number}" if entry.number else "Now", width, when)])
    sheet.add(hang([], [_who(entry), (" · ", "faint"), (entry.what, "bold")], width))
    sheet.add(diff_lines(entry.diff, width))
    return sheet


def diff_lines(diff: Sequence[DiffLine], width: int) -> list[Line]:
    lines: list[Line] = []
    for sign, text in diff:
        shown = text[:_SHOWN_CHARACTERS] + "…" * (len(text) > _SHOWN_CHARACTERS)
        prefix = [(f"{sign} ", _ROLES[sign])]
        lines += hang(prefix, [(shown, _ROLES[sign])], width, prefix)
    return lines


def _who(event: Entry | PastLoop) -> tuple[str, str]:
    if isinstance(event, PastLoop):
        return event.agent or "agent", "info"
    return (event.who, "info") if event.who else ("outside", "warn")
