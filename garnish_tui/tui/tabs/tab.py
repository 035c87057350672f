"""What the board's screen needs from a tab."""

from collections.abc import Hashable
from typing import Protocol

from garnish_tui.board.catalog.query import Query
from garnish_tui.layout.sheet import Sheet
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.widgets.header_footer import TabLabel
from garnish_tui.tui.widgets.pane import Follow


class Tab(Protocol):
    """Fills the list and the detail pane. One object may serve several labels in the header."""

    query: Query  # The search that filters the list.

    def labels(self) -> list[TabLabel]:
        """Its entries in the header."""

    def listing(self, tab: str, width: int) -> Sheet:
        """The list pane, for the label with the name ``tab``."""

    def open(self, key: Hashable) -> Follow:
        """Load a list entry. The result maps the detail pane's old stops to its new ones."""

    @property
    def caption(self) -> str:
        """The title of the detail pane."""

    def detail(self, width: int) -> Sheet:
        """The detail pane, for the entry last opened."""

    def focus(self, pane: str, stop: Hashable) -> Focus:
        """What an action applies to, with the cursor on this stop."""
