"""Starting a quest in a workspace of its own, visiting that, and abandoning it."""

from pathlib import Path

from garnish_tui.attempts import remove
from garnish_tui.attempts.start import start as start_quest
from garnish_tui.base import desktop
from garnish_tui.base.home import abbreviate
from garnish_tui.base.text import inert
from garnish_tui.board.catalog.views import QuestView
from garnish_tui.board.verdicts import judged_folder
from garnish_tui.board.workspaces import Workspace
from garnish_tui.tui.dialogs.reader import Confirm
from garnish_tui.tui.features.gates import ready_to_run
from garnish_tui.tui.features.jobs import run_job, trusts_project, warn
from garnish_tui.tui.features.terminal import with_terminal
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen


async def start(screen: BoardScreen, focus: Focus) -> None:
    view = focus.quest_view
    if workspace := await ensure_started(screen, view):
        shell = screen.keymap.first_key("changes.shell")
        where = workspace.branch or abbreviate(workspace.folder)
        screen.show_message(f"Started on {where}. {shell} opens a shell there.")


async def ensure_started(screen: BoardScreen, view: QuestView) -> Workspace | None:
    """None if the user will not trust its commands."""
    folder = await ready_to_run(screen, view)
    if not (folder and await trusts_project(screen, view.workspace, folder)):
        return None
    started = await run_job(
        screen, view.key, lambda job: start_quest(screen.board, view.key, job=job)
    )
    warn(screen, started.warnings)
    return started.workspace


async def shell(screen: BoardScreen, focus: Focus) -> None:
    view = focus.quest_view
    folder: Path = await screen.runner.off_thread(
        lambda: judged_folder.folder_or_here(screen.board, view.key)
    )

    def visit() -> None:
        print(inert(f"In {abbreviate(folder)}. Exit to return to the board."), flush=True)
        desktop.run_shell(folder, view.workspace.variables())

    with_terminal(screen, visit)
    screen.services.catalog.nudge()


async def abandon(screen: BoardScreen, focus: Focus) -> None:
    view = focus.quest_view
    workspace = view.workspace
    effect = (
        f"Its work stays on {workspace.branch}, and ignored files are kept in the home."
        if workspace.worktree
        else "It was started in your own checkout, which stays as it is."
    )
    question = Confirm(
        "Abandon its workspace?", [[(view.quest.title, "bold")], [(effect, "")]], "abandon"
    )
    if await screen.runner.ask(question):
        branch, warnings = await run_job(
            screen, view.key, lambda job: remove.abandon(screen.board, view.key, job)
        )
        warn(screen, warnings)
        screen.show_message(f"Abandoned. Its work stays on {branch}.")
