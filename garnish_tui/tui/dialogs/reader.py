"""Dialogs that show a sheet: to read, or to say yes to."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from textual.widget import Widget

from garnish_tui.layout.lines import Line, wrap
from garnish_tui.layout.sheet import Sheet
from garnish_tui.tui.dialogs.dialog import Dialog
from garnish_tui.tui.widgets.pane import Pane

T = TypeVar("T")

_FRAME = 3  # The box's border and the hints.
_FAR = 10**9


class Reader(Dialog[T]):
    """``lay_out`` is given the width. The box fits the sheet, unless it is ``large``."""

    DEFAULT_CSS = """
    Reader #box Pane.active {
        height: 1fr;
        border: none;
    }
    """

    def __init__(
        self,
        title: str,
        lay_out: Callable[[int], Sheet],
        hints: dict[str, str] | None = None,
        classes: str = "",
    ) -> None:
        super().__init__(title, hints or {"j/k": "scroll", "escape": "close"}, classes)
        self.lay_out = lay_out
        self.pane = Pane("reading").add_class("active")

    def contents(self) -> Iterable[Widget]:
        yield self.pane

    def on_pane_resized(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        self.pane.update(self.lay_out(self.pane.text_width))
        if not self.has_class("large"):
            self.box.styles.height = len(self.pane.sheet) + _FRAME + 1

    async def act(self, key: str) -> bool:
        page = max(self.pane.size.height - 1, 1)
        match key:
            case "j" | "down" | "k" | "up":
                self.pane.move(1 if key in ("j", "down") else -1)
            case "g" | "home" | "G" | "end":
                self.pane.move(_FAR if key in ("G", "end") else -_FAR)
            case "pagedown" | "ctrl+f" | "ctrl+d" | "space":
                self.pane.scroll_lines(page)
            case "pageup" | "ctrl+b" | "ctrl+u":
                self.pane.scroll_lines(-page)
            case "q" | "?" | "enter":
                self.close(None)
            case _:
                return False
        return True


class Confirm(Reader[bool]):
    def __init__(self, title: str, paragraphs: list[Line], verb: str) -> None:
        def lay_out(width: int) -> Sheet:
            return Sheet([[], *(line for spans in paragraphs for line in wrap(spans, width))])

        super().__init__(title, lay_out, {"y": verb, "n": "no"})

    async def act(self, key: str) -> bool:
        if key in ("y", "Y", "enter", "n", "N"):
            self.close(key not in ("n", "N"))
            return True
        return await super().act(key)


class Chooser(Reader[Hashable]):
    """Answers with the stop on which Enter is pressed."""

    def __init__(self, title: str, lay_out: Callable[[int], Sheet], start: Hashable) -> None:
        super().__init__(title, lay_out, {"j/k": "move", "enter": "go to", "escape": "close"})
        self._start = start

    def redraw(self) -> None:
        start = self.pane.key or self._start
        super().redraw()
        self.pane.select(start)

    def on_pane_clicked(self, click: Pane.Clicked) -> None:
        if click.key is not None:
            self.close(click.key)

    async def act(self, key: str) -> bool:
        if key != "enter":
            return await super().act(key)
        self.close(self.pane.key)
        return True
