"""Uses the board as a person does: press keys, read the screen."""

import asyncio
import os
import time
from contextlib import asynccontextmanager

from rich.cells import cell_len
from textual import events
from textual.keys import _character_to_key

from garnish_tui.agents.running_loops import running_loops, stop_all
from garnish_tui.board.board import Board
from garnish_tui.layout.lines import plain
from garnish_tui.tui.app import GarnishApp
from garnish_tui.tui.dialogs.report import ReportDialog

_CHARACTERS = {"space": " ", "enter": "\r", "tab": "\t"}


class User:
    def __init__(self, pilot):
        self.pilot, self.app, self.board = pilot, pilot.app, pilot.app.board_screen

    async def press(self, *keys, wait=True):
        """In one burst, as a fast typist's keys arrive. Then it waits for the board to be idle.

        It stops waiting once a job runs, since tests watch and cancel those. Pass ``wait=False``
        where the test itself holds other work up.
        """
        await self.until(self.can_answer)
        for key in keys:
            character = key if len(key) == 1 else _CHARACTERS.get(key)
            name = "space" if key == " " else _character_to_key(key) if len(key) == 1 else key
            self.app.post_message(events.Key(name, character))
        await (self._settled() if wait else self._messages_taken())

    async def type(self, text):
        await self.press(*text)

    async def idle(self):
        """Wait until nothing more will happen by itself. Call it before "nothing happened"."""
        await self._until_at_rest(lambda: not self.board.busy_with)

    async def _settled(self):
        def is_settled():
            # The queue pauses for half a second before each round, which only ``idle`` sits out.
            work = set(self.board.busy_with) - {"starting agents"}
            return self.board.services.pool.running or not work

        await self._until_at_rest(is_settled)

    async def _until_at_rest(self, is_at_rest):
        """A message that is still on its way may start new work, so look again after it."""
        while True:
            was_at_rest = is_at_rest()
            await self._messages_taken()
            if not self.app.is_running or (was_at_rest and is_at_rest()):
                return
            await self.until(lambda: is_at_rest() or not self.app.is_running)

    async def _messages_taken(self):
        taken = asyncio.Event()
        if self.app.call_later(taken.set):
            await self.until(lambda: taken.is_set() or not self.app.is_running)
        if self.app.is_running:
            await self.pilot.pause(0)
            await self.pilot.pause(0)

    async def until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, (
                f"never came true; busy with {self.board.busy_with}, the screen is\n{self.screen}"
            )
            await asyncio.sleep(0.01)

    def can_answer(self):
        """A dialog that opens after a long job ignores keys for a moment."""
        return time.monotonic() > getattr(self.app.screen, "deaf_until", 0)

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts))

    async def stops_seeing(self, text):
        await self.until(lambda: text not in self.screen)

    async def moves_to(self, text):
        """Step down until the cursor is on an element with this text."""
        for _ in self.board.pane.sheet.stops:
            if text in self.cursor:
                return
            await self.press("j")
        assert text in self.cursor, self.screen

    async def click(self, text, times=1):
        await self.sees(text)
        y, line = next((y, line) for y, line in enumerate(self.screen.split("\n")) if text in line)
        await self.pilot.click(offset=(cell_len(line[: line.index(text)]), y), times=times)
        await self._settled()

    @property
    def screen(self):
        """The characters on the terminal, dialogs and toasts included."""
        with self.app._context():
            update = self.app.screen._compositor.render_update(
                full=True, screen_stack=self.app._background_screens
            )
        return "\n".join("".join(strip.text for strip in line) for line in update.strips)

    @property
    def cursor(self):
        """The text under the cursor of the active pane."""
        pane = self.board.pane
        lines = range(pane.stop.start, pane.stop.end) if pane.stop else ()
        return "\n".join(plain(pane.sheet.line(number)) for number in lines)


@asynccontextmanager
async def using(board, size=(160, 48), leaves_agents=False, wait=True, keeps_report=False):
    """Open the board on a ``Board`` or a home. Loops outlive a board, so they are stopped after."""
    board = board if isinstance(board, Board) else Board(board)
    try:
        async with GarnishApp(board).run_test(size=size, notifications=True) as pilot:
            user = User(pilot)
            await user.press(wait=wait)
            if isinstance(user.app.screen, ReportDialog) and not keeps_report:
                await user.app.screen.dismiss()
                await user.press()
            yield user
    finally:
        if not leaves_agents:
            started = running_loops(board.home)
            if any(each.pid not in (0, os.getpid()) for each in started):
                stop_all(board.home)
