"""A quest's revisions and loops, above the details of the selected one."""

from collections.abc import Iterable
from datetime import datetime

from textual.widget import Widget

from garnish_tui.agents.past_loops import PastLoop
from garnish_tui.board.history.timeline import Entry, Timeline
from garnish_tui.layout.loops import loop_sheet
from garnish_tui.layout.timeline import entry_sheet, events_sheet
from garnish_tui.tui import dialog_actions
from garnish_tui.tui.dialogs.dialog import CursorKeys, Dialog
from garnish_tui.tui.widgets.pane import Pane


class TimelineDialog(CursorKeys, Dialog[Entry | PastLoop]):
    """Answers with the entry to restore, or the loop whose transcript to open."""

    ACTIONS = dialog_actions.TIMELINE
    DEFAULT_CSS = """
    TimelineDialog #box {
        Pane#revisions { max-height: 35%; border: none; }
        Pane#diff { height: 1fr; margin-top: 1; border: none; }
    }
    """

    def __init__(
        self, past: Timeline, now: datetime, start: Entry | PastLoop | None = None
    ) -> None:
        super().__init__(f"History of “{past.title}”", "large")
        self._events, self._now = past.events, now
        self._start = self._events.index(start) if start else 0
        self._revisions, self._diff = Pane("revisions").add_class("active"), Pane("diff")
        self._revisions.styles.height = len(self._events)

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
        event = self._events[self._revisions.cursor]
        if isinstance(event, Entry) or event.has_transcript:
            self.close(event)

    def _move(self, steps: int) -> None:
        self._revisions.move(steps)
        self._draw()

    def _draw(self) -> None:
        pane = self._revisions
        position = pane.cursor if pane.stop else self._start
        pane.update(events_sheet(self._events, pane.text_width, self._now))
        pane.select(position)
        event, hints = self._events[position], self.hints()
        if isinstance(event, Entry):
            self._diff.show(entry_sheet(event, self._diff.text_width, self._now))
        else:
            self._diff.show(loop_sheet(event, self._diff.text_width, self._now))
            hints["enter"] = "transcript" if event.has_transcript else ""
        self.bar.offer({key: words for key, words in hints.items() if words})
