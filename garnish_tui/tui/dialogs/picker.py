"""A list of options that is filtered by typing."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar, cast

from textual.widget import Widget

from garnish_tui.layout.lines import Line, spread
from garnish_tui.layout.sheet import Sheet
from garnish_tui.tui import dialog_actions
from garnish_tui.tui.dialogs.dialog import Dialog
from garnish_tui.tui.dialogs.form import InputField
from garnish_tui.tui.widgets.pane import Pane

T = TypeVar("T", bound=Hashable)

SHOWN_OPTIONS = 50
_TALLEST = 14

Option = tuple[T, Line, Line]  # The answer, its label, and a note at the right edge.


class Picker(Dialog[T]):
    ACTIONS = dialog_actions.PICKER
    DEFAULT_CSS = """
    Picker {
        #box Input { height: 1; padding: 0 1; border: none; background: $surface; }
        #box Pane.active { max-height: 60vh; border: none; }
    }
    """

    def __init__(self, title: str, options: Callable[[str], Sequence[Option[T]]]) -> None:
        super().__init__(title)
        self._options = options
        self._query = InputField(placeholder="Type to search")
        self._query.cursor_blink = False
        self._pane = Pane("options").add_class("active")
        # Sized once, so that the box does not jump about as the search narrows.
        self._pane.styles.height = min(max(len(options("")), 1), _TALLEST)
        self._listed: tuple[str, int] | None = None

    def contents(self) -> Iterable[Widget]:
        yield self._query
        yield self._pane

    def on_mount(self) -> None:
        self.set_focus(self._query)

    def on_input_changed(self) -> None:
        self._list()

    def on_pane_resized(self) -> None:
        self._list()

    def on_pane_clicked(self, click: Pane.Clicked) -> None:
        if click.key is not None:
            self.close(cast(T, click.key))

    def do_down(self) -> None:
        self._list()
        self._pane.move(1)

    def do_up(self) -> None:
        self._list()
        self._pane.move(-1)

    def do_pick(self) -> None:
        self._list()
        if self._pane.key is not None:
            self.close(cast(T, self._pane.key))

    def _list(self) -> None:
        """List the options for the text typed so far. A key can arrive before its event does."""
        query, width = self._query.value, self._pane.text_width
        if self._listed != (query, width):
            self._listed = query, width
            sheet = Sheet()
            for answer, label, note in self._options(query):
                sheet.add([spread(label, note, width)], answer)
            nothing = "Nothing matches." if query else "There is nothing to choose from."
            self._pane.show(sheet if len(sheet) else Sheet([[(nothing, "faint")]]))
