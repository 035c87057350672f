"""Running a quest's long jobs, such as starting and landing, with the questions that they raise."""

from collections.abc import Callable
from typing import TypeVar

from garnish_tui.attempts.setup import UntrustedSetup, grant_trust
from garnish_tui.layout.lines import Line
from garnish_tui.process.job import Job
from garnish_tui.tui.dialogs.reader import Confirm
from garnish_tui.tui.screen import BoardScreen

T = TypeVar("T")


async def run_job(
    screen: BoardScreen, key: str, job: Callable[[Job], T], *, frees_keys: bool = False
) -> T | None:
    """None if the user will not trust the project's commands. Keys work during a long job."""
    try:
        return await _run(screen, key, job, frees_keys)
    except UntrustedSetup as untrusted:
        intro: Line = [("The project's .garnish.yml has commands that will run as you.", "")]
        shown = ([("$ ", "muted"), (command, "warn")] for command in untrusted.commands)
        commands: list[Line] = [line for command in shown for line in ([], command)]
        question = Confirm("Trust these commands?", [intro, *commands], "trust and run")
        if not await screen.runner.ask(question):
            return None
        grant_trust(screen.board, untrusted)
    return await _run(screen, key, job, frees_keys)


async def _run(screen: BoardScreen, key: str, job: Callable[[Job], T], frees_keys: bool) -> T:
    try:
        started = screen.services.pool.start(key, job)
        return await screen.runner.wait_for(started, frees_keys=frees_keys)
    finally:
        screen.services.catalog.nudge()
