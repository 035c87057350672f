"""The quests that are ready for an agent, for ``quest next``, ``garnish work`` and the board."""

from garnish_tui.agents.roster import read_roster
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import listing
from garnish_tui.board.catalog.overview import Overview
from garnish_tui.board.catalog.position import Position, position_of
from garnish_tui.board.catalog.rows import Row
from garnish_tui.loop import attachment

_TO_TAKE = ("ready", "skipped")


def ready_quests(board: Board) -> list[str]:
    """Their keys."""
    return [row.key for row in ready_rows(listing.overview(board))]


def ready_rows(overview: Overview) -> list[Row]:
    """By priority. Those that were skipped are among them, since the cause may be gone."""
    return [row for row, position in survey(overview) if position.state in _TO_TAKE]


def is_ready(board: Board, key: str) -> bool:
    """Whether ``ready_quests`` has it, told without judging all the others."""
    overview = listing.overview(board)
    row = overview.rows.get(key)
    return bool(row and row.status == "active" and position_of(overview, row).state in _TO_TAKE)


def survey(overview: Overview) -> list[tuple[Row, Position]]:
    """Every active quest by priority."""
    return [(row, position_of(overview, row)) for row in overview.with_status("active", "priority")]


def next_quest(board: Board, session_id: str = "") -> Row | None:
    """The most urgent ready quest. A session is attached in the same step."""
    if not (ready := ready_rows(listing.overview(board))):
        return None
    with attachment.claiming(board.home):
        roster = read_roster(board.home)
        for row in ready:
            if not roster.has_live_session(row.key, row.id):
                if session_id:
                    attachment.attach(board, row.key, session_id)
                return row
    return None
