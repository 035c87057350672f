"""Calls to the ``docker`` program, one at a time."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

from garnish_tui.base.text import one_line
from garnish_tui.learn.labs.environment import LabError
from garnish_tui.process.command import Command, ending
from garnish_tui.process.job import Cancel, Job, Unfinished
from garnish_tui.process.output import Output

CALL_SECONDS = 10
_HALF_OF_OUTPUT = 1024 * 1024
_MISSING = re.compile(r"(?i)no such (container|image|network)|network \S+ not found")


class Failed(LabError):
    """A call went wrong. The message is the client's reason."""


class Missing(Failed):
    """The engine lacks something that the call named. ``found`` is the output for the rest."""

    def __init__(self, reason: str, found: str) -> None:
        super().__init__(reason)
        self.found = found


class Client:
    def __init__(self) -> None:
        # Pinned, so that `docker context use` in another window cannot switch the lab's engine.
        self.context = ""
        # With one worker, clean-up always runs after any call that was cancelled before it.
        self._worker = ThreadPoolExecutor(1, "docker")

    async def call(self, *arguments: str) -> str:
        """Run docker and return its stdout. Cancelling kills the process."""
        cancel = Event()
        try:
            return await asyncio.wrap_future(self._worker.submit(self._run, arguments, cancel))
        finally:
            cancel.set()

    async def create(self, kind: str, *arguments: str) -> str:
        """Create a container or a network, and return its id.

        Cancelling returns at once but lets the process finish. Killing it would not stop the
        engine, which might then create the resource after the clean-up.
        """
        call = self._worker.submit(self._run, (kind, "create", *arguments), Event())
        return (await asyncio.wrap_future(call)).strip()

    def _run(self, arguments: tuple[str, ...], cancel: Event) -> str:
        stdout, stderr = Output(_HALF_OF_OUTPUT, _HALF_OF_OUTPUT), Output()
        context = [f"--context={self.context}"] if self.context else []
        name = " ".join(["docker", *arguments[:2]])
        command = Command(["docker", *context, *arguments], Path("/"))
        try:
            code = command.run(Job(Cancel(cancel, CALL_SECONDS)), stdout, stderr)
        except Unfinished as error:
            raise Failed(f"{name}: {error}") from None
        if stdout.clipped:
            raise Failed(f"{name} printed more than 2 MiB")
        if code == 0:
            return stdout.text()
        reason = one_line(stderr.text().strip())[:500] or f"{name}: {ending(code)}"
        raise Missing(reason, stdout.text()) if _MISSING.search(reason) else Failed(reason)
