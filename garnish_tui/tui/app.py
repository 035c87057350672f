"""The application: it wires the board to a terminal."""

import asyncio
import os
import signal
from typing import Protocol, runtime_checkable

from textual import events
from textual.app import App
from textual.screen import Screen

from garnish_tui.board.board import Board
from garnish_tui.tui import themes
from garnish_tui.tui.keymap import key_name
from garnish_tui.tui.preferences import read_preferences
from garnish_tui.tui.screen import BoardScreen


@runtime_checkable
class TakesKeys(Protocol):
    async def take(self, key: str) -> bool:
        """Act on a key, or return False to leave it to the focused widget."""


class GarnishApp(App[None], inherit_bindings=False):
    TITLE = "Garnish"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False  # Starting a selection on a toast that is just expiring crashes Textual.

    def __init__(self, board: Board) -> None:
        # Otherwise Textual meets NO_COLOR with greys, and takes the terminal's colours for black.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.animation_level = "none"
        for name in themes.NAMES:
            self.register_theme(themes.textual_theme(name))
        self._preferences = read_preferences(board.home)
        board.forgives_config = True
        self.theme = "terminal" if self.no_color else self._preferences.config.theme
        self._board = board

    def get_default_screen(self) -> Screen[None]:
        self.board_screen = BoardScreen(self._board, self._preferences)
        return self.board_screen

    def on_mount(self) -> None:
        if not self.is_headless:
            # A hang-up needs no handler: there is no terminal to restore, and gates die with us.
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit)

    def on_app_focus(self) -> None:
        self.board_screen.feed.nudge()

    async def on_event(self, event: events.Event) -> None:
        """Keys are taken here, one after another. Bindings would let them overtake each other."""
        if isinstance(event, events.Key) and not event.is_forwarded and not self._exit:
            screen = self.screen
            if isinstance(screen, TakesKeys) and await screen.take(key_name(event)):
                await self.board_screen.flows.settle()
                return
        await super().on_event(event)
