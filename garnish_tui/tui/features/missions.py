"""Playing a mission from the Packs tab."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack

from garnish_tui.base import desktop
from garnish_tui.base.errors import EXPECTED, Refusal, explain
from garnish_tui.play.missions import choose
from garnish_tui.play.missions.session import Play
from garnish_tui.tui.dialogs.console import Console
from garnish_tui.tui.dialogs.vi import Vi
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen


async def play(screen: BoardScreen, focus: Focus) -> None:
    lesson = focus.studied
    if lesson.obstacle:
        raise Refusal(lesson.obstacle)

    async def edit(path: str, text: str) -> str | None:
        editor = Vi(path, text)
        await screen.app.push_screen(editor)
        return await editor.answer

    briefing = await screen.flows.off_thread(lambda: choose.find(screen.board, lesson.quest.id))
    sitting = Play(screen.board, briefing, edit)
    with ExitStack() as leaving:
        try:
            await screen.flows.ask(Console(sitting, _Sharing(sitting, leaving).open))
        finally:
            await sitting.leave()
    if screen.packs.referee:
        await asyncio.to_thread(screen.packs.referee.refresh)
    screen.redraw()
    screen.go_to_lesson(sitting.briefing.quest_id or lesson.quest.id)


class _Sharing:
    """The web companion, which starts on the first request for it."""

    def __init__(self, sitting: Play, leaving: ExitStack) -> None:
        self._sitting, self._leaving = sitting, leaving
        self._pair: Callable[[], str] = self._start

    def open(self) -> str:
        try:
            desktop.open_link(link := self._pair())
        except EXPECTED as error:
            return explain(error)
        return f"Opened {link} in your browser. The link works once."

    def _start(self) -> str:
        from garnish_tui.companion.server import Companion

        companion = Companion()
        link = companion.start()
        self._leaving.callback(companion.close)
        self._pair = companion.new_pairing
        self._sitting.listeners.append(companion.publish)
        self._sitting.publish("attempt_progress")
        return link
