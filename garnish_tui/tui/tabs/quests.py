"""What the list and the detail pane show on the tabs of board quests."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import lru_cache, partial

from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.base.home import abbreviate
from garnish_tui.board.board import Board
from garnish_tui.board.catalog.overview import Overview
from garnish_tui.board.catalog.query import Query
from garnish_tui.board.catalog.row_queries import Listing
from garnish_tui.board.catalog.rows import Row
from garnish_tui.board.catalog.search import Found, find
from garnish_tui.board.catalog.views import QuestView
from garnish_tui.board.proof_record import Size
from garnish_tui.board.verdicts.pool import Pool
from garnish_tui.layout import marks
from garnish_tui.layout.detail import detail_sheet, notice
from garnish_tui.layout.grouped_list import GroupedList
from garnish_tui.layout.lines import Line
from garnish_tui.layout.listing import group_heading, group_name, row_lines
from garnish_tui.layout.next_step import NO_STEP, NextStep, next_step
from garnish_tui.layout.sheet import Sheet, with_highlights
from garnish_tui.review.live_diffstat import LiveDiffstat
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.keymap import Keymap
from garnish_tui.tui.widgets.header_footer import TabLabel
from garnish_tui.tui.widgets.pane import Follow
from quests_store.places import Place, PlaceTracker

TITLES = {"wip": "Drafts", "active": "Active", "done": "Done"}
_EMPTY = {
    "wip": "No drafts wait for review.",
    "active": "No quest is active. Approve a draft to start on it.",
    "done": "Nothing is done yet.",
}


@dataclass
class QuestsTab:
    board: Board
    pool: Pool
    diffstat: LiveDiffstat
    keymap: Keymap
    overview: Overview
    show_resolved: bool = False
    colour_code: bool = False  # Loading a highlighter would hold up the first paint.
    order: str = "id"
    query: Query = field(default_factory=Query)
    marked: set[str] = field(default_factory=set)
    row: Row | None = None
    view: QuestView | None = None
    step: NextStep = NO_STEP  # Of the open quest.
    last_found: Found | None = None
    _unreadable: str = ""
    _listed: tuple[object, Sheet] | None = None

    def labels(self) -> list[TabLabel]:
        return [TabLabel(tab, title, f"{self._count(tab):,}") for tab, title in TITLES.items()]

    def found(self, tab: str) -> Listing:
        if self.query.terms:
            return self._search().by_status[tab]
        return self.overview.rows.listing(tab, self.order, self.board.clock().timestamp())

    def find(self, overview: Overview, query: Query) -> Found:
        """It leaves the tab as it is, so any thread may call it."""
        return find(overview, query, self.order, self.board.clock().timestamp(), self.last_found)

    def marked_rows(self) -> list[Row]:
        """The marked quests that still exist."""
        return [*self.overview.each(sorted(self.marked))]

    def listing(self, tab: str, width: int) -> Sheet:
        """The same sheet while nothing in it has changed, since it keeps the lines that it drew."""
        shown = tab, self.order, self.found(tab).groups, frozenset(self.marked)
        source = self.overview, self.query, shown, width
        if self._listed is None or self._listed[0] != source:
            self._listed = source, self._list(tab, width)
        return self._listed[1]

    def _list(self, tab: str, width: int) -> Sheet:
        overview = self.overview
        found = self.found(tab)

        @lru_cache(maxsize=256)
        def lines(key: str, spinner: str, size: Size | None) -> list[Line]:
            if (row := overview.rows.get(key)) is None:
                return [[], []]  # It was just deleted, and the next overview leaves it out.
            now, marked = self.board.clock(), key in self.marked
            return row_lines(
                overview,
                row,
                width,
                now,
                running=bool(spinner),
                marked=marked,
                is_under=key in found.under,
                size=size,
            )

        def draw(key: str) -> list[Line]:
            spinner = marks.spinner(self.board.clock()) if key in self.pool.running else ""
            return lines(key, spinner, self.diffstat.size(overview, key))

        if found.keys:
            groups = ((group_name(self.order, shared), size) for shared, size in found.groups)
            sheet = GroupedList(found.keys, groups, partial(group_heading, width=width), draw)
            return with_highlights(sheet, self._words)
        if self.query.terms:
            others = [
                f"{self._count(t):,} in {name}" for t, name in TITLES.items() if self._count(t)
            ]
            return notice("No match here.", [", ".join(others)] if others else [], width, "muted")
        if overview.rows:
            return notice(_EMPTY[tab], [], width, "muted")
        new = self.keymap.first_key("quests.new")
        return notice("No quests yet.", [f"Press {new} to write the first."], width)

    def open(self, key: Hashable) -> Follow:
        """Load a quest. The result maps the stops of its previous revision to this one's."""
        previous = self.view
        self.row = self.overview.rows.get(key) if isinstance(key, str) else None
        self.view = None
        self.step = next_step(self.overview, self.row) if self.row else NO_STEP
        try:
            self.view = self.overview.view(self.row) if self.row else None
        except EXPECTED as error:
            self._unreadable = explain(error)
        if previous is None or self.view is None or previous.key != self.view.key:
            return lambda stop: None
        trail = PlaceTracker(previous.quest, self.view.quest)
        return lambda stop: trail.follow(stop) if isinstance(stop, Place) else stop

    @property
    def caption(self) -> str:
        return self.row.id if self.row else ""

    def detail(self, width: int) -> Sheet:
        if self.view:
            sheet = detail_sheet(
                self.view,
                width,
                self.board.clock(),
                job=self.pool.running.get(self.view.key),
                changed_files=self.diffstat.files(self.view),
                show_resolved=self.show_resolved,
                colour_code=self.colour_code,
                step=self.step,
                key_of=self.keymap.first_key,
            )
            return with_highlights(sheet, self._words)
        if self.row:
            edit = self.keymap.first_key("quests.edit")
            advice = f"Garnish leaves the file as it is. Press {edit} to repair it by hand."
            return notice("⚠ This file is broken", [self._unreadable, advice], width, "warn bold")
        return Sheet() if self.overview.rows else self._welcome(width)

    def focus(self, pane: str, stop: Hashable) -> Focus:
        running = self.row is not None and self.row.key in self.pool.running
        narrowed = bool(self.marked or self.query.terms)
        marked, changed = tuple(self.marked_rows()), self.view and self.diffstat.files(self.view)
        return Focus(
            pane, stop, self.row, self.view, running, marked, narrowed, has_change=bool(changed)
        )

    def _count(self, tab: str) -> int:
        if self.query.terms:
            return len(self.found(tab).keys)
        return self.overview.rows.counts.get(tab, 0)

    @property
    def _words(self) -> list[str]:
        """Those to highlight."""
        return self._search().words if self.query.terms else []

    def _search(self) -> Found:
        self.last_found = self.find(self.overview, self.query)
        return self.last_found

    def _welcome(self, width: int) -> Sheet:
        new = self.keymap.first_key("quests.new")
        plan = self.keymap.first_key("quests.from_plan")
        paragraphs = [
            "A quest is a goal with gates. Machines check the auto gates, you tick the rest, "
            "and only you land it or mark it done.",
            f"Press {new} to write one, or {plan} to draft some from a plan in Markdown.",
            "To look around first, take the tour on the Packs tab, or run `garnish demo`.",
            f"Quests are kept in {abbreviate(self.board.folder.path)}.",
        ]
        return notice("Done is proven.", paragraphs, width, "accent bold")
