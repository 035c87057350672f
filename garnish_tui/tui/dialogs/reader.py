"""Dialogs that show scrollable text: to read, to confirm, or to choose from."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial, partialmethod
from typing import Literal, TypeVar

from textual.widget import Widget

from garnish_tui.layout.lines import Line
from garnish_tui.layout.sheet import Sheet, paragraph_sheet
from garnish_tui.tui import dialog_actions
from garnish_tui.tui.dialogs.dialog import CursorKeys, Dialog
from garnish_tui.tui.widgets.pane import Pane

T = TypeVar("T")
Answer = Literal["yes", "override", "edit", "hand_over"]

_FRAME = 3  # The box's border and the hints.


class Reader(CursorKeys, Dialog[T]):
    """``lay_out`` is given the width. The box fits the sheet, unless it is ``large``."""

    ACTIONS = dialog_actions.READER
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
        classes: str = "",
        hints: dict[str, str] | None = None,
    ) -> None:
        super().__init__(title, classes, hints)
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

    def _move(self, steps: int) -> None:
        self.pane.move(steps)

    def do_page_down(self) -> None:
        self.pane.scroll_pages(1)

    def do_page_up(self) -> None:
        self.pane.scroll_pages(-1)


class Announcement(Reader[None]):
    ACTIONS = dialog_actions.ANNOUNCEMENT


class Confirm(Reader[bool]):
    ACTIONS = dialog_actions.CONFIRM

    def __init__(self, title: str, paragraphs: list[Line], verb: str) -> None:
        super().__init__(title, partial(paragraph_sheet, paragraphs), hints={"yes": verb})

    def do_yes(self) -> None:
        self.close(True)

    def do_no(self) -> None:
        self.close(False)


class Decision(Reader[Answer]):
    """``offers`` has the hint of each answer that can be given. The other keys do nothing."""

    ACTIONS = dialog_actions.DECISION

    def __init__(self, title: str, paragraphs: list[Line], offers: dict[str, str]) -> None:
        super().__init__(title, partial(paragraph_sheet, paragraphs), hints=offers)
        self._offers = offers

    def _give(self, answer: Answer) -> None:
        if answer in self._offers:
            self.close(answer)

    do_yes = partialmethod(_give, "yes")
    do_override = partialmethod(_give, "override")
    do_edit = partialmethod(_give, "edit")
    do_hand_over = partialmethod(_give, "hand_over")
    do_no = Reader.do_close


class ProofOffer(Confirm):
    """Besides yes and no, it can be overridden: a proof may be impossible to run."""

    ACTIONS = dialog_actions.PROOF_OFFER
    is_overridden = False

    def do_override(self) -> None:
        self.is_overridden = True
        self.close(True)


class Chooser(Reader[Hashable]):
    """Answers with the stop on which Enter is pressed."""

    ACTIONS = dialog_actions.CHOOSER

    def __init__(self, title: str, lay_out: Callable[[int], Sheet], start: Hashable) -> None:
        super().__init__(title, lay_out)
        self._start = start

    def redraw(self) -> None:
        start = self.pane.key or self._start
        super().redraw()
        self.pane.select(start)

    def on_pane_clicked(self, click: Pane.Clicked) -> None:
        if click.key is not None:
            self.close(click.key)

    def do_choose(self) -> None:
        self.close(self.pane.key)
