"""Starting and stopping an agent's loop, and copying its brief."""

import asyncio
from pathlib import Path
from threading import Event

from garnish_tui.agent_loop import briefing, driver
from garnish_tui.agent_loop.loop import Judgement, limits_for
from garnish_tui.agents.commands import configured_agent
from garnish_tui.base import paths
from garnish_tui.base.config import read_config
from garnish_tui.base.errors import Refusal
from garnish_tui.base.home import abbreviate
from garnish_tui.tui.features.changes import ensure_started
from garnish_tui.tui.features.gates import ready_to_run
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen


async def loop(screen: BoardScreen, focus: Focus) -> None:
    board, pool, view = screen.board, screen.services.pool, focus.quest_view
    if view.key in pool.long_jobs("loop"):
        pool.stop("loop", view.key)
        screen.show_message("Stopping the agent.", "muted")
        return
    if not (command := configured_agent(read_config(board.home))):
        settings = abbreviate(paths.config(board.home))
        raise Refusal(f"no agent is set: add a line such as `agent: pi -p` to {settings}")
    if not (await ready_to_run(screen, view) and (workspace := await ensure_started(screen, view))):
        return
    folder = Path(workspace.folder)

    def long_job(stop: Event) -> Judgement:
        limits = limits_for(board)
        return driver.run_loop(board, view.key, command, limits, stop=stop, folder=folder)

    async def report() -> None:
        end = await asyncio.wrap_future(job)
        screen.show_message(
            f"{view.quest.title}: {end.summary}", "good" if end.stop == "green" else "warn"
        )

    job = pool.start_long_job("loop", view.key, long_job)
    screen.runner.background(report())
    key = screen.keymap.first_key("agents.loop")
    screen.show_message(f"Started {command.name} in {abbreviate(folder)}. {key} stops it.")


async def copy_brief(screen: BoardScreen, focus: Focus) -> None:
    brief = await screen.runner.off_thread(
        lambda: briefing.working_brief(screen.board, focus.quest_view.key)
    )
    screen.app.copy_to_clipboard(brief)
    screen.show_message("Copied the brief: paste it to any agent.")
