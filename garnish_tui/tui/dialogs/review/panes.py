"""The review's panes: how they are arranged, and which file they show in what shape."""

import asyncio
from collections.abc import Callable
from itertools import chain

from textual.containers import Horizontal, Vertical

from garnish_tui.base.errors import Refusal
from garnish_tui.layout.lines import Line
from garnish_tui.layout.review import file_list
from garnish_tui.layout.review.file_list import FirstFiles
from garnish_tui.layout.review.page import Page, Shape
from garnish_tui.layout.review.rows import Fold
from garnish_tui.review.live import Entry, LiveReview, Review
from garnish_tui.tui.dialogs.review.diff_pane import DiffPane, Goal
from garnish_tui.tui.dialogs.review.pages import Request
from garnish_tui.tui.dialogs.review.quest_pane import QuestPane
from garnish_tui.tui.widgets.pane import ALL_THE_WAY, Pane

LIST_BESIDE_FROM = 110  # Columns of the terminal.
_CONTEXTS = (3, 10, 30, ALL_THE_WAY)
_UNFOLDED_LINES = 20


def _is_renamed(was: Entry, now: Entry) -> bool:
    if not (was.file and now.file):
        return False
    is_moved_whole = now.file.status == "added" and now.file.new_blob == was.file.new_blob
    return is_moved_whole or now.file.old_path == was.file.old_path


