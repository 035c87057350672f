"""Searching, sorting and marking the list."""

import re

from garnish_tui.board.catalog.row_queries import ORDERS
from garnish_tui.board.verdicts.projects import current_project
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen

_ORDER_NAMES = {"id": "project and id", "priority": "priority", "recent": "recent change"}


def search(screen: BoardScreen, focus: Focus) -> None:
    screen.search.input.is_open = True
    screen.activate(screen.list)


async def clear(screen: BoardScreen, focus: Focus) -> None:
    if screen.quests.marked:
        screen.quests.marked.clear()
        screen.redraw()
    else:
        await screen.search.process_key("escape")


async def this_project(screen: BoardScreen, focus: Focus) -> None:
    """Add the project's filter to the search, or take it out again."""
    if not (project := await screen.runner.off_thread(lambda: current_project(screen.board))):
        screen.show_message("The board was not opened in a repository.", "warn")
        return
    term = f'project:"{project}"' if re.search(r"[\s,]", project) else f"project:{project}"
    text = screen.search.input.text
    rest, was_narrowed = re.subn(rf"(?<!\S){re.escape(term)}(\s+|$)", "", text)
    await screen.search.replace((rest if was_narrowed else f"{term} {text}").strip())
    screen.show_message(f"Showing {'every project' if was_narrowed else project}.", "muted")


def sort(screen: BoardScreen, focus: Focus) -> None:
    orders = list(ORDERS)
    order = screen.quests.order = orders[(orders.index(screen.quests.order) + 1) % len(orders)]
    screen.redraw()
    screen.show_message(f"Sorted by {_ORDER_NAMES[order]}.", "muted")


def mark(screen: BoardScreen, focus: Focus) -> None:
    screen.quests.marked ^= {focus.quest_view.key}
    screen.list.move(1)
    screen.redraw()


def mark_all(screen: BoardScreen, focus: Focus) -> None:
    rows = screen.quests.overview.each(screen.quests.found(screen.tab).keys)
    screen.quests.marked |= {row.key for row in rows if not row.broken}
    screen.redraw()
