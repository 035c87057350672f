"""Saving the tab and cursor, so that the board reopens where it was left."""

from collections.abc import Hashable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from garnish_tui.base import paths
from garnish_tui.base.errors import EXPECTED
from garnish_tui.base.records import edit, load
from garnish_tui.board.catalog.row_queries import ORDERS
from garnish_tui.board.catalog.views import QuestView
from garnish_tui.tui.tabs import packs
from garnish_tui.tui.tabs.quests import TITLES, QuestsTab
from garnish_tui.tui.widgets.pane import Pane
from quests_store.places import OBJECTIVE, Place, text_at


class LastPosition(NamedTuple):
    tab: str = ""
    quest: str = ""
    order: str = "id"
    pane: str = "list"
    element: str = ""  # A fingerprint, since the quest may be rearranged meanwhile.
    position: int = 0  # Decides between elements with the same text.

    def nearest_in(self, quests: QuestsTab) -> "LastPosition":
        """The nearest position that still exists. If the quest changed tabs, follow it."""
        order = self.order if self.order in ORDERS else "id"
        if self.tab == packs.TAB:
            return LastPosition(self.tab, self.quest, order)
        if row := quests.overview.rows.get(self.quest):
            return self._replace(tab=row.status, order=order)
        filled = quests.overview.rows.counts
        tab = next((tab for tab in (self.tab, "active", *TITLES) if tab in filled), "active")
        if self.pane == "tracker":
            return self._replace(tab=tab, order=order)
        return LastPosition(tab, order=order)

    def stop_in(self, pane: Pane, view: QuestView | None) -> Hashable:
        """The stop of the saved element, or None if it is gone."""
        stops = sorted(enumerate(pane.sheet.stops), key=lambda pair: abs(pair[0] - self.position))
        return next((s.key for _, s in stops if fingerprint(s.key, view) == self.element), None)


def fingerprint(stop: Hashable, view: QuestView | None) -> str:
    if view and isinstance(stop, Place) and stop != OBJECTIVE:
        stop = stop.section, stop.item is None, text_at(view.quest, stop)
    return f"{crc32(ascii(stop).encode()):08x}"


def load_position(home: Path) -> LastPosition:
    try:
        return load(paths.last_position(home), LastPosition)
    except EXPECTED:
        return LastPosition()


def save_position(home: Path, position: LastPosition) -> None:
    """A read-only home, or a newer Garnish's record, is left as it is."""
    with suppress(*EXPECTED):
        if home.is_dir():
            edit(paths.last_position(home), LastPosition, lambda _: position, durable=False)


class PositionKeeper:
    """Puts the cursors back once the panes have a width, and then notes where they go."""

    def __init__(self, saved: LastPosition, panes: Iterable[Pane]) -> None:
        self.saved, self.is_restored = saved, False
        self._unsized = set(panes)

    def reveal_cursors(self) -> None:
        """A pane cannot scroll until it has a size."""
        for pane in [pane for pane in self._unsized if pane.size.height]:
            self._unsized.remove(pane)
            if pane.cursor:
                pane.select(pane.key)

    def note(self, tab: str, quest: Hashable, pane: Pane, quests: QuestsTab) -> bool:
        """True if there is something new to save."""
        if not self.is_restored:
            return False
        before, element = self.saved, fingerprint(pane.key, quests.view)
        self.saved = LastPosition(
            tab, str(quest or before.quest), quests.order, pane.id or "", element, pane.cursor
        )
        return self.saved != before
