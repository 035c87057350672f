"""Every quest of a home, read once, for callers that do not stay open."""

from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.board.attempt import read_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.catalog.catalog import Catalog
from garnish_tui.board.catalog.overview import Overview
from garnish_tui.board.catalog.query import parse_query
from garnish_tui.board.catalog.rows import Row
from garnish_tui.board.catalog.search import find
from garnish_tui.board.catalog.views import view
from garnish_tui.board.workspaces import keys_with_workspace
from quests_store.folder import read
from quests_store.grades import Grade
from quests_store.model import Quest
from quests_store.turn_in_words import TurnIn


def overview(board: Board) -> Overview:
    """Summaries, through the cache. Looking at a home that is not there does not create it."""
    catalog = Catalog(board, cached=board.folder.path.is_dir())
    catalog.refresh_roster()
    catalog.read_all()
    attempts = catalog.read_attempts()
    return catalog.set_code(dict(catalog.read_code(attempts)), attempts)


def found(board: Board, text: str) -> tuple[Overview, list[Row]]:
    """The quests that match a filter, in the board's order."""
    query, seen = parse_query(text), overview(board)
    tabs = find(seen, query).by_status
    return seen, [row for tab in ("active", "wip", "done") for row in seen.each(tabs[tab].keys)]


def whole_quests(board: Board, text: str = "") -> tuple[list[tuple[Quest, Grade]], list[str]]:
    """The quests by id with their grades, and why each of the other files cannot be read."""
    quests, unreadable = [], []
    chosen = [board.folder.path / row.file for row in found(board, text)[1]] if text else None
    attempted = keys_with_workspace(board.home)
    for path in board.folder.files() if chosen is None else chosen:
        try:
            quest = board.visible(read(path))
            # Only a quest with a proof is held against its code, which is slow.
            is_open = quest.status != "done" and path.stem in attempted
            has_proof = is_open and read_attempt(board.home, path.stem).proof.commit
            grade = view(board, path.stem).grade if has_proof else TurnIn.of(quest).grade
            quests.append((quest, grade))
        except EXPECTED as error:
            unreadable.append(explain(error))
    return sorted(quests, key=lambda each: each[0].id), unreadable
