"""Having a second agent look for a test that the change fails."""

from garnish_tui.agents.commands import configured_challenger
from garnish_tui.base.config import read_config
from garnish_tui.base.text import capitalised
from garnish_tui.board.workspaces import read_workspace
from garnish_tui.loop import challenge as challenging
from garnish_tui.tui.features.agents import chosen_agent
from garnish_tui.tui.features.gates import ready_to_run
from garnish_tui.tui.features.jobs import run_job, trusts_project
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from garnish_tui.tui.writes import refresh_quests


async def challenge(screen: BoardScreen, focus: Focus) -> None:
    """Every question comes before the job, and its end is only a message."""
    board, view = screen.board, focus.quest_view
    workspace = await screen.runner.off_thread(lambda: read_workspace(board.home, view.key))
    challenging.require_change(view.quest, workspace)
    command = configured_challenger(read_config(board.home)) or await chosen_agent(screen)
    if not (command and await ready_to_run(screen, view)):
        return
    if not await trusts_project(screen, workspace):
        return
    end = await run_job(
        screen,
        view.key,
        lambda job: challenging.challenge(board, view.key, command, job),
        frees_keys=True,
    )
    await refresh_quests(screen, {view.key})
    message = f"{capitalised(end.summary)}."
    if end.result == "challenged":
        message += f" {screen.keymap.first_key('agents.loop')} sends the worker back."
    screen.show_message(message, "muted" if end.result == "nothing" else "warn")
