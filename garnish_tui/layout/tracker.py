"""The tracker: what needs the user, what is running, and who is at work."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple

from garnish_tui.board.catalog.needs_you import Kind, Need
from garnish_tui.board.catalog.overview import Overview
from garnish_tui.layout import marks
from garnish_tui.layout.lines import (
    Line,
    Span,
    heading,
    indented,
    joined,
    spread,
    wrap,
    wrap_within,
)
from garnish_tui.layout.sessions import halt_line, session_lines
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
    "reverted": ("↩ ", "warn"),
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
# The most lines for a need's title and for its reason. The first pair that fits the pane is used.
_NEED_LINES = ((3, 4), (2, 2), (1, 2), (1, 1))


class TrackerEntry(NamedTuple):
    """A cursor stop in the tracker, with the quest and gate that Enter goes to."""

    section: str
    key: str
    gate: str = ""
    session: str = ""


_Entry = tuple[list[Line], TrackerEntry]


def entry_of(need: Need) -> TrackerEntry:
    return TrackerEntry("needs", need.key, need.gate, need.session)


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
    live = {
        "Running": [*_running(overview, running, watched, width, now)],
        "Agents": [*_agents(overview, width, now)],
    }
    live = {title: entries for title, entries in live.items() if entries}
    if needs is None:
        sheet.add([heading("Needs you", width), [("Reading the quests…", "faint")]])
    else:
        below = sum(2 + _height(entries) for entries in live.values())
        _needs(sheet, needs, width, height - len(sheet) - min(below, height // 2))
    for title, entries in live.items():
        sheet.gap()
        sheet.add([heading(title, width)])
        for entry in entries:
            sheet.add(*entry)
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


def _running(
    overview: Overview,
    running: Mapping[str, Job],
    watched: Sequence[str],
    width: int,
    now: datetime,
) -> Iterator[_Entry]:
    for key in dict.fromkeys([*watched, *running]):
        title = overview.rows[key].title if key in overview.rows else key
        lines = [_activity(running.get(key), width, now), *_beneath(title, width, 2)]
        yield lines, TrackerEntry("running", key)


def _agents(overview: Overview, width: int, now: datetime) -> Iterator[_Entry]:
    """A session that has ended is in its quest's history, and in the report."""
    for session in overview.roster.in_sight(now.timestamp()):
        presence = overview.roster.presence[session.id]
        if presence not in ("stopped", "dead"):
            row = overview.rows.named(session.quest)
            title = row.title if row else session.quest
            entry = TrackerEntry("agents", row.key if row else "", session=session.id)
            yield session_lines(session, presence, width, now, title), entry


def _needs(sheet: Sheet, needs: Sequence[Need], width: int, height: int) -> None:
    """Words are cut before a need is left out."""
    sheet.add([heading("Needs you", width, [(f"{len(needs):,}", "warn")] if needs else None)])
    if not needs:
        sheet.add([[("Nothing right now.", "faint")]])
    # A need takes two lines at least, and so do the heading and the count of the rest together.
    shown = [*_first_of_each_kind(needs, height // 2 - 1)]
    more = len(needs) - len(shown)
    for most in _NEED_LINES[-1:] if more else _NEED_LINES:
        entries = [_need(need, width, *most) for need in shown]
        if _height(entries) < height:
            break
    for entry in entries:
        sheet.add(*entry)
    if more:
        sheet.add([[(f"  and {more:,} more", "faint")]])


def _first_of_each_kind(needs: Sequence[Need], room: int) -> Iterator[Need]:
    counts = Counter(map(attrgetter("kind"), needs)).values()  # They are sorted by kind.
    spare = max(room - sum(min(count, SHOWN_OF_A_KIND) for count in counts), 0)
    start = 0
    for count in counts:
        shown = min(count, SHOWN_OF_A_KIND + spare)
        spare -= max(shown - SHOWN_OF_A_KIND, 0)
        yield from needs[start : start + shown]
        start += count


def _need(need: Need, width: int, title_lines: int, reason_lines: int) -> _Entry:
    if need.kind == "skipped":  # Its reason ends with the way out.
        reason_lines = _PROBLEM_LINES
    mark = NEED_MARKS[need.kind]
    room = width - len(mark[0])
    title = wrap_within([(need.title, "")], room, title_lines)
    reason = wrap_within([(need.reason, "muted")], room, reason_lines)
    return indented([*title, *reason], mark), entry_of(need)


def _height(entries: Sequence[_Entry]) -> int:
    return sum(len(lines) for lines, _ in entries)


def _beneath(text: str, width: int, most: int) -> list[Line]:
    return indented(wrap_within([(text, "muted")], width - 2, most), ("  ", ""))


def _activity(job: Job | None, width: int, now: datetime) -> Line:
    if job is None:
        return [("◉ ", "info"), ("watching files", "")]
    elapsed = marks.duration((now - (job.stage_started or job.started or now)).total_seconds())
    gate = [(f"{marks.spinner(now)} ", "info"), (job.stage or job.gate or "queued", "")]
    return spread(gate, [(elapsed, "info")], width)
