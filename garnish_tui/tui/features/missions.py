"""Playing a mission from the Packs tab."""

import asyncio
from contextlib import closing

from garnish_tui.base.errors import Refusal
from garnish_tui.learn.companion.server import Companion
from garnish_tui.learn.play.missions import choose
from garnish_tui.learn.play.missions.session import Play
from garnish_tui.tui.dialogs.console import Console
from garnish_tui.tui.dialogs.vi import Vi
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen


async def play(screen: BoardScreen, focus: Focus) -> None:
    view = focus.pack_quest
    if view.obstacle:
        raise Refusal(view.obstacle)

    async def edit(path: str, text: str) -> str | None:
        editor = Vi(path, text)
        await screen.app.push_screen(editor)
        return await editor.answer

    briefing = await screen.runner.off_thread(lambda: choose.find(screen.board, view.quest.id))
    session = Play(screen.board, briefing, edit)
    companion = Companion()
    session.listeners.append(companion.publish)
    with closing(companion):
        try:
            await screen.runner.ask(Console(session, companion.link))
        finally:
            await session.leave()
    if screen.services.auto_checker:
        await asyncio.to_thread(screen.services.auto_checker.refresh)
    screen.redraw()
    screen.go_to_pack_quest(session.briefing.quest_id or view.quest.id)
