"""A loop's live transcript, with a line to talk to the agent and answer its requests."""

import asyncio
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from textual import events
from textual.widget import Widget

from garnish_tui.agents.conversation import Conversation, Follower
from garnish_tui.agents.mailbox import Answer
from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.layout.lines import Line, clip, hang, heading
from garnish_tui.layout.sheet import Sheet
from garnish_tui.layout.transcript import (
    ANSWERS,
    TranscriptLayout,
    answer_lines,
    empty_sheet,
    state_of,
)
from garnish_tui.tui import dialog_actions
from garnish_tui.tui.dialogs.dialog import Dialog
from garnish_tui.tui.widgets.line_editor import LineEditor
from garnish_tui.tui.widgets.pane import ALL_THE_WAY, Pane

_POLL_SECONDS = 0.2
_SURPRISE_SECONDS = 0.7  # Keys this soon after a request appears were not meant for it.
_MOST_TYPED_LINES = 5


class _Tail(Pane):
    """It keeps to its end, unless it was scrolled away from there."""

    follows = True

    def scroll_lines(self, lines: int) -> None:
        super().scroll_lines(ALL_THE_WAY if self.follows and not lines else lines)
        if lines:
            self.follows = self.top + self.size.height >= len(self.sheet)

    def on_resize(self) -> None:
        self.scroll_lines(0)


