"""The account of a stretch of work: what became of each quest, and what it took."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple, get_args

from garnish_tui.agents.past_loops import PastLoop, all_loops
from garnish_tui.agents.sessions import Wait
from garnish_tui.base.errors import EXPECTED
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import listing
from garnish_tui.board.catalog.live import Latest
from garnish_tui.board.catalog.needs_you import Need, NeedsYou
from garnish_tui.board.catalog.overview import Overview
from garnish_tui.board.catalog.rows import Row
from garnish_tui.loop import ready
from quests_store.grades import Grade
from quests_store.turn_in_words import TurnIn

# Where a quest stands now, in the order in which the report tells them.
Group = Literal["needs-you", "at-work", "waiting", "done"]
GROUPS: tuple[Group, ...] = get_args(Group)
MARKED_DONE = "turned in"  # The note of a quest that ended well. It is part of the JSON.

_NIGHT_SECONDS = 18 * 3600  # From the afternoon's end to the late morning.
_BREAK_SECONDS = 3600  # Loops that follow each other within this are one run of work.


class Usage(NamedTuple):
    """What some loops took together."""

    loops: int
    turns: int
    seconds: float
    costs: dict[str, float]  # By currency. It is empty if no agent reported any.
    loops_without_cost: int


class QuestAccount(NamedTuple):
    key: str
    id: str
    title: str
    group: Group
    grade: Grade  # But for its toggles.
    need: Need | None
    note: str  # What else there is to say of where it stands.
    last: PastLoop | None  # None if no agent took it.
    usage: Usage


class Report(NamedTuple):
    since: float
    quests: list[QuestAccount]
    usage: Usage
    waits: list[Wait]  # No two of them overlap.
    still_ready: list[str]  # The ids of the quests that could have been taken too.
    overview: Overview  # Of the moment that it tells of.

    @property
    def waited_seconds(self) -> float:
        return sum(wait.seconds for wait in self.waits)


def read_report(
    board: Board,
    since: float | None = None,
    *,
    taken: Collection[str] | None = None,
    latest: Latest | None = None,
) -> Report:
    """It has the loops that ran after ``since``, each whole. Without ``latest`` it may run git.

    A run of the queue names the ids that it has ``taken``. Only their loops count then, and every
    other active quest is listed with its reason.
    """
    now = board.clock().timestamp()
    overview, all_needs = latest or (listing.overview(board), None)
    loops = all_loops(board.home, now)
    since = last_night(loops, now) if since is None else since
    keys = None if taken is None else set(overview.rows.with_ids(taken))
    loops = [each for each in loops if each.ended >= since and (keys is None or each.key in keys)]
    by_quest: dict[str, list[PastLoop]] = {}
    for loop in loops:
        by_quest.setdefault(loop.key, []).append(loop)

    needs: dict[str, Need] = {}
    for need in NeedsYou().needs(overview) if all_needs is None else all_needs:
        needs.setdefault(need.key, need)
    reasons: dict[str, str] = {}
    still_ready = []
    for row, position in ready.survey(overview):
        reasons[row.key] = position.reason or "ready for an agent"
        if taken is not None or position.state == "skipped" or overview.is_blocked(row):
            by_quest.setdefault(row.key, [])
        elif position.state == "ready" and row.key not in by_quest:
            still_ready.append(row.id)

    urgent_first = dict.fromkeys([*filter(by_quest.__contains__, needs), *by_quest])
    quests = [
        _account(board, overview, key, by_quest[key], needs.get(key), reasons.get(key, ""))
        for key in urgent_first
    ]
    quests.sort(key=lambda quest: GROUPS.index(quest.group))
    waits = merged(wait for loop in loops for wait in loop.waits)
    return Report(since, quests, usage_of(loops), [*waits], still_ready, overview)


def last_night(loops: Sequence[PastLoop], now: float) -> float:
    """Where a report starts by default. It cuts no run of work in two, nor misses the latest."""
    latest = max((loop.ended for loop in loops), default=now)
    since = min(now - _NIGHT_SECONDS, latest)
    first = math.inf
    for loop in sorted(loops, key=lambda loop: loop.ended, reverse=True):
        if loop.ended >= min(since, first - _BREAK_SECONDS):
            first = min(first, loop.began)
    return first if loops else since


def usage_of(loops: Sequence[PastLoop]) -> Usage:
    amounts: dict[str, list[float]] = {}
    for loop in loops:
        if loop.cost is not None:
            amounts.setdefault(loop.currency.upper(), []).append(loop.cost)
    return Usage(
        loops=len(loops),
        turns=sum(loop.turns for loop in loops),
        seconds=sum(loop.seconds for loop in loops),
        costs={currency: round(sum(amounts[currency]), 6) for currency in sorted(amounts)},
        loops_without_cost=sum(loop.cost is None for loop in loops),
    )


def merged(waits: Iterable[Wait]) -> Iterator[Wait]:
    """Loops that wait at the same time make one wait, which has the first one's reason."""
    current = None
    for wait in sorted(waits):
        if current and wait.since <= current.until:
            current = current._replace(until=max(current.until, wait.until))
            continue
        if current:
            yield current
        current = wait
    if current:
        yield current


def _account(
    board: Board,
    overview: Overview,
    key: str,
    loops: Sequence[PastLoop],
    need: Need | None,
    reason: str,
) -> QuestAccount:
    last = loops[-1] if loops else None
    usage = usage_of(loops)
    if (row := overview.rows.get(key)) is None:
        revision = board.folder.history(key).latest()
        quest_id, title = (revision.quest.id, revision.quest.title) if revision else (key, key)
        return QuestAccount(key, quest_id, title, "done", "unproven", None, "deleted", last, usage)
    group: Group
    if need:
        group, note = "needs-you", ""
    elif last and not last.stop:
        group, note = "at-work", _present_wait(overview, row, last.ended)
    elif row.status == "active":
        group, note = "waiting", reason
    else:
        group, note = "done", "cancelled" if row.is_cancelled else MARKED_DONE
    grade = _grade(board, overview, row)
    return QuestAccount(key, row.id, row.title, group, grade, need, note, last, usage)


def _present_wait(overview: Overview, row: Row, now: float) -> str:
    session = overview.roster.last_loop(row.key, row.id)
    wait = session.loop.waiting(now) if session and session.loop else None
    return wait.describe() if wait else ""


def _grade(board: Board, overview: Overview, row: Row) -> Grade:
    if row.status != "done":
        return overview.standing(row).without_toggles.grade
    with suppress(*EXPECTED):  # Its need says that it cannot be read.
        return TurnIn.of(board.load(row.key)).grade
    return "unproven"
