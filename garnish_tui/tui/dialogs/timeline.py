"""A quest's revisions, above the diff of the selected one."""

from collections.abc import Iterable
from datetime import datetime

from textual.widget import Widget

from garnish_tui.board.history.timeline import Entry, Timeline
from garnish_tui.layout.timeline import entry_sheet, revisions_sheet
from garnish_tui.tui.dialogs.dialog import Dialog
from garnish_tui.tui.widgets.pane import Pane

_FAR = 10**9
_STEPS = {"j": 1, "down": 1, "k": -1, "up": -1, "g": -_FAR, "home": -_FAR, "G": _FAR, "end": _FAR}


class TimelineDialog(Dialog[Entry]):
    """Answers with the entry to restore."""

    DEFAULT_CSS = """
    TimelineDialog #box {
        Pane#revisions { max-height: 35%; border: none; }
        Pane#diff { height: 1fr; margin-top: 1; border: none; }
    }
    """

    def __init__(self, past: Timeline, now: datetime, start: Entry | None = None) -> None:
        title = past.last_known.title if past.last_known else past.path.name
        hints = {"j/k": "choose", "pagedown": "scroll", "enter": "restore", "escape": "close"}
        super().__init__(f"History of “{title}”", hints, "large")
        self._entries, self._now = past.entries, now
        self._start = past.entries.index(start) if start else 0
        self._revisions, self._diff = Pane("revisions").add_class("active"), Pane("diff")
        self._revisions.styles.height = len(past.entries)

    def contents(self) -> Iterable[Widget]:
        yield self._revisions
        yield self._diff

    def on_pane_resized(self) -> None:
        self._draw()

    async def on_pane_clicked(self, click: Pane.Clicked) -> None:
        if self._revisions.select(click.key):
            self._draw()
            if click.double:
                await self.act("enter")

    async def act(self, key: str) -> bool:
        page = max(self._diff.size.height - 1, 1)
        if not self._revisions.stop:  # The key came before the first frame.
            self._draw()
        match key:
            case _ if key in _STEPS:
                self._revisions.move(_STEPS[key])
                self._draw()
            case "pagedown" | "ctrl+f" | "ctrl+d" | "space":
                self._diff.scroll_lines(page)
            case "pageup" | "ctrl+b" | "ctrl+u":
                self._diff.scroll_lines(-page)
            case "enter":
                self.close(self._entries[self._revisions.cursor])
            case "q" | "H":
                self.close(None)
            case _:
                return False
        return True

    def _draw(self) -> None:
        pane = self._revisions
        position = pane.cursor if pane.stop else self._start
        pane.update(revisions_sheet(self._entries, pane.text_width, self._now))
        pane.select(position)
        self._diff.show(entry_sheet(self._entries[position], self._diff.text_width, self._now))