class TranscriptView(Dialog[None]):
    """No letter answers a request, and Enter does only once Tab has chosen for that request."""

    ACTIONS = dialog_actions.TRANSCRIPT
    DEFAULT_CSS = """
    TranscriptView #box Pane { border: none; }
    TranscriptView #box #said { height: 1fr; }
    TranscriptView #box #typing { height: 2; }
    """

    def __init__(
        self, title: str, home: Path, latest: Callable[[], str], draft: LineEditor, loop_key: str
    ) -> None:
        """``latest`` gives the id of the session to show, which changes when a new loop starts."""
        super().__init__(title, "large")
        self._title, self._home, self._latest = title, home, latest
        self._input, self._loop_key = draft, loop_key
        self._said, self._typing = _Tail("said"), Pane("typing")
        self._transcript_layout, self._shows_brief = TranscriptLayout(), False
        self._follower: Follower | None = None
        self._shown, self._drawn_as = Conversation(), (0, False)
        self._chosen: Answer | None = None
        self._choosable_from, self._notice = 0.0, ""
        self._wake = asyncio.Event()

    def contents(self) -> Iterable[Widget]:
        yield self._said
        yield self._typing

    def on_mount(self) -> None:
        self.run_worker(self._follow())

    def on_pane_resized(self) -> None:
        self._wake.set()

    def on_paste(self, event: events.Paste) -> None:
        self._input.insert(" ".join(event.text.splitlines()))
        self._chosen = None
        self._draw_typing()

    async def apply_key(self, key: str) -> bool:
        self._notice = ""
        try:
            if not await super().apply_key(key):
                self._input.process_key(key)
                self._chosen = None
        except EXPECTED as error:
            self._notice = explain(error)
        if not self.answer.done():
            self._draw_typing()
        return True

    def do_choose(self, step: int = 1) -> None:
        if self._shown.request and time.monotonic() >= self._choosable_from:
            choices = [None, *ANSWERS]
            self._chosen = choices[(choices.index(self._chosen) + step) % len(choices)]
            self._said.scroll_lines(ALL_THE_WAY)

    def do_choose_back(self) -> None:
        self.do_choose(-1)

    async def _give_answer(self) -> bool:
        request, chosen, self._chosen = self._shown.request, self._chosen, None
        if not (request and chosen and self._follower):
            return False
        if not await asyncio.to_thread(self._follower.mailbox.answer, request.id, chosen):
            self._notice = "The agent no longer waits for that answer."
        self._wake.set()
        return True

    async def do_send(self) -> None:
        if not await self._give_answer():
            await self._send_message(interrupt=False)

    async def _send_message(self, *, interrupt: bool) -> None:
        follower, text = self._follower, self._input.text.strip()
        if not (follower and follower.is_running()):
            self._notice = "No loop is running, so nothing was sent. Your text is kept."
        elif text:
            await asyncio.to_thread(follower.mailbox.send, text, interrupt=interrupt)
            self._input.cut(remember=False)
            self._said.scroll_lines(ALL_THE_WAY)
        elif interrupt and follower.mailbox.read().messages:
            await asyncio.to_thread(follower.mailbox.interrupt)
        elif interrupt:
            self._notice = "Type a message first: the agent is interrupted to hear it."
        self._wake.set()

    async def do_interrupt(self) -> None:
        await self._send_message(interrupt=True)

    def do_fold(self) -> None:
        self._shows_brief = not self._shows_brief
        self._said.top, self._said.follows = 0, not self._shows_brief
        self._wake.set()

    def do_up(self) -> None:
        self._said.scroll_lines(-1)

    def do_down(self) -> None:
        self._said.scroll_lines(1)

    def do_page_up(self) -> None:
        self._said.scroll_pages(-1)

    def do_page_down(self) -> None:
        self._said.scroll_pages(1)

    def do_first(self) -> bool:
        if not self._input.text:
            self._said.scroll_lines(-ALL_THE_WAY)
        return not self._input.text

    def do_last(self) -> bool:
        """It declines the key, which then moves the line's cursor too."""
        self._said.scroll_lines(ALL_THE_WAY)
        return False

    async def _follow(self) -> None:
        while not self.answer.done():
            self._wake.clear()
            try:
                if self._said.size.width:
                    await self._catch_up()
            except EXPECTED as error:
                self._notice = explain(error)
            self._draw_typing()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wake.wait(), _POLL_SECONDS)

    async def _catch_up(self) -> None:
        follower = self._follower
        # A running loop is never swapped for another, which would get the message being typed.
        name = "" if self._shown.is_running else self._latest()
        if name and not (follower and follower.session_id == name):
            follower = Follower(self._home, name)
        now = await asyncio.to_thread(follower.read) if follower else Conversation()
        width, shows_brief = drawn_as = self._said.text_width, self._shows_brief
        if (now, drawn_as) == (self._shown, self._drawn_as):
            return
        sheet = await asyncio.to_thread(
            self._transcript_layout.sheet, now, width, shows_brief=shows_brief
        )
        if now.request != self._shown.request:
            self._chosen = None
            if self._drawn_as[0]:
                self._choosable_from = time.monotonic() + _SURPRISE_SECONDS
        self._follower, self._shown, self._drawn_as = follower, now, drawn_as
        self._said.update(sheet if follower else empty_sheet(self._loop_key, width))

    def _draw_typing(self) -> None:
        width, request, session = self._typing.text_width, self._shown.request, self._shown.session
        state = state_of(self._shown) + ("" if self._said.follows else " · End follows")
        name = session.agent if session and session.agent else "agent"
        lines: list[Line] = [heading(name, width, [(state, "warn" if request else "muted")])]
        lines += answer_lines(request, self._chosen, width) if request else []
        lines += [clip([(self._notice, "warn")], width)] if self._notice else []
        typed = hang([("› ", "accent bold")], self._input.line(), width)
        cursor = next(n for n, line in enumerate(typed) if any(r == "reverse" for _, r in line))
        lines += typed[max(cursor + 1 - _MOST_TYPED_LINES, 0) :][:_MOST_TYPED_LINES]
        self._typing.styles.height = len(lines)
        self._typing.update(Sheet(lines))
        offered = ["choose"] if request else []
        offered += ["send"] if self._chosen else ["send", "interrupt"]
        hints = self.hints(*offered, "up", "close")
        self.bar.offer(hints | {"enter": "answer"} if self._chosen else hints)
