"""Running a quest's long jobs. What they need of the user is asked before they start."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from garnish_tui.attempts.setup import UntrustedSetup, grant_trust, require_trust
from garnish_tui.base.text import capitalised, inert
from garnish_tui.board.project_file import parse_project_file
from garnish_tui.board.workspaces import Workspace, read_project_file
from garnish_tui.git.checkouts import checkout_of, common_folder
from garnish_tui.git.folders import persons_repository
from garnish_tui.layout.lines import Line
from garnish_tui.process.job import Job
from garnish_tui.tui.dialogs.reader import Confirm
from garnish_tui.tui.screen import BoardScreen

T = TypeVar("T")


async def run_job(
    screen: BoardScreen, key: str, job: Callable[[Job], T], *, frees_keys: bool = False
) -> T:
    """Keys work during a long job. After any job, the action can open no dialog."""
    try:
        started = screen.services.pool.start(key, job)
        return await screen.runner.wait_for(started, frees_keys=frees_keys)
    finally:
        screen.services.catalog.nudge()


async def trusts_project(
    screen: BoardScreen, workspace: Workspace, starts_in: Path | None = None
) -> bool:
    """Ask about the project file that the workspace was given, and the one a start would read."""

    def check() -> None:
        if not (top := workspace.top or (starts_in and checkout_of(starts_in))):
            return
        repository = persons_repository(top)
        texts = [workspace.project_file] if workspace.top else []
        if starts_in:
            source = Path(workspace.source) if workspace.is_started else repository
            texts.append(read_project_file(source))
        commands = [command for text in texts for command in parse_project_file(text).commands]
        require_trust(screen.board.home, common_folder(repository), [*dict.fromkeys(commands)])

    try:
        await screen.runner.off_thread(check)
    except UntrustedSetup as untrusted:
        return await ask_for_trust(screen, untrusted)
    return True


async def ask_for_trust(
    screen: BoardScreen, untrusted: UntrustedSetup, project: str = "The project"
) -> bool:
    intro: Line = [(f"{project}'s .garnish.yml has commands that will run as you.", "")]
    shown = ([("$ ", "muted"), (command, "warn")] for command in untrusted.commands)
    lines: list[Line] = [line for command in shown for line in ([], command)]
    question = Confirm("Trust these commands?", [intro, *lines], "trust and run")
    if not await screen.runner.ask(question):
        return False
    grant_trust(screen.board, untrusted)
    return True


def warn(screen: BoardScreen, warnings: Sequence[str]) -> None:
    for warning in warnings:
        message = inert(f"{capitalised(warning)}.")
        screen.notify(message, severity="warning", timeout=10, markup=False)
