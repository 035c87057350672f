"""Playing a mission from the Packs tab."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack

from garnish_tui.base import desktop
from garnish_tui.base.errors import EXPECTED, Refusal, explain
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
    with ExitStack() as cleanup:
        try:
            await screen.runner.ask(Console(session, _CompanionLauncher(session, cleanup).open))
        finally:
            await session.leave()
    if screen.services.auto_checker:
        await asyncio.to_thread(screen.services.auto_checker.refresh)
    screen.redraw()
    screen.go_to_pack_quest(session.briefing.quest_id or view.quest.id)


class _CompanionLauncher:
    """The web companion, which starts on the first request for it."""

    def __init__(self, session: Play, cleanup: ExitStack) -> None:
        self._session, self._cleanup = session, cleanup
        self._pair: Callable[[], str] = self._start

    def open(self) -> str:
        try:
            desktop.open_link(link := self._pair())
        except EXPECTED as error:
            return explain(error)
        return f"Opened {link} in your browser. The link works once."

    def _start(self) -> str:
        from garnish_tui.learn.companion.server import Companion

        companion = Companion()
        link = companion.start()
        self._cleanup.callback(companion.close)
        self._pair = companion.new_pairing
        self._session.listeners.append(companion.publish)
        self._session.publish("attempt_progress")
        return link
