"""Starting a quest in a workspace of its own, visiting that, and landing or abandoning it."""

from collections.abc import Sequence
from pathlib import Path

from garnish_tui.attempts import remove
from garnish_tui.attempts.start import start as start_quest
from garnish_tui.base import desktop
from garnish_tui.base.home import abbreviate
from garnish_tui.base.text import inert
from garnish_tui.board.catalog.views import QuestView
from garnish_tui.board.judge import Unproven
from garnish_tui.board.verdicts import judged_folder
from garnish_tui.board.workspaces import Workspace
from garnish_tui.landing import land as landing
from garnish_tui.landing.journal import Landed
from garnish_tui.landing.merge import Obstacle
from garnish_tui.layout.landing import landing_paragraphs, refusal_paragraphs
from garnish_tui.layout.lines import Line
from garnish_tui.tui.actions import ACTIONS
from garnish_tui.tui.dialogs.reader import Confirm
from garnish_tui.tui.features.gates import ready_to_run
from garnish_tui.tui.features.jobs import run_job
from garnish_tui.tui.features.terminal import with_terminal
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from garnish_tui.tui.writes import refresh_quests


async def start(screen: BoardScreen, focus: Focus) -> None:
    view = focus.quest_view
    if await ready_to_run(screen, view) and (workspace := await ensure_started(screen, view)):
        shell = screen.keymap.first_key("changes.shell")
        where = workspace.branch or abbreviate(workspace.folder)
        screen.show_message(f"Started on {where}. {shell} opens a shell there.")


async def ensure_started(screen: BoardScreen, view: QuestView) -> Workspace | None:
    board = screen.board
    started = await run_job(screen, view.key, lambda job: start_quest(board, view.key, job=job))
    _warn(screen, started.warnings if started else [])
    return started.workspace if started else None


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
        f"Its folder is removed, ignored files too. All other work stays on {workspace.branch}."
        if workspace.worktree
        else "It was started in your own checkout, which stays as it is."
    )
    question = Confirm(
        "Abandon its workspace?", [[(view.quest.title, "bold")], [(effect, "")]], "abandon"
    )
    if await screen.runner.ask(question) and (
        done := await run_job(
            screen, view.key, lambda job: remove.abandon(screen.board, view.key, job)
        )
    ):
        _warn(screen, done[1])
        screen.show_message(f"Abandoned. Its work stays on {done[0]}.")


async def land(screen: BoardScreen, focus: Focus) -> None:
    view, board = focus.quest_view, screen.board
    if not await ready_to_run(screen, view):
        return
    merge = None
    if not view.attempt.landing.journal.commit:  # One that was cut off only needs completing.
        try:
            merge = await screen.runner.off_thread(lambda: landing.preview(board, view.key))
        except Obstacle as obstacle:
            await _offer_to_agent(screen, obstacle.reason)
            return
        lines = landing_paragraphs(view, merge, screen.keymap.first_key("proof.accept"))
        question = Confirm(f"Land “{view.quest.title}”?", lines, "land")
        if not await screen.runner.ask(question):
            return

    async def try_to_land(*, force: bool) -> Landed | None:
        return await run_job(
            screen,
            view.key,
            lambda job: landing.land(board, view.key, force=force, job=job, shown=merge),
        )

    try:
        landed = await try_to_land(force=False)
    except Unproven as refusal:
        await refresh_quests(screen, {view.key})
        lines = refusal_paragraphs(refusal, screen.keymap.first_key("proof.accept"))
        question = Confirm("Not proven. Land it anyway?", lines, "override")
        if not await screen.runner.ask(question):
            return
        landed = await try_to_land(force=True)
    if landed:
        await refresh_quests(screen, {view.key})
        _warn(screen, landed.warnings)
        screen.show_message(landed.describe())


async def _offer_to_agent(screen: BoardScreen, reason: str) -> None:
    screen.services.catalog.nudge()
    advice = "The agent's brief now tells it to merge the target and resolve this."
    lines: list[Line] = [[(f"{reason[0].upper()}{reason[1:]}.", "warn")], [], [(advice, "muted")]]
    if await screen.runner.ask(
        Confirm("It cannot land. Hand it to the agent?", lines, "hand over")
    ):
        screen.call_later(screen.perform, ACTIONS["agents.loop"])


def _warn(screen: BoardScreen, warnings: Sequence[str]) -> None:
    for warning in warnings:
        message = inert(f"{warning[0].upper()}{warning[1:]}.")
        screen.notify(message, severity="warning", timeout=10, markup=False)
