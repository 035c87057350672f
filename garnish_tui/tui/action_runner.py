"""Running actions that take time, while keys keep their order."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from textual.screen import Screen

from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.base.text import inert

if TYPE_CHECKING:
    from garnish_tui.tui.dialogs.dialog import Dialog

T = TypeVar("T")

_PATIENCE_SECONDS = 2


class ActionRunner:
    """A flow is an action's coroutine. The next key waits until it ends or asks something.

    Otherwise the letters of a comment, typed fast after ``m``, would act as commands.
    """

    def __init__(self, screen: Screen[None]) -> None:
        self._screen = screen
        self._settled = asyncio.Event()
        self._settled.set()
        self._awaited: set[object] = set()  # The tasks of the flows that keys wait for.
        self._writer = ThreadPoolExecutor(1, thread_name_prefix="write")

    def start(self, flow: Awaitable[None]) -> None:
        async def run() -> None:
            self._awaited.add(task := asyncio.current_task())
            try:
                await self._reporting(flow)
            finally:
                self._awaited.remove(task)
                self._settled.set()

        self._settled.clear()
        self._screen.run_worker(run())

    def background(self, flow: Awaitable[object]) -> None:
        """For what keys must not wait for."""
        self._screen.run_worker(self._reporting(flow), group="background")

    async def settle(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._settled.wait(), _PATIENCE_SECONDS)

    async def ask(self, dialog: "Dialog[T]") -> T | None:
        """The dialog's answer, or None if it was dismissed."""
        if asyncio.current_task() in self._awaited:  # No other would let the keys go again.
            dialog.before_closing = self._settled.clear
        self._screen.app.clear_notifications()  # They would cover it.
        await self._screen.app.push_screen(dialog)
        self._settled.set()
        return await dialog.answer

    async def off_thread(self, work: Callable[[], T]) -> T:
        """One at a time and in order, since a write may wait for a lock."""
        return await asyncio.wrap_future(self._writer.submit(work))

    def complain(self, problem: str) -> None:
        self._screen.notify(inert(problem), severity="error", timeout=10, markup=False)

    def close(self) -> None:
        self._writer.shutdown()

    async def _reporting(self, flow: Awaitable[object]) -> None:
        try:
            await flow
        except EXPECTED as error:
            self.complain(explain(error))
