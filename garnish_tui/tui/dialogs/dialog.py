"""What every dialog shares: a framed box, a row of key hints, and one answer."""

import asyncio
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from inspect import isawaitable
from typing import ClassVar, Generic, TypeVar

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget

from garnish_tui.base.text import one_line
from garnish_tui.layout.lines import width_of
from garnish_tui.tui import job_control
from garnish_tui.tui.dialog_actions import DialogActions
from garnish_tui.tui.keyboard_layouts import by_position
from garnish_tui.tui.keymap import hint
from garnish_tui.tui.widgets.pane import ALL_THE_WAY, Bar, Chip

T = TypeVar("T")


class Hints(Bar):
    """If the hints do not fit, it keeps the first ones and the last, which closes the dialog."""

    _all: Sequence[Chip] = ()

    def offer(self, hints: dict[str, str]) -> None:
        self._all = [(hint(key, words), key) for key, words in hints.items()]
        self.on_resize()

    def on_resize(self) -> None:
        chips = [*self._all]
        while len(chips) > 2 and 0 < self.size.width < sum(width_of(line) for line, _ in chips):
            del chips[-2]
        self.show(chips)


class CursorKeys:
    """The keys that move a cursor by a line, or to either end."""

    def do_down(self) -> None:
        self._move(1)

    def do_up(self) -> None:
        self._move(-1)

    def do_first(self) -> None:
        self._move(-ALL_THE_WAY)

    def do_last(self) -> None:
        self._move(ALL_THE_WAY)

    def _move(self, steps: int) -> None:
        raise NotImplementedError


class Dialog(ModalScreen[None], Generic[T]):
    """A subclass gives its ``contents``, its ``ACTIONS``, and a ``do_`` method for each."""

    ACTIONS: ClassVar[DialogActions] = ()
    DEFAULT_CSS = """
    Dialog {
        align: center middle;
        background: $background 55%;

        & > #box {
            width: 84;
            max-width: 100%;
            height: auto;
            max-height: 100%;
            background: $background;
            border: round $accent;
            border-title-color: $accent;
            border-title-style: bold;
        }

        #hints { dock: bottom; }

        &.large > #box {
            width: 94%;
            min-width: 84;
            height: 94%;
            min-height: 24;
        }
    }
    """

    def __init__(
        self, title: str, classes: str = "", hints: Mapping[str, str] | None = None
    ) -> None:
        """``hints`` rewords the table's hints, by action name. An empty one is hidden."""
        super().__init__(classes=classes)
        self.answer: asyncio.Future[T | None] = asyncio.get_running_loop().create_future()
        self.before_closing: Callable[[], None] = lambda: None
        self.deaf_until = 0.0  # Keys before this time were typed before it could be seen.
        self.box = Vertical(id="box")
        self.bar = Hints("hints")
        self.caption(title)
        self._reworded_hints = hints or {}
        self.show_hints()

    def contents(self) -> Iterable[Widget]:
        raise NotImplementedError

    async def apply_key(self, key: str) -> bool:
        """Run the key's action, or return False to leave the key to the focused widget."""
        for action in self.ACTIONS:
            if by_position(key) in action.keys.split():
                result = getattr(self, f"do_{action.name}")()
                if (await result if isawaitable(result) else result) is not False:
                    return True
        return False

    def do_close(self) -> None:
        self.close(None)

    def compose(self) -> ComposeResult:
        with self.box:
            yield from self.contents()
            yield self.bar

    def caption(self, title: str) -> None:
        self.box.border_title = Content(one_line(title))

    def show_hints(self) -> None:
        self.bar.offer(self.hints())

    def hints(self, *names: str) -> dict[str, str]:
        """Each hint's label by its key: for the named actions, or else for all."""
        return {
            action.hint_keys or action.keys.split()[0]: label
            for action in self.ACTIONS
            if (label := self._reworded_hints.get(action.name, action.hint))
            and (not names or action.name in names)
        }

    async def process_key(self, key: str) -> bool:
        if time.monotonic() < self.deaf_until:
            return True
        if self.focused and len(key) > 1 and key != "space":
            await self._typing_done(self.focused)
        if key == "ctrl+z" and key not in self.active_bindings:  # In a text area it is undo.
            job_control.suspend(self.app)
            return True
        if await self.apply_key(key):
            return True
        # Run the widget's binding now. Textual would run a backspace after later letters.
        bound = self.active_bindings.get(key)
        if bound and bound.node is self.focused:
            return await self.app.run_action(bound.binding.action, bound.node)
        return False

    def close(self, answer: T | None) -> None:
        if not self.answer.done():
            self.before_closing()
            self.app.pop_screen()
            self.answer.set_result(answer)

    async def on_bar_clicked(self, click: Bar.Clicked) -> None:
        await self.process_key(click.name)

    async def _typing_done(self, widget: Widget) -> None:
        """Wait for the letters in the widget's own queue, so that Enter cannot overtake them."""
        done = asyncio.Event()
        widget.call_later(done.set)
        with suppress(TimeoutError):
            await asyncio.wait_for(done.wait(), 2)
