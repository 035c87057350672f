"""Starting and stopping agents' loops, and copying a brief."""

import shlex
from pathlib import Path

from garnish_tui.agents.commands import (
    AgentCommand,
    configured_agent,
    installed_agents,
    named_agents,
)
from garnish_tui.agents.running_loops import ask_to_stop, running_loops
from garnish_tui.base import paths
from garnish_tui.base.config import read_config
from garnish_tui.base.config_file import save_setting
from garnish_tui.base.errors import Refusal
from garnish_tui.base.home import abbreviate
from garnish_tui.layout.lines import pad, width_of
from garnish_tui.loop import briefing
from garnish_tui.loop.night import Night
from garnish_tui.loop.unworkable import untrusted_setups
from garnish_tui.tui.dialogs.picker import Option, Picker
from garnish_tui.tui.features.changes import ensure_started
from garnish_tui.tui.features.comments import send_unsent
from garnish_tui.tui.features.jobs import ask_for_trust
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen


async def loop(screen: BoardScreen, focus: Focus) -> None:
    home, view, services = screen.board.home, focus.quest_view, screen.services
    if loops := running_loops(home, view.key):
        await screen.runner.off_thread(lambda: ask_to_stop(home, loops))
        screen.show_message("Stopping the agent.", "muted")
        return
    if not (command := await chosen_agent(screen)):
        return
    if not (workspace := await ensure_started(screen, view)):
        return
    folder, key = Path(workspace.folder), screen.keymap.first_key("agents.loop")
    sent = await send_unsent(screen, view.key)
    await screen.runner.wait_for(services.loops.start_loop(view.key, folder))
    screen.show_message(f"{sent}Started {command.name}. {key} stops it.")


async def queue(screen: BoardScreen, focus: Focus) -> None:
    loops = screen.services.loops
    if loops.night:
        loops.switch(None)
        screen.show_message("The queue is off. Agents that are at work go on.", "muted")
        return
    screen.board.person_only("start a loop")
    if command := await chosen_agent(screen):
        setups = await screen.runner.off_thread(lambda: untrusted_setups(screen.board))
        for project, untrusted in setups.items():  # After a no, the queue skips its quests.
            await ask_for_trust(screen, untrusted, project or "The project")
        config = screen.board.config
        night = Night.beginning(config.until, config.max_cost)
        await screen.runner.off_thread(lambda: loops.switch(night))
        news = f"The queue is on: {command.name} takes ready quests, {config.jobs} at once."
        screen.show_message(f"{news} It stops {bounds}." if (bounds := night.describe()) else news)


async def chosen_agent(screen: BoardScreen) -> AgentCommand | None:
    """The agent of the settings. If there is none, the user picks one, and it is saved there."""
    home = screen.board.home
    if command := configured_agent(config := read_config(home)):
        return command
    if not (installed := installed_agents(config)):
        raise Refusal(
            f"no agent is set, and none of {', '.join(named_agents(config))} is on the PATH: "
            f"add a line such as `agent: my-agent {{prompt}}` to {abbreviate(paths.config(home))}"
        )

    def options(query: str) -> list[Option[str]]:
        column = max(width_of([(name, "")]) for name in installed) + 3
        return [
            (name, [*pad([(name, "title")], column), (shlex.join(each.argv), "muted")], [])
            for name, each in installed.items()
            if query.strip().casefold() in name.casefold()
        ]

    if not (name := await screen.runner.ask(Picker("Which agent? Your choice is saved.", options))):
        return None
    await screen.runner.off_thread(lambda: save_setting(home, "default_agent", name))
    return installed[name]


async def copy_brief(screen: BoardScreen, focus: Focus) -> None:
    brief = await screen.runner.off_thread(
        lambda: briefing.working_brief(screen.board, focus.quest_view.key)
    )
    screen.app.copy_to_clipboard(brief)
    screen.show_message("Copied the brief: paste it to any agent.")