class ReviewPanes(Horizontal):
    BLANK = True  # The panes cover it, so Textual need not draw it.

    def __init__(
        self,
        live: LiveReview,
        diff: DiffPane,
        quest: QuestPane,
        start: tuple[str | None, int | None],
        first: FirstFiles | None,
        on_drawn: Callable[[], None],
    ) -> None:
        """``start`` is the path and the line to open at."""
        self.files, self.diff = Pane("review-files", keeps_cursor=True), diff
        self.quest = quest
        self._column = Vertical(self.files, quest)
        super().__init__(self._column, diff, id="review-panes")
        self.active: Pane = diff
        self.review: Review | None = None
        self.entries: list[Entry] = []
        self.only_new = False
        self.message: Line = []  # For the bottom line, until the next key.
        self._live, self._start, self._first, self._on_drawn = live, start, first, on_drawn
        self._hides_list, self._context_lines = False, _CONTEXTS[0]
        self._side_by_side: bool | None = None  # None leaves it to each page.
        self._revealed: dict[str, tuple[range, ...]] = {}
        self._opened: set[str] = set()
        self._has_begun, self._is_moving = asyncio.Event(), True

    def say(self, message: str, role: str = "muted") -> None:
        self.message = [(message, role)]
        self._on_drawn()

    async def settled(self, *, with_diff: bool) -> None:
        """Wait for the list, and maybe for the page that the last key asked for."""
        await self._has_begun.wait()
        if with_diff and self._is_moving:
            await self.diff.settled()
            self._is_moving = False

    # Arranging.

    @property
    def _list_is_beside(self) -> bool:
        return self.app.size.width >= LIST_BESIDE_FROM and not self._hides_list

    @property
    def _list_width(self) -> int:
        width = self.app.size.width
        return min(max(width * 3 // 10, 32), 64) if self._list_is_beside else width

    @property
    def _diff_width(self) -> int:
        """Known before the pane has a size, and while the list covers it."""
        return max(self.app.size.width - self._list_width * self._list_is_beside - 4, 16)

    def place_panes(self) -> None:
        self._column.styles.width = self._list_width
        self._column.display = self._list_is_beside or self.active is not self.diff
        self._share_column()
        for pane in (self.files, self.quest, self.diff):
            pane.display = self._list_is_beside or pane is self.active
            pane.set_class(pane is self.active, "active")
            pane.repaint()

    def _share_column(self) -> None:
        """The quest gets the room that the list of files does not need, and half at least."""
        rows = min(max(len(self.files.sheet), 1) + 2, (self.app.size.height - 2) // 2)
        self.files.styles.height = rows if self._list_is_beside else "1fr"
        self.quest.styles.height = "1fr"

    def activate(self, pane: Pane) -> None:
        if not pane.display:  # A pane cannot scroll to its cursor until it has a size.
            self.call_after_refresh(lambda: pane.select(pane.key))
        self.active = pane
        self.place_panes()
        self._on_drawn()

    # Drawing.

    def draw(self) -> None:
        self.review = review = self._live.review
        if review is None or not (self._has_begun.is_set() or self.diff.size.height):
            failure = self._live.failure
            self.diff.say(failure or "Reading the change…", "bad" if failure else "muted")
            self._on_drawn()
            return
        self.only_new = self._live.keeps_baseline = self.only_new and review.since is not None
        listed = review.entries(self.only_new)
        here = self._follow_file(listed)
        if here and here not in listed:
            listed.append(here)
        sections = file_list.sections_of(listed, self._first)
        self.entries = [entry for _, entries in sections for entry in entries]
        sheet = file_list.file_list(sections, max(self._list_width - 4, 8))
        was_on = self.files.key
        self.files.update(sheet, lambda path: here.path if here and path == was_on else path)
        self.files.caption("Files")
        self._share_column()
        goal = None
        if not self._has_begun.is_set():
            self._has_begun.set()
            goal = self._begin(*self._start)
        self._show_file(goal)

    def _follow_file(self, listed: list[Entry]) -> Entry | None:
        """What became of the file that is being read. It stays until the reader leaves it."""
        if not self.entries:
            return None
        was = self.entries[self.files.cursor]
        same = (entry for entry in listed if entry.path == was.path)
        renamed = (entry for entry in listed if _is_renamed(was, entry))
        now = next(chain(same, renamed), Entry(was.path, None, "", ()))
        if now.path != was.path:
            self.diff.follow_rename(was.path, now.path)
        return now

    def _begin(self, path: str | None, line: int | None) -> Goal | None:
        unread = (entry.path for entry in self.entries if entry.file and entry.mark != "read")
        if not self.files.select(path):
            self.files.select(next(unread, None))
            if path:
                self.say(f"{path} is not in the change.", "warn")
        elif path and line:
            self._opened.add(path)
            return lambda page: self._reveal_line(page, line)
        return None

    def _reveal_line(self, page: Page, line: int) -> int | None:
        if not page.stops:
            return None
        index = page.index_near(line)
        if isinstance(fold := page.stops[index].key, Fold):
            old = line - fold.near + fold.old.start
            self._reveal(range(old - self._context_lines, old + self._context_lines + 1))
            self.call_later(self._show_file, lambda page: page.index_near(line))
        return index

    def _reveal(self, *lines: range) -> None:
        path = str(self.files.key)
        self._revealed[path] = (*self._revealed.get(path, ()), *lines)

    def _request(self, review: Review, position: int) -> Request:
        entry, width = self.entries[position], self._diff_width
        revealed = self._revealed.get(entry.path, ())
        shape = Shape(width, self._side_by_side, self._context_lines, revealed, self.only_new)
        return Request(review, entry, shape, entry.path in self._opened)

    def _show_file(self, goal: Goal | None = None) -> None:
        if self.review and self.entries:
            here, count = self.files.cursor, len(self.entries)
            beside = [self._request(self.review, n) for n in (here + 1, here - 1) if 0 <= n < count]
            self.diff.request(self._request(self.review, here), goal, beside)
            self.diff.caption(
                file_list.file_title(self.entries[here], here, count, self._diff_width)
            )
        elif self.review:
            self.diff.caption("")
            self.diff.say(
                "Nothing has changed since your last review. i shows the whole change."
                if self.only_new
                else "There is no change yet. The agent's edits show here as it makes them."
            )
        self._on_drawn()

    # Changing what is shown.

    def reshape(self, goal: Goal | None = None) -> None:
        self._is_moving = True
        self._show_file(goal)

    def relist(self) -> None:
        self._is_moving = True
        self.draw()

    def move_to_file(self, position: int, goal: Goal | None = None) -> None:
        if 0 <= position < len(self.entries):
            self.files.select(self.entries[position].path)
            self.reshape(goal)
        elif self.entries:
            self.say(f"This is the {'first' if position < 0 else 'last'} file.")

    def go_to(self, path: str, line: int | None) -> None:
        self.activate(self.diff)
        self.reshape(self._begin(path, line))

    def do_quest(self) -> None:
        self.activate(self.diff if self.active is self.quest else self.quest)
        if self.active is self.quest and not self.quest.cursor:
            self.quest.draw()
            self.quest.go_to_unticked()

    def unfold(self, fold: Fold) -> None:
        if (page := self.diff.page) and page.source:
            lines = fold.old
            self._reveal(
                *[lines[:_UNFOLDED_LINES]] * (lines.start > 1),
                *[lines[-_UNFOLDED_LINES:]] * (lines.stop <= len(page.source.content.old)),
            )
            self.reshape()

    def open_withheld(self) -> None:
        if (page := self.diff.page) and page.source and page.source.content.can_open:
            self._opened.add(str(self.files.key))
            self.reshape(lambda page: 0)

    def do_more_context(self) -> None:
        self._change_context(1)

    def do_less_context(self) -> None:
        self._revealed.pop(str(self.files.key), None)
        self._change_context(-1)

    def _change_context(self, step: int) -> None:
        position = _CONTEXTS.index(self._context_lines) + step
        self._context_lines = _CONTEXTS[min(max(position, 0), len(_CONTEXTS) - 1)]
        self.reshape()
        is_whole = self._context_lines == ALL_THE_WAY
        self.say("Showing whole files." if is_whole else f"{self._context_lines} lines of context.")

    def do_side_by_side(self) -> None:
        if self.diff.page:
            self._side_by_side = not (self.diff.page.side_by_side or self._side_by_side)
            self.reshape()

    def do_hide_list(self) -> None:
        self._hides_list = not self._hides_list
        self.activate(self.diff)
        self.reshape()

    def do_since(self) -> None:
        if not (self.review and self.review.since):
            raise Refusal("This is the first review: there is none to compare with.")
        self.only_new = not self.only_new
        self._revealed.clear()
        self.entries = []  # The other list need not have the file that is being read.
        self.relist()
        if self.entries and not self.entries[self.files.cursor].file:
            self.move_to_file(0)
