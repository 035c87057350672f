"""Opening the transcript of a quest's loop."""

from collections import defaultdict
from collections.abc import Callable
from weakref import WeakKeyDictionary

from garnish_tui.agents.conversation import latest_loop
from garnish_tui.agents.past_loops import PastLoop
from garnish_tui.layout.tracker import TrackerEntry
from garnish_tui.tui.dialogs.transcript import TranscriptView
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from garnish_tui.tui.widgets.line_editor import LineEditor

# What was typed and not sent, by quest. It lasts as long as the board is open.
_DRAFTS: WeakKeyDictionary[BoardScreen, dict[str, LineEditor]] = WeakKeyDictionary()


async def show(screen: BoardScreen, focus: Focus) -> None:
    entry = focus.stop if isinstance(focus.stop, TrackerEntry) else None
    row = screen.quests.overview.rows.get(entry.key) if entry else focus.row
    if row is None:
        screen.show_message("That is not on a quest of the board.", "muted")
        return
    home = screen.board.home

    def latest() -> str:
        sessions = screen.quests.overview.roster.on(row.key, row.id)
        chosen = (each for each in sessions if entry and each.id == entry.session)
        return latest_loop(home, chosen) or latest_loop(home, sessions)

    await _open(screen, row.key, row.title, latest)


async def show_past(screen: BoardScreen, loop: PastLoop, title: str) -> None:
    await _open(screen, loop.key, title, lambda: loop.session)


async def _open(screen: BoardScreen, key: str, title: str, session: Callable[[], str]) -> None:
    draft = _DRAFTS.setdefault(screen, defaultdict(LineEditor))[key]
    loop_key = screen.keymap.first_key("agents.loop")
    await screen.runner.ask(TranscriptView(title, screen.board.home, session, draft, loop_key))
