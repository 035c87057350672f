"""The search that narrows the list as it is typed."""

from typing import TYPE_CHECKING

from garnish_tui.base.errors import Refusal
from garnish_tui.board.catalog.query import Query, parse_query
from garnish_tui.layout.lines import Line, spread
from garnish_tui.tui.widgets.line_editor import SearchInput

if TYPE_CHECKING:
    from garnish_tui.tui.screen import BoardScreen

_REMINDER = "project: label: priority: status: is:ready|blocked|failing|stale|commented -not "


class SearchBar:
    def __init__(self, screen: "BoardScreen") -> None:
        self._screen = screen
        self.prompt, self._problem = SearchInput(), ""

    async def take(self, key: str) -> bool:
        """False for a key that is not about the text, such as an arrow."""
        taken = self.prompt.take(key)
        if taken:
            await self.apply()
        return taken

    async def apply(self) -> None:
        screen = self._screen
        try:
            query, self._problem = parse_query(self.prompt.text, typing=self.prompt.is_open), ""
        except Refusal as refusal:
            # The last good query stays in force, and the bar stays open to mend this one.
            self.prompt.is_open, self._problem = True, str(refusal)
            return
        await screen.flows.off_thread(lambda: screen.feed.index_words(query.words))
        screen.quests.query = screen.packs.query = query
        screen.redraw()

    def drop(self) -> None:
        self.prompt = SearchInput()
        self._screen.quests.query = self._screen.packs.query = Query()

    def line(self, width: int) -> Line:
        aside = (f"{self._problem} ", "warn") if self._problem else (_REMINDER, "faint")
        crowded = not self._problem and len(self.prompt.text) + len(_REMINDER) + 4 > width
        return spread(self.prompt.line(), [] if crowded else [aside], width)
