"""Which quests are ready for an agent, for ``quest next``, ``garnish work`` and the board."""

from itertools import takewhile

from garnish_tui.agents.roster import read_roster
from garnish_tui.agents.sessions import Session
from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.base.text import listed
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import listing
from garnish_tui.board.catalog.overview import Overview
from garnish_tui.board.catalog.rows import Row
from garnish_tui.loop import attachment
from quests_store.model import Quest
from quests_store.questions import open_questions


def ready_quests(board: Board) -> list[str]:
    """Their keys."""
    return [row.key for row in ready_rows(board)]


def ready_rows(board: Board, overview: Overview | None = None) -> list[Row]:
    """By priority. It may run git."""
    return [row for row, reason in survey(board, overview) if not reason]


def survey(board: Board, overview: Overview | None = None) -> list[tuple[Row, str]]:
    """Every active quest by priority, with the reason why it is not ready, if there is one."""
    overview, found = overview or listing.overview(board), []
    for row in overview.with_status("active", "priority"):
        try:
            found.append((row, _why_not_ready(board, overview, row)))
        except EXPECTED as error:
            found.append((row, explain(error)))
    return found


def next_quest(board: Board, session_id: str = "") -> Row | None:
    """The most urgent ready quest. A session is attached in the same step."""
    if not (ready := ready_rows(board)):
        return None
    with attachment.claiming(board.home):
        roster = read_roster(board.home)
        for row in ready:
            if not any(map(roster.is_live, roster.on(row.key, row.id))):
                if session_id:
                    attachment.attach(board, row.key, session_id)
                return row
    return None


def _why_not_ready(board: Board, overview: Overview, row: Row) -> str:
    if row.problem:
        return row.problem
    if blockers := [other.id for other in overview.dependencies(row) if other.blocks]:
        return f"it waits for {listed(blockers)}"
    sessions = overview.roster.on(row.key, row.id)
    if any(map(overview.roster.is_live, sessions)):
        return "an agent is on it"
    if row.open_comments and open_questions(board.load(row.key)):
        return "its question has no answer yet"
    last = max((s for s in sessions if s.loop), key=_began, default=None)
    stop, ended = (last.loop.stop, last.seen) if last and last.loop else ("", 0.0)
    if stop == "asked":
        return ""
    if _awaits_review(overview, row):
        has_remarks = row.open_comments and _has_new_comment(board, row, ended)
        return "" if has_remarks else "its gates pass, and it awaits your review"
    if stop and not _has_person_changed(board, row, ended):
        return f"its last loop ended ({stop}), and no one has commented or changed it since"
    return ""


def _began(session: Session) -> float:
    return session.loop.since if session.loop else 0.0


def _awaits_review(overview: Overview, row: Row) -> bool:
    """Toggles are a person's work, so they count only where there is nothing else."""
    standing = overview.standing(row)
    judged = standing.without_toggles if standing.without_toggles.gates else standing
    return bool(judged.gates) and not judged.unmet


def _has_new_comment(board: Board, row: Row, since: float) -> bool:
    """Whether a person has written, edited or reopened a comment. A tick asks for no work."""
    history = board.folder.history(row.key)
    older = (r.quest for r in history.newest_first() if history.recorded_at(r.number) <= since)
    return row.changed > since and bool(
        _open_remarks(board.load(row.key)) - _open_remarks(next(older, Quest()))
    )


def _open_remarks(quest: Quest) -> set[tuple[str, str]]:
    return {(c.id, c.body) for c in quest.comments if c.status == "open" and _is_person(c.author)}


def _has_person_changed(board: Board, row: Row, since: float) -> bool:
    if row.changed <= since:
        return False
    history = board.folder.history(row.key)
    newer = list(takewhile(lambda r: history.recorded_at(r.number) > since, history.newest_first()))
    # An edit of the file by hand leaves no revision.
    return not newer or any(_is_person(revision.author) for revision in newer)


def _is_person(author: str) -> bool:
    return author != "agent" and not author.endswith(" (agent)")
