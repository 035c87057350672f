"""Searching the change under review, from file to file."""

import asyncio

from garnish_tui.layout.review.page import Page
from garnish_tui.review.file_diff import paths_with
from garnish_tui.tui.dialogs.review.moves import Moves
from garnish_tui.tui.dialogs.review.panes import ReviewPanes
from garnish_tui.tui.widgets.line_editor import SearchInput


class Search:
    def __init__(self, panes: ReviewPanes, moves: Moves) -> None:
        self.input = SearchInput()
        self._panes, self._diff, self._moves = panes, panes.diff, moves

    def clear(self) -> None:
        self.input = SearchInput()
        self._show_matches()

    def paste(self, text: str) -> None:
        self.input.insert(text)
        self._show_matches()

    def do_search(self) -> None:
        self.input = SearchInput(is_open=True)
        self._show_matches()

    async def do_next_match(self) -> None:
        await self._jump_to_match(1)

    async def do_previous_match(self) -> None:
        await self._jump_to_match(-1)

    async def process_key(self, key: str) -> None:
        self.input.process_key(key)
        self._show_matches()
        page = self._diff.page
        if key == "enter" and not (page and self._diff.cursor in page.matches(self.input.text)):
            await self._jump_to_match(1)

    def _show_matches(self) -> None:
        self._diff.sought = self.input.text
        self._diff.repaint()

    async def _jump_to_match(self, step: int) -> None:
        sought = self.input.text

        def find(page: Page) -> list[int]:
            return page.matches(sought)

        if not (sought and self._panes.review) or self._moves.jump_in_file(find, step):
            return
        paths = await asyncio.to_thread(
            paths_with, self._panes.review.shown(self._panes.only_new), sought
        )
        paths |= {
            entry.path for entry in self._panes.entries if sought.lower() in entry.path.lower()
        }
        if self._diff.page and find(self._diff.page):
            paths.add(str(self._panes.files.key))
        if not self._moves.jump_to_file(paths, find, step):
            self._panes.say(f"Nothing in the change matches “{sought}”.", "warn")
