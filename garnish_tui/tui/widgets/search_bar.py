"""The search that filters the list as it is typed."""

from collections.abc import Awaitable, Callable

from garnish_tui.base.errors import Refusal
from garnish_tui.board.catalog.query import Query, parse_query
from garnish_tui.layout.lines import Line, spread, width_of
from garnish_tui.tui.widgets.line_editor import SearchInput

_REMINDER = "project: label: priority: status: is:ready|blocked|failing|stale|commented -not "


class SearchBar:
    def __init__(self, on_query: Callable[[Query], Awaitable[None]]) -> None:
        self._on_query = on_query
        self.input, self._problem = SearchInput(), ""

    async def process_key(self, key: str) -> bool:
        """Return False if the key does not edit the search, as an arrow does not."""
        handled = self.input.process_key(key)
        if handled:
            await self._apply()
        return handled

    async def paste(self, text: str) -> None:
        self.input.insert(text)
        await self._apply()

    async def replace(self, text: str) -> None:
        self.reset()
        await self.paste(text)

    def reset(self) -> None:
        """Close and empty the bar, without calling ``on_query``."""
        self.input = SearchInput()

    def line(self, width: int) -> Line:
        if self._problem:
            problem: Line = [(f"{self._problem} ", "warn")]
            taken = min(width_of(problem), width * 2 // 3) + 1  # As much as ``spread`` gives it.
            return spread(self.input.bar_line(width - taken), problem, width)
        typed = self.input.bar_line(width)
        is_crowded = width_of(typed) + len(_REMINDER) >= width
        return spread(typed, [] if is_crowded else [(_REMINDER, "faint")], width)

    async def _apply(self) -> None:
        try:
            query, self._problem = parse_query(self.input.text, typing=self.input.is_open), ""
        except Refusal as refusal:
            # The last good query stays in force, and the bar stays open so that this can be fixed.
            self.input.is_open, self._problem = True, str(refusal)
            return
        await self._on_query(query)
