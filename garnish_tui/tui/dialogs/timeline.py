"""A quest's revisions, above the diff of the selected one."""

from collections.abc import Iterable
from datetime import datetime

from textual.widget import Widget

from garnish_tui.board.history.timeline import Entry, Timeline
from garnish_tui.layout.timeline import entry_sheet, revisions_sheet
from garnish_tui.tui import dialog_actions
from garnish_tui.tui.dialogs.dialog import CursorKeys, Dialog
from garnish_tui.tui.widgets.pane import Pane


class TimelineDialog(CursorKeys, Dialog[Entry]):
    """Answers with the entry to restore."""

    ACTIONS = dialog_actions.TIMELINE
    DEFAULT_CSS = """
    TimelineDialog #box {
        Pane#revisions { max-height: 35%; border: none; }
        Pane#diff { height: 1fr; margin-top: 1; border: none; }
    }
    """

    def __init__(self, past: Timeline, now: datetime, start: Entry | None = None) -> None:
        title = past.last_known.title if past.last_known else past.path.name
        super().__init__(f"History of “{title}”", "large")
        self._entries, self._now = past.entries, now
        self._start = past.entries.index(start) if start else 0
        self._revisions, self._diff = Pane("revisions").add_class("active"), Pane("diff")
        self._revisions.styles.height = len(past.entries)

    def contents(self) -> Iterable[Widget]:
        yield self._revisions
        yield self._diff

    def on_pane_resized(self) -> None:
        self._draw()

    def on_pane_clicked(self, click: Pane.Clicked) -> None:
        if self._revisions.select(click.key):
            self._draw()
            if click.double:
                self.do_restore()

    async def apply_key(self, key: str) -> bool:
        if not self._revisions.stop:  # The key came before the first frame.
            self._draw()
        return await super().apply_key(key)

    def do_page_down(self) -> None:
        self._diff.scroll_pages(1)

    def do_page_up(self) -> None:
        self._diff.scroll_pages(-1)

    def do_restore(self) -> None:
        self.close(self._entries[self._revisions.cursor])

    def _move(self, steps: int) -> None:
        self._revisions.move(steps)
        self._draw()

    def _draw(self) -> None:
        pane = self._revisions
        position = pane.cursor if pane.stop else self._start
        pane.update(revisions_sheet(self._entries, pane.text_width, self._now))
        pane.select(position)
        self._diff.show(entry_sheet(self._entries[position], self._diff.text_width, self._now))
