"""Every quest of a home, read once, for callers that do not stay open."""

from contextlib import closing

from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.board.board import Board
from garnish_tui.board.overview import Catalog, Overview
from quests_store.folder import read
from quests_store.model import Quest


def overview(board: Board, *, with_code: bool = True) -> Overview:
    """Summaries, through the cache. Looking at a home that is not there does not create it."""
    if not board.folder.path.is_dir():
        return Overview(board.folder.path)
    with closing(Catalog(board)) as catalog:
        catalog.refresh_roster()
        catalog.refresh()
        return catalog.set_code(catalog.read_code() if with_code else {})


def whole_quests(board: Board) -> tuple[list[Quest], list[str]]:
    """The quests by id, and why each of the other files cannot be read."""
    quests, unreadable = [], []
    for path in board.folder.files():
        try:
            quests.append(read(path))
        except EXPECTED as error:
            unreadable.append(explain(error))
    return sorted(quests, key=lambda quest: quest.id), unreadable
