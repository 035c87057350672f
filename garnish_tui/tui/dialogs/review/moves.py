"""The review's keys that move the cursor: by line, page, pane, file, hunk, comment and mark."""

import asyncio
from collections.abc import Callable, Container

from garnish_tui.layout.review.page import NEW, OLD, Page
from garnish_tui.review.pointers import paths_with_leftovers
from garnish_tui.tui.dialogs.dialog import CursorKeys
from garnish_tui.tui.dialogs.review.diff_pane import Goal
from garnish_tui.tui.dialogs.review.panes import ReviewPanes


class Moves(CursorKeys):
    def __init__(self, panes: ReviewPanes) -> None:
        self._panes, self._files, self._diff = panes, panes.files, panes.diff

    def do_page_down(self) -> None:
        self._turn_page(1)

    def do_page_up(self) -> None:
        self._turn_page(-1)

    def _move(self, steps: int) -> None:
        self._panes.active.move(steps)
        if self._panes.active is self._files:
            self._panes.reshape()

    def _turn_page(self, pages: int) -> None:
        if self._panes.active is self._panes.quest:
            self._panes.quest.scroll_pages(pages)
        elif self._diff.display:
            self._diff.scroll_pages(pages)
        else:
            self._move(pages * self._files.size.height)

    def do_left(self) -> None:
        page = self._diff.page
        if (
            self._panes.active is self._diff
            and page
            and page.side_by_side
            and self._diff.side == NEW
        ):
            self._diff.side = OLD
            self._diff.repaint()
        else:
            self._panes.activate(self._files)

    def do_right(self) -> None:
        self._diff.side = NEW
        self._panes.activate(self._diff)

    def do_switch_pane(self) -> None:
        self._panes.activate(self._diff if self._panes.active is self._files else self._files)

    def do_next_file(self) -> None:
        self._panes.move_to_file(self._files.cursor + 1)

    def do_previous_file(self) -> None:
        self._panes.move_to_file(self._files.cursor - 1)

    def do_next_hunk(self) -> None:
        self._jump_to_hunk(1)

    def do_previous_hunk(self) -> None:
        self._jump_to_hunk(-1)

    def _jump_to_hunk(self, step: int) -> None:
        if not self.jump_in_file(Page.hunks, step):
            self._panes.move_to_file(self._files.cursor + step, _outermost(Page.hunks, step))

    def do_next_comment(self) -> None:
        self._jump_to_comment(1)

    def do_previous_comment(self) -> None:
        self._jump_to_comment(-1)

    def _jump_to_comment(self, step: int) -> None:
        paths = {entry.path for entry in self._panes.entries if entry.comments}
        if not (
            self.jump_in_file(Page.comment_stops, step)
            or self.jump_to_file(paths, Page.comment_stops, step)
        ):
            self._panes.say("There are no comments on the code. m adds one.")

    async def do_next_pointer(self) -> None:
        await self._jump_to_pointer(1)

    async def do_previous_pointer(self) -> None:
        await self._jump_to_pointer(-1)

    async def _jump_to_pointer(self, step: int) -> None:
        if not self._panes.review or self.jump_in_file(Page.pointer_stops, step):
            return
        diff = self._panes.review.shown(self._panes.only_new)
        paths = await asyncio.to_thread(set, paths_with_leftovers(diff))
        paths |= {entry.path for entry in self._panes.entries if entry.unheld}
        if not self.jump_to_file(paths, Page.pointer_stops, step):
            self._panes.say("No line is marked as untested, or as a debug print, a TODO or a stub.")

    def jump_in_file(self, find: Callable[[Page], list[int]], step: int) -> bool:
        self._panes.activate(self._diff)
        found = find(self._diff.page) if self._diff.page else []
        ahead = [index for index in found[::step] if (index - self._diff.cursor) * step > 0]
        if ahead:
            self._diff.go_to(ahead[0])
        return bool(ahead)

    def jump_to_file(
        self, paths: Container[str], find: Callable[[Page], list[int]], step: int
    ) -> bool:
        """Go round the list to the next of these files, which may be this one."""
        count = len(self._panes.entries)
        for distance in range(1, count + 1):
            position = (self._files.cursor + distance * step) % count
            if self._panes.entries[position].path in paths:
                self._panes.move_to_file(position, _outermost(find, step))
                return True
        return False


def _outermost(find: Callable[[Page], list[int]], step: int) -> Goal:
    """The first stop that is found when coming from that direction."""
    return lambda page: next(iter(find(page)[::step]), None)
