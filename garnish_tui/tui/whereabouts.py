"""Where the board was left, so that it reopens there."""

from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from garnish_tui.base.errors import EXPECTED
from garnish_tui.base.records import field, read_record, updating
from garnish_tui.board.catalog.rows import ORDERS
from garnish_tui.board.catalog.views import QuestView
from garnish_tui.tui import pack_shelf
from garnish_tui.tui.pane import Pane
from garnish_tui.tui.shelf import TITLES, QuestShelf
from quests_store.places import OBJECTIVE, Place, text_at

FILE = "board.json"


class Whereabouts(NamedTuple):
    tab: str = ""
    quest: str = ""
    order: str = "id"
    pane: str = "list"
    element: str = ""  # A fingerprint, since the quest may be rearranged meanwhile.
    position: int = 0  # Decides between elements that read the same.

    def among(self, quests: QuestShelf) -> "Whereabouts":
        """The nearest place that exists today. A quest that changed its tab is followed."""
        order = self.order if self.order in ORDERS else "id"
        if self.tab == pack_shelf.TAB:
            return Whereabouts(self.tab, self.quest, order)
        if row := quests.overview.rows.get(self.quest):
            return self._replace(tab=row.status, order=order)
        filled = {row.status for row in quests.overview.rows.values()}
        tab = next((tab for tab in (self.tab, "active", *TITLES) if tab in filled), "active")
        if self.pane == "tracker":
            return self._replace(tab=tab, order=order)
        return Whereabouts(tab, order=order)

    def stop_in(self, pane: Pane, view: QuestView | None) -> Hashable:
        """The element, or None if it is gone."""
        stops = sorted(enumerate(pane.sheet.stops), key=lambda pair: abs(pair[0] - self.position))
        return next((s.key for _, s in stops if fingerprint(s.key, view) == self.element), None)


def fingerprint(stop: Hashable, view: QuestView | None) -> str:
    if view and isinstance(stop, Place) and stop != OBJECTIVE:
        stop = stop.section, stop.item is None, text_at(view.quest, stop)
    return f"{crc32(ascii(stop).encode()):08x}"


def recall(home: Path) -> Whereabouts:
    try:
        record = read_record(home / FILE)
    except EXPECTED:
        return Whereabouts()
    return Whereabouts._make(field(record, *each) for each in Whereabouts()._asdict().items())


def remember(home: Path, place: Whereabouts) -> None:
    """A read-only home, or a newer Garnish's record, is left as it is."""
    with suppress(*EXPECTED):
        if home.is_dir():
            with updating(home / FILE, durable=False) as record:
                record.update(place._asdict())
