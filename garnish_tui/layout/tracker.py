"""The tracker: what needs the user, what is running, and who is at work."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple

from garnish_tui.agents.sessions import Session
from garnish_tui.base.text import one_line
from garnish_tui.board.catalog.needs_you import Kind, Need
from garnish_tui.board.catalog.overview import Overview
from garnish_tui.layout import marks
from garnish_tui.layout.lines import Line, Span, clip, heading, joined, spread, wrap
from garnish_tui.layout.sessions import ended_line, halt_line, session_lines
from garnish_tui.layout.sheet import Sheet
from garnish_tui.loop.night import Halt
from garnish_tui.process.job import Job
from garnish_tui.sync.background import SyncStatus
from quests_store.grades import Grade

SHOWN_OF_A_KIND = 5  # At least so many, however small the pane.


def _grade_mark(grade: Grade) -> Span:
    return marks.margin(marks.bare(marks.GRADE[grade]))


NEED_MARKS: dict[Kind, Span] = {
    "question": ("? ", "warn bold"),
    "blocked": ("▲ ", "warn"),
    "unsent": ("✎ ", "warn"),
    "halted": ("↻ ", "bad"),
    "skipped": ("⊘ ", "warn"),
    "parked": ("■ ", "warn"),
    "findings": ("! ", "warn bold"),
    "proven": _grade_mark("proven"),
    "nothing-broke": _grade_mark("nothing-broke"),
    "accepted": _grade_mark("accepted"),
    "passing": ("✓ ", "good"),
    "tick": ("☐ ", "good"),
    "regressed": ("✗ ", "bad"),
    "failing": ("✗ ", "bad"),
    "broken": ("⚠ ", "warn"),
    "drift": ("± ", "warn"),
    "conflict": ("≠ ", "warn"),
    "setup": ("✗ ", "bad"),
    "refused": ("✗ ", "bad"),
    "obstacle": ("≠ ", "bad"),
    "unlanded": ("↧ ", "warn"),
    "draft": ("○ ", "warn"),
}
_SYNC_STATES: dict[str, Span] = {
    "syncing": ("⇅ syncing", "info"),
    "offline": ("⊘ offline", "warn"),
    "failed": ("✗ sync failed", "bad"),
}
_PROBLEM_LINES = 5
_HALT_LINES = 10


class TrackerEntry(NamedTuple):
    """A cursor stop in the tracker, with the quest and gate that Enter goes to."""

    section: str
    key: str
    gate: str = ""
    session: str = ""


def tracker_sheet(
    overview: Overview,
    needs: Sequence[Need] | None,
    running: Mapping[str, Job],
    watched: Sequence[str],
    width: int,
    now: datetime,
    height: int,
    halt: Halt | None = None,
) -> Sheet:
    sheet = Sheet()
    if halt:
        sheet.add([heading("Queue", width), halt_line(halt)])
        sheet.add(_beneath(halt.reason, width, _HALT_LINES))
        sheet.gap()
    if needs is None:
        sheet.add([heading("Needs you", width), [("Reading the quests…", "faint")]])
    else:
        _needs(sheet, needs, width, height)
    if running or watched:
        sheet.gap()
        sheet.add([heading("Running", width)])
    for key in dict.fromkeys([*watched, *running]):
        title = overview.rows[key].title if key in overview.rows else key
        lines = [_activity(running.get(key), width, now), clip([(f"  {title}", "muted")], width)]
        sheet.add(lines, TrackerEntry("running", key))
    _agents(sheet, overview, needs or (), width, now)
    return sheet


def add_sync_status(sheet: Sheet, status: SyncStatus, width: int, now: datetime) -> None:
    sheet.gap()
    then = datetime.fromtimestamp(status.synced, now.tzinfo)
    sheet.add(
        [heading("Sync", width, [(marks.ago(then, now), "faint")] if status.synced else None)]
    )
    sheet.add(
        wrap(sync_status_line(status, in_words=True) or [("✓ ", "good"), ("in step", "")], width)
    )
    if status.state == "failed":
        sheet.add(wrap([(status.problem, "muted")], width)[:_PROBLEM_LINES])


def sync_status_line(status: SyncStatus, *, in_words: bool = False) -> Line:
    """The sync state and counts. Empty when the home matches its remote."""
    counts = (("↑", status.ahead, "ahead"), ("↓", status.behind, "behind"))
    news = [[_SYNC_STATES[status.state]]] if status.state else []
    news += (
        [(f"{mark} {count:,} {word}" if in_words else f"{mark}{count:,}", "info")]
        for mark, count, word in counts
        if count
    )
    return joined(news)


def _agents(
    sheet: Sheet, overview: Overview, needs: Sequence[Need], width: int, now: datetime
) -> None:
    """Sessions that have ended share one line a quest, or none if the quest is listed anyway."""
    entries: list[tuple[list[Line], TrackerEntry]] = []
    ended: dict[str, list[Session]] = {}
    for session in overview.roster.in_sight(now.timestamp()):
        row, presence = overview.rows.named(session.quest), overview.roster.presence[session.id]
        if session.quest and presence in ("stopped", "dead"):
            ended.setdefault(row.key if row else session.quest, []).append(session)
            continue
        lines = session_lines(session, presence, width, now, row.title if row else session.quest)
        entries.append((lines, TrackerEntry("agents", row.key if row else "", session=session.id)))
    listed = {need.key for need in needs} | {entry.key for _, entry in entries} if ended else set()
    for key, sessions in ended.items():
        if key not in listed:
            row, latest = overview.rows.get(key), max(sessions, key=attrgetter("seen"))
            presence, title = overview.roster.presence[latest.id], row.title if row else key
            line = ended_line(title, latest, presence, len(sessions), width)
            entries.append(([line], TrackerEntry("agents", key if row else "", session=latest.id)))
    if entries:
        sheet.gap()
        sheet.add([heading("Agents", width)])
    for lines, entry in entries:
        sheet.add(lines, entry)


def _needs(sheet: Sheet, needs: Sequence[Need], width: int, height: int) -> None:
    sheet.gap()
    sheet.add([heading("Needs you", width, [(f"{len(needs):,}", "warn")] if needs else None)])
    if not needs:
        sheet.add([[("Nothing right now.", "faint")]])
    counts = Counter(map(attrgetter("kind"), needs)).values()  # They are sorted by kind.
    # A need takes two lines, and so do the heading and the count of the rest together.
    spare = max(height // 2 - 1 - sum(min(count, SHOWN_OF_A_KIND) for count in counts), 0)
    start = more = 0
    for count in counts:
        shown = min(count, SHOWN_OF_A_KIND + spare)
        spare -= max(shown - SHOWN_OF_A_KIND, 0)
        for need in needs[start : start + shown]:
            mark = NEED_MARKS[need.kind]
            lines = [[mark, (need.title, "")], [(" " * len(mark[0]) + need.reason, "muted")]]
            if need.kind == "skipped":  # No other pane says why.
                lines[1:] = _beneath(need.reason, width, _PROBLEM_LINES)
            entry = TrackerEntry("needs", need.key, need.gate, need.session)
            sheet.add((clip(line, width) for line in lines), entry)
        start, more = start + count, more + count - shown
    if more:
        sheet.add([[(f"  and {more:,} more", "faint")]])


def _beneath(text: str, width: int, most: int) -> list[Line]:
    lines = [[("  ", ""), *line] for line in wrap([(one_line(text), "muted")], width - 2)]
    if len(lines) > most:
        lines[most - 1 :] = [clip([*lines[most - 1], (" …", "muted")], width)]
    return lines


def _activity(job: Job | None, width: int, now: datetime) -> Line:
    if job is None:
        return [("◉ ", "info"), ("watching files", "")]
    elapsed = marks.duration((now - (job.stage_started or job.started or now)).total_seconds())
    gate = [(f"{marks.spinner(now)} ", "info"), (job.stage or job.gate or "queued", "")]
    return spread(gate, [(elapsed, "info")], width)
