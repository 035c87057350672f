"""The Textual application, which opens the board's screen and routes keys."""

import asyncio
import os
import signal
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from rich.console import RenderableType
from textual import events
from textual.app import App
from textual.notifications import Notify
from textual.screen import Screen

from garnish_tui.board.board import Board
from garnish_tui.tui import themes
from garnish_tui.tui.keymap import key_name
from garnish_tui.tui.preferences import read_preferences
from garnish_tui.tui.screen import BoardScreen

if TYPE_CHECKING:
    from garnish_tui.learn.play.campaign_state import Campaign

_MOST_ERRORS = 3  # In one toast.
_BETWEEN_ERRORS = "\n\n"


@runtime_checkable
class TakesKeys(Protocol):
    async def process_key(self, key: str) -> bool:
        """Act on a key, or return False to leave it to the focused widget."""


class GarnishApp(App[None], inherit_bindings=False):
    TITLE = "Garnish"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False  # Starting a selection on a toast that is just expiring crashes Textual.

    def __init__(self, board: Board) -> None:
        # With NO_COLOR, Textual would draw greys and treat the terminal's colours as black.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.animation_level = "none"
        for name in themes.NAMES:
            self.register_theme(themes.textual_theme(name))
        self._preferences = read_preferences(board.home)
        board.forgives_config = True
        self.theme = "terminal" if themes.why_off(self) else self._preferences.config.theme
        self._board = board

    def get_default_screen(self) -> Screen[None]:
        self.board_screen = BoardScreen(self._board, self._preferences, _celebrate, _show_report)
        return self.board_screen

    def on_mount(self) -> None:
        if not self.is_headless:
            # SIGHUP needs no handler: the terminal is gone, and gates end with this process.
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit)
            # Textual comes back from a SIGTSTP with an empty screen.
            self.app_resume_signal.subscribe(self, lambda _: self.refresh(layout=True))

    def on_app_focus(self) -> None:
        self.board_screen.services.catalog.nudge()

    def panic(self, *renderables: RenderableType) -> None:
        self._return_code = 1  # Textual leaves it at 0 when one of its own threads fails.
        super().panic(*renderables)

    def on_notify(self, event: Notify) -> None:
        """A toast takes the place of the one before. Errors share a toast of their own."""
        new = event.notification
        is_error = new.severity == "error"
        for old in [*self._notifications]:
            if (old.severity == "error") != is_error:
                continue
            self._unnotify(old, refresh=False)
            if is_error:
                earlier = [e for e in old.message.split(_BETWEEN_ERRORS) if e not in new.message]
                new.message = _BETWEEN_ERRORS.join([*earlier, new.message][-_MOST_ERRORS:])

    async def on_event(self, event: events.Event) -> None:
        """Handle keys strictly in order. With Textual's bindings, one could overtake another."""
        if isinstance(event, events.Key) and event.character == "\N{REPLACEMENT CHARACTER}":
            return  # It stands for a byte that is not UTF-8.
        if (
            isinstance(event, events.Key | events.Paste | events.MouseDown)
            and not event.is_forwarded
        ):
            self.board_screen.runner.note_input()
        if isinstance(event, events.Key) and not event.is_forwarded and not self._exit:
            screen = self.screen
            if isinstance(screen, TakesKeys) and await screen.process_key(key_name(event)):
                await self.board_screen.runner.wait_until_ready_for_keys()
                return
        await super().on_event(event)


async def _show_report(screen: BoardScreen) -> None:
    from garnish_tui.tui.features.report import show_unasked  # Most starts have no use for it.

    await show_unasked(screen)


def _celebrate(screen: BoardScreen, before: "Campaign", after: "Campaign") -> None:
    from garnish_tui.tui.features.packs import celebrate  # Too slow to import at start-up.

    celebrate(screen, before, after)
