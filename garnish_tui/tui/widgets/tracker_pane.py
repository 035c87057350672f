"""The pane that shows what needs the user and what runs in the background."""

from datetime import datetime
from typing import TYPE_CHECKING

from garnish_tui.board.catalog.live import Latest
from garnish_tui.layout.tracker import add_sync_status, tracker_sheet
from garnish_tui.tui.services import Services
from garnish_tui.tui.widgets.pane import Pane

if TYPE_CHECKING:
    from garnish_tui.learn.play.campaign_state import Campaign


class TrackerPane(Pane):
    def __init__(self, services: Services) -> None:
        super().__init__("tracker")
        self.shows_packs = False  # Even before one is begun.
        self._services = services

    def draw(self, latest: Latest, campaign: "Campaign | None", now: datetime) -> None:
        pool, sync, width = self._services.pool, self._services.sync.status, self.text_width
        watched = list(self._services.watches.running)
        halt = self._services.loops.halt
        sheet = tracker_sheet(*latest, pool.running, watched, width, now, self.size.height, halt)
        if sync:
            add_sync_status(sheet, sync, width, now)
        if campaign and (self.shows_packs or campaign.is_begun):
            from garnish_tui.learn.layout.campaign import add_progress

            add_progress(sheet, campaign, width)
        is_untouched = not self.has_class("active") and not self.cursor
        self.update(sheet)
        if is_untouched:
            self.cursor = 0  # Stay on the most urgent entry as new ones arrive.
