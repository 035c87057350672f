"""A quest's revisions, and the diff of one."""

from collections.abc import Sequence
from datetime import datetime

from garnish_tui.board.history.revision_diff import DiffLine
from garnish_tui.board.history.timeline import Entry
from garnish_tui.layout import marks
from garnish_tui.layout.lines import Line, hang, heading, pad, spread, width_of
from garnish_tui.layout.sheet import LazySheet, Sheet, Stop

_ROLES = {"+": "good", "-": "bad", " ": "muted", "…": "faint"}
_WIDEST_NAME = 16
_SHOWN_CHARACTERS = 2000  # Per line, because an embedded image is one huge line.


def revisions_sheet(entries: Sequence[Entry], width: int, now: datetime) -> Sheet:
    """A line for each entry. The key of its stop is its position."""
    names = min(max((width_of([_who(entry)]) for entry in entries), default=0), _WIDEST_NAME)
    digits = len(str(max((entry.number or 0 for entry in entries), default=0)))

    def draw(position: int) -> Line:
        entry = entries[position]
        prefix = [(f"{entry.number or '':>{digits}}  ", "accent"), *pad([_who(entry)], names)]
        what = (f"  {entry.what}", "" if entry.after else "bad")
        return spread([*prefix, what], [(marks.ago(entry.when, now), "muted")], width)

    return LazySheet(len(entries), [Stop(n, n, n + 1) for n in range(len(entries))], draw)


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


def _who(entry: Entry) -> tuple[str, str]:
    return (entry.who, "info") if entry.who else ("outside", "warn")
