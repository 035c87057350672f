"""The report of the agents' work, with a cursor on its quests."""

import time
from collections.abc import Awaitable, Callable, Hashable
from datetime import datetime
from functools import partial

from garnish_tui.layout.report import report_sheet
from garnish_tui.loop.report import Report
from garnish_tui.tui import dialog_actions
from garnish_tui.tui.dialogs.reader import Reader
from garnish_tui.tui.widgets.pane import ALL_THE_WAY, Pane

_SURPRISE_SECONDS = 0.5  # A key this soon after it opened unasked was meant for the board.


class ReportDialog(Reader[Hashable]):
    """Answers with the key of the quest to go to."""

    ACTIONS = dialog_actions.CHOOSER
    DEFAULT_CSS = "ReportDialog > #box { width: 110; }"

    def __init__(
        self,
        report: Report,
        now: datetime,
        hand_back: Callable[[str], Awaitable[object]] | None = None,
    ) -> None:
        """One that nobody asked for gives way to a key that was already on its way."""
        hints = {} if report.quests else {"down": "", "choose": ""}
        super().__init__("Report", partial(report_sheet, report, now=now), hints=hints)
        self._hand_back = hand_back
        self.surprises_until = time.monotonic() + _SURPRISE_SECONDS if hand_back else 0.0

    async def process_key(self, key: str) -> bool:
        if self._hand_back and time.monotonic() < self.surprises_until:
            self.close(None)
            await self._hand_back(key)
            return True
        if not self.pane.stop:  # The key came before the first frame.
            self.redraw()
        return await super().process_key(key)

    def on_pane_clicked(self, click: Pane.Clicked) -> None:
        if self.pane.select(click.key) and click.double:
            self.do_choose()

    def do_first(self) -> None:
        super().do_first()
        self.pane.scroll_lines(-ALL_THE_WAY)

    def do_last(self) -> None:
        """The totals come after the last quest."""
        super().do_last()
        self.pane.scroll_lines(ALL_THE_WAY)

    def do_choose(self) -> None:
        self.close(self.pane.key)
