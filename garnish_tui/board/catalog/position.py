"""Where an active quest stands. The queue and "Needs you" both go by this, so none is lost."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import Literal, NamedTuple

from garnish_tui.agents.sessions import Session
from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.base.text import listed
from garnish_tui.board.catalog.overview import Overview
from garnish_tui.board.catalog.rows import Row
from garnish_tui.board.dependencies import Dependency
from garnish_tui.board.stack import must_catch_up
from garnish_tui.board.verdicts.pull_request import needs_own_pull_request
from quests_store.folder import QuestFolder, read
from quests_store.history import History
from quests_store.model import Quest
from quests_store.questions import as_sent, is_agent, is_news_to_agents


class Position(NamedTuple):
    """A quest that is `waiting` waits for another. One that is `parked` waits for the person.

    So does one that is `skipped`, which would be ready but that the queue could not start.
    """

    state: Literal["ready", "worked", "waiting", "parked", "skipped"]
    reason: str = ""
    waits_for: Sequence[Dependency] = ()  # Of one that is `waiting`.


READY = Position("ready")


def position_of(overview: Overview, row: Row) -> Position:
    try:
        position = _apart_from_skips(overview, row)
    except EXPECTED as error:
        return Position("parked", explain(error))
    skip = overview.skips.get(row.key)
    if position == READY and skip and skip.changed == row.changed:
        last = overview.roster.last_loop(row.key, row.id)
        if not (last and last.loop and last.loop.since > skip.at):
            return Position("skipped", skip.reason)
    return position


def has_passed_since(overview: Overview, row: Row, moment: float) -> bool:
    runs = [state.run for state in overview.gate_states(row) if state.run]
    is_checked_since = any(run.time and run.time.timestamp() > moment for run in runs)
    return is_checked_since and all(run.verdict.status == "pass" for run in runs)


def is_just_reverted(overview: Overview, row: Row) -> bool:
    """Its gates still pass, so left to itself it would only be proven and landed again."""
    attempt = overview.attempt(row)
    if not (moment := attempt.landing.reverted_at) or attempt.proof.commit:
        return False
    sessions = overview.roster.on(row.key, row.id)
    has_had_agent = any(session.seen > moment for session in sessions)
    return not (has_had_agent or _has_person_changed(overview, row, moment))


def _apart_from_skips(overview: Overview, row: Row) -> Position:
    roster = overview.roster
    if row.problem:
        return Position("parked", row.problem)
    if roster.has_live_session(row.key, row.id):
        return Position("worked", "an agent is on it")
    if blockers := [other for other in overview.dependencies(row) if other.blocks]:
        if dead_end := _dead_end(overview, row):
            titles = listed([f"“{other.name}”" for other in blockers])
            return Position("parked", f"it waits for {titles}, but {dead_end}")
        return Position("waiting", f"it waits for {_named(blockers)}", blockers)
    if row.question:
        return Position("parked", "its question has no answer yet")
    if is_just_reverted(overview, row):
        return Position("parked", "it was reverted, and no one has said what should change")
    if position := _in_stack(overview, row):
        return position
    last = roster.last_loop(row.key, row.id)
    stop = last.loop.stop if last and last.loop else ""
    ended = last.seen if last else 0.0
    if stop == "asked" or (last and _is_unfinished(overview, row, last)):
        return READY
    if _awaits_review(overview, row):
        if _has_new_comment(overview, row, ended):
            return READY
        return Position("parked", "its gates pass, and it awaits your review")
    if stop and not _has_person_changed(overview, row, ended):
        if stop == "green" and overview.standing(row).proof_state == "stale":
            return Position("parked", "its code has changed since its proof")
        reason = f"its last loop ended ({stop}), and no one has commented or changed it since"
        return Position("parked", reason)
    return READY


def _in_stack(overview: Overview, row: Row) -> Position | None:
    """A blocker that is proven while its agent works on is likely to change again."""
    roster, blockers = overview.roster, overview.dependencies(row)
    stacked = [each for each in blockers if each.is_stacked]
    if busy := [d for d in stacked if roster.is_worked_on(d.key, d.id)]:
        return Position("waiting", f"it waits for the agent on {_named(busy)}", busy)
    if stacked and any(map(needs_own_pull_request, row.gates)):
        reason = f"it needs a pull request, so it waits for {_named(stacked)} to land"
        return Position("waiting", reason, stacked)
    attempt = overview.attempt(row)
    return READY if must_catch_up(attempt, blockers, overview.standing(row)) else None


def _named(blockers: Sequence[Dependency]) -> str:
    """By id, since programs read the reason for a wait. The screen goes by ``waits_for``."""
    return listed([other.id for other in blockers])


def _dead_end(overview: Overview, row: Row) -> str:
    """Why the wait would never end, and no other quest would say so."""
    for other in overview.dependencies(row):
        if not other.key:
            return f"there is no quest {other.id}"
        if other.is_cancelled:
            return f"“{other.name}” was cancelled"
    return "that makes a cycle" if row.key in _all_blockers(overview, row) else ""


def _all_blockers(overview: Overview, row: Row) -> Iterator[str]:
    keys = [row.key]
    seen = set()
    for key in keys:
        for other in overview.dependencies(overview.rows[key]):
            if other.blocks and other.status == "active" and other.key not in seen:
                seen.add(other.key)
                keys.append(other.key)
                yield other.key


def _is_unfinished(overview: Overview, row: Row, last: Session) -> bool:
    """Whether its loop was cut short, and no one has finished the work since."""
    if not overview.roster.was_cut_short(last):
        return False
    # Passing gates are not enough, since it may have been killed on the way to its proof.
    is_met = overview.standing(row).without_toggles.is_met
    return not (is_met and has_passed_since(overview, row, last.seen))


def _awaits_review(overview: Overview, row: Row) -> bool:
    """Toggles are a person's work, so they count only where there is nothing else."""
    standing = overview.standing(row)
    judged = standing.without_toggles if standing.without_toggles.gates else standing
    return bool(judged.gates) and not judged.unmet


def _has_new_comment(overview: Overview, row: Row, since: float) -> bool:
    """Whether a person has written, edited or reopened a comment. A tick asks for no work."""
    history = _history(overview, row)
    older = (r.quest for r in history.newest_first() if history.recorded_at(r.number) <= since)
    return row.changed > since and bool(
        _open_remarks(read(overview.folder / row.file)) - _open_remarks(next(older, Quest()))
    )


def _open_remarks(quest: Quest) -> set[tuple[str, str]]:
    sent = as_sent(quest).comments
    return {(c.id, c.body) for c in sent if c.status == "open" and not is_agent(c.author)}


def _has_person_changed(overview: Overview, row: Row, since: float) -> bool:
    if row.changed <= since:
        return False
    history = _history(overview, row)
    has_revision = False
    for revision, previous in pairwise(chain(history.newest_first(), [None])):
        if revision is None or history.recorded_at(revision.number) <= since:
            break
        has_revision = True
        before = previous.quest if previous else Quest()
        if not is_agent(revision.author) and is_news_to_agents(before, revision.quest):
            return True
    return not has_revision  # An edit of the file by hand leaves none.


def _history(overview: Overview, row: Row) -> History:
    return QuestFolder(overview.folder.parent).history(row.key)
