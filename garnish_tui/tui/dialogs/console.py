"""A mission's screen: the lab's console beside the story."""

import asyncio
import re
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from os.path import commonprefix

from textual import events
from textual.containers import Container
from textual.widget import Widget

from garnish_tui.base import desktop
from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.base.text import one_line
from garnish_tui.layout.lines import Line, wrap
from garnish_tui.layout.output import coloured
from garnish_tui.layout.sheet import Sheet
from garnish_tui.learn.labs.environment import Result
from garnish_tui.learn.layout.missions import HOW_TO, mission_sheet, turn_paragraphs
from garnish_tui.learn.play.missions.session import Play, Turn
from garnish_tui.tui import dialog_actions
from garnish_tui.tui.dialogs.dialog import Dialog
from garnish_tui.tui.widgets.line_editor import LineEditor
from garnish_tui.tui.widgets.pane import ALL_THE_WAY, Pane

KEPT_PARAGRAPHS = 2000
SIDE_BY_SIDE_FROM = 100
_LONGEST = 4000  # Characters of one line of output.


class Console(Dialog[None]):
    ACTIONS = dialog_actions.CONSOLE
    DEFAULT_CSS = """
    Console > #box { width: 100%; height: 100%; border: none; }
    Console #panes { height: 1fr; layout: horizontal; }
    Console #panes Pane { height: 100%; border: round $rule; border-title-color: $muted; }
    Console #panes #story { width: 40%; max-width: 64; }
    Console #panes #lab { width: 1fr; border: round $accent; border-title-color: $accent; }
    Console.narrow #panes { layout: vertical; }
    Console.narrow #panes #story { width: 100%; max-width: 100%; max-height: 45%; }
    Console.narrow #panes #lab { height: 1fr; }
    """

    def __init__(self, play: Play, share: Callable[[], str]) -> None:
        """``share`` returns a new link to the web companion."""
        super().__init__("")
        self._play, self._share, self._input = play, share, LineEditor()
        self._story, self._lab = Pane("story"), Pane("lab")
        self._scrollback: deque[Line] = deque(maxlen=KEPT_PARAGRAPHS)
        self._wrapped: tuple[int, list[Line]] | None = None
        self._lines: asyncio.Queue[str] = asyncio.Queue()
        self._running_turn: asyncio.Future[Turn] | None = None
        self._has_paged = False
        self._pasted: list[str] = []  # Whole lines that wait above the one being edited.

    def contents(self) -> Iterable[Widget]:
        yield Container(self._story, self._lab, id="panes")

    def on_mount(self) -> None:
        self._lab.caption("Lab")
        self.set_class(self.app.size.width < SIDE_BY_SIDE_FROM, "narrow")
        self.run_worker(self._run_lines())

    def on_resize(self, event: events.Resize) -> None:
        self.set_class(event.size.width < SIDE_BY_SIDE_FROM, "narrow")

    def on_pane_resized(self) -> None:
        self._redraw()

    def on_paste(self, event: events.Paste) -> None:
        """Pasted lines are held, so that nothing runs before Enter."""
        *whole, last = re.split(r"\r\n?|\n", event.text.rstrip("\r\n"))
        for line in whole:
            self._pasted.append(self._input.before + line)
            self._input.before = ""
        self._input.insert(last)
        self._redraw()

    async def apply_key(self, key: str) -> bool:
        """Keys that have no action edit the line, so not even Esc closes the console."""
        self._has_paged = False
        if not await super().apply_key(key):
            self._input.process_key(key)
        if not self._has_paged:  # Redrawing scrolls back to the end.
            self._redraw()
        return True

    def do_run(self) -> None:
        for line in self._take_input(remember=True):
            self._lines.put_nowait(line)

    def do_leave(self) -> bool:
        if self._input.text or self._pasted:
            return False
        was_unfinished = self._play.is_unfinished
        self.do_interrupt()
        if not was_unfinished:
            self.close(None)
        return True

    def do_page_down(self) -> None:
        self._page(1)

    def do_page_up(self) -> None:
        self._page(-1)

    def do_mission_down(self) -> None:
        self._story.scroll_lines(1)

    def do_mission_up(self) -> None:
        self._story.scroll_lines(-1)

    def do_open_web_page(self) -> None:
        """The link has a line to itself, for terminals that ignore a request to copy."""
        try:
            link = self._share()
            self.app.copy_to_clipboard(link)
            self._write([[("This link is copied, and works once:", "muted")], [(link, "info")]])
            desktop.open_link(link)
        except EXPECTED as error:
            self._write([[(explain(error), "warn")]])

    def do_clear(self) -> None:
        self._scrollback.clear()
        self._write([])

    def do_interrupt(self) -> None:
        self._drop_typed_ahead()
        if self._running_turn:
            self._running_turn.cancel()
        else:
            *whole, last = self._take_input(remember=False)
            self._write(
                self._prompted([[(one_line(each), "title")] for each in (*whole, f"{last}^C")])
            )
        self._play.drop_unfinished()

    async def do_complete(self) -> None:
        line = self._input.before
        if self._running_turn or self._play.is_tab_text(line):
            return
        options = await self._play.complete(line)
        shared = commonprefix(options)  # noqa: RUF071 - by character, as a shell completes.
        self._input.before = max(shared, line, key=len)
        if len(options) == 1 and not options[0].endswith(("/", " ")):
            self._input.before += " "
        elif len(options) > 1 and self._input.before == line:
            start = max(line.rfind(" "), line.rfind("/")) + 1
            self._write(
                [self._echo(line), [("  ".join(each[start:] for each in options), "muted")]]
            )

    def _take_input(self, *, remember: bool) -> list[str]:
        lines, self._pasted = [*self._pasted, self._input.cut(remember=remember)], []
        return lines

    def _drop_typed_ahead(self) -> None:
        while not self._lines.empty():
            self._lines.get_nowait()

    def _page(self, pages: int) -> None:
        self._lab.scroll_pages(pages)
        self._has_paged = True

    async def _run_lines(self) -> None:
        """Run the entered lines one at a time, including those typed ahead."""
        await self._run_turn(self._play.start())
        while not self.answer.done():
            line = await self._lines.get()
            self._write([self._echo(line)])
            won = self._play.award and not line.strip()
            await self._run_turn(self._play.enter("next" if won else line))

    async def _run_turn(self, turn: Awaitable[Turn]) -> None:
        running = self._running_turn = asyncio.ensure_future(turn)
        self._redraw()
        try:
            await asyncio.wait([running])
            self._report(Turn(Result(stderr="^C")) if running.cancelled() else running.result())
        except EXPECTED as error:
            self._write([[(explain(error), "warn")]])
        finally:
            running.cancel()
            self._running_turn = None
        self._redraw()

    def _report(self, turn: Turn) -> None:
        if turn.topic == "briefing":
            self._story.scroll_lines(-ALL_THE_WAY)
        if turn.result.clears or turn.topic == "briefing":
            self._scrollback.clear()
        for text, role in ((turn.result.stdout, ""), (turn.result.stderr, "bad")):
            lines = text.removesuffix("\n").split("\n")[-KEPT_PARAGRAPHS:] if text else []
            for line in (line for each in lines for line in coloured(each[:_LONGEST] or " ")):
                self._write([[(words, style or role) for words, style in line]])
        if turn.topic == "left":
            self.close(None)
        elif turn.topic == "briefing" and not self.has_class("narrow"):
            self._write([[(f"The lab is ready. {HOW_TO}", "faint")]])
        else:
            self._write(turn_paragraphs(self._play, turn))
        if turn.topic == "won":
            self._drop_typed_ahead()  # A blank line in the rest of a paste would skip the victory.
            self._write([[], [("Enter starts the next mission, and Ctrl-D leaves.", "faint")]])

    def _echo(self, line: str) -> Line:
        return [(self._play.prompt, "accent"), (one_line(line), "title")]

    def _prompted(self, lines: list[Line]) -> list[Line]:
        first = "" if self._running_turn else self._play.prompt
        return [[("> " if n else first, "accent"), *line] for n, line in enumerate(lines)]

    def _write(self, paragraphs: Iterable[Line]) -> None:
        self._scrollback += paragraphs
        self._wrapped = None

    def _redraw(self) -> None:
        width, narrow = self._lab.text_width, self.has_class("narrow")
        if not self._wrapped or self._wrapped[0] != width:
            self._wrapped = width, [line for each in self._scrollback for line in wrap(each, width)]
        pasted = ([(one_line(each), "title")] for each in self._pasted)
        typed = self._prompted([*pasted, self._input.line()])
        self._lab.show(
            Sheet([*self._wrapped[1], *(line for each in typed for line in wrap(each, width))])
        )
        self._lab.scroll_lines(ALL_THE_WAY)
        self._story.update(mission_sheet(self._play, self._story.text_width, brief=narrow))
        self._story.styles.height = len(self._story.sheet) + 2 if narrow else "100%"
        is_cut = len(self._story.sheet) > self._story.size.height
        self._story.caption("Mission · Shift-↑↓ scrolls" if is_cut else "Mission")
