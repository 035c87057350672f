"""Running asynchronous actions without letting later keys overtake them."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TypeVar

from textual.screen import Screen

from garnish_tui.base.errors import EXPECTED, Refusal, explain
from garnish_tui.base.text import inert

if TYPE_CHECKING:
    from garnish_tui.tui.dialogs.dialog import Dialog

T = TypeVar("T")

_LONGEST_KEY_WAIT_SECONDS = 2
_SURPRISE_SECONDS = 0.7


class ActionRunner:
    """The next key waits until an action's coroutine ends or opens a dialog.

    Otherwise the letters of a comment, typed fast after ``m``, would act as commands.

    An action may open a dialog only while it holds the keyboard. It loses that for good once it
    waits for a job, or once the user goes on without it. Background work never holds it.
    """

    def __init__(self, screen: Screen[None]) -> None:
        self._screen = screen
        self.has_had_input = False
        self._ready_for_keys = asyncio.Event()
        self._ready_for_keys.set()
        self._awaited: set[object] = set()  # The tasks that the next key waits for.
        self._holders: set[object] = set()  # Those that hold the keyboard.
        self._is_late = False  # Keys have stopped waiting for an action that is still at work.
        self._writer = ThreadPoolExecutor(1, thread_name_prefix="write")
        self._unstarted = 0
        self._unfinished: set[object] = set()
        self._questions: dict[object, asyncio.Future[Any]] = {}  # The answer that a task awaits.

    @property
    def is_busy(self) -> bool:
        """Whether any action has work to do. One that waits for the user's answer has none."""
        return bool(self._unstarted or self._unfinished - self._asking)

    @property
    def _asking(self) -> set[object]:
        return {task for task, answer in self._questions.items() if not answer.done()}

    def start(self, coroutine: Awaitable[object]) -> None:
        async def run() -> None:
            task = asyncio.current_task()
            self._awaited.add(task)
            self._holders.add(task)
            try:
                await self._showing_errors(coroutine)
            finally:
                self._free_keys(task)

        self._ready_for_keys.clear()
        self._run_counted(run(), "default")

    def note_input(self) -> None:
        """The user has typed or clicked, and so gone on without any action that is at work."""
        self.has_had_input = True
        self._is_late = False
        for task in self._awaited - self._asking:
            self._free_keys(task)

    def background(self, coroutine: Awaitable[object]) -> None:
        """Run work that the next key does not wait for."""
        work = self._showing_errors(coroutine)
        if asyncio.isfuture(coroutine):  # The work is elsewhere, and may be a watch with no end.
            self._screen.run_worker(work, group="background")
        else:
            self._run_counted(work, "background")

    async def wait_until_ready_for_keys(self) -> None:
        try:
            await asyncio.wait_for(self._ready_for_keys.wait(), _LONGEST_KEY_WAIT_SECONDS)
        except TimeoutError:
            self._is_late = True

    async def ask(self, dialog: "Dialog[T]") -> T | None:
        """The dialog's answer, or None if it was dismissed."""
        task = asyncio.current_task()
        if task not in self._holders:
            raise Refusal("you went on before its dialog was ready: press its key again")
        dialog.before_closing = self._ready_for_keys.clear
        if self._is_late:  # The user may be about to go on, and that key must not be a yes.
            dialog.deaf_until = time.monotonic() + _SURPRISE_SECONDS
        if self.has_had_input:  # Otherwise nobody may have read them yet.
            self._screen.app.clear_notifications()  # Toasts would cover the dialog.
        await self._screen.app.push_screen(dialog)
        self._ready_for_keys.set()
        self._questions[task] = dialog.answer
        try:
            return await dialog.answer
        finally:
            del self._questions[task]

    async def off_thread(self, work: Callable[[], T]) -> T:
        """Run blocking work on one thread, in order. A write may have to wait for a lock."""
        return await asyncio.wrap_future(self._writer.submit(work))

    async def wait_for(self, job: Future[T] | asyncio.Future[T], *, frees_keys: bool = False) -> T:
        """The result of a job that may take long. If it does, keys work again meanwhile.

        With ``frees_keys`` they do so at once, for a job that is known to be long.
        """
        task = asyncio.current_task()
        self._holders.discard(task)  # Keys that are typed meanwhile are not meant for a dialog.
        result = asyncio.wrap_future(job)
        try:
            await asyncio.wait([result], timeout=0 if frees_keys else _LONGEST_KEY_WAIT_SECONDS)
            if not result.done():
                self._free_keys(task)
            return await result
        finally:
            # If the board closes first, the error of the job that it cancels is not to be printed.
            result.add_done_callback(lambda done: done.cancelled() or done.exception())

    def show_error(self, problem: str) -> None:
        self._screen.notify(inert(problem), severity="error", timeout=10, markup=False)

    def close(self) -> None:
        self._writer.shutdown()

    def _free_keys(self, task: object) -> None:
        self._holders.discard(task)
        if task in self._awaited:  # Otherwise the keys may be waiting for a later action.
            self._awaited.remove(task)
            self._ready_for_keys.set()

    def _run_counted(self, work: Awaitable[None], group: str) -> None:
        async def run() -> None:
            task = asyncio.current_task()
            self._unstarted -= 1
            self._unfinished.add(task)
            try:
                await work
            finally:
                self._unfinished.discard(task)

        self._unstarted += 1
        self._screen.run_worker(run(), group=group)

    async def _showing_errors(self, coroutine: Awaitable[object]) -> None:
        try:
            await coroutine
        except EXPECTED as error:
            self.show_error(explain(error))
