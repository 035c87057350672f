"""The board: three panes between a header and a footer. It owns what is shown, and no rules."""

from collections.abc import Callable, Container, Hashable, Sequence, Set

from textual import events
from textual.app import ComposeResult
from textual.message import Message
from textual.screen import Screen

from garnish_tui.board.board import Board
from garnish_tui.board.catalog.live import LiveCatalog
from garnish_tui.board.catalog.needs_you import NeedsYou
from garnish_tui.board.history.snapshots import Snapshotter
from garnish_tui.board.history.undo import UndoStack
from garnish_tui.board.verdicts.pool import Pool
from garnish_tui.layout.lines import Line
from garnish_tui.layout.tracker import add_link, tracker_sheet
from garnish_tui.sync.background import BackgroundSync
from garnish_tui.tui.action_runner import ActionRunner
from garnish_tui.tui.actions import ACTIONS, Action
from garnish_tui.tui.alerts import Alerts
from garnish_tui.tui.arrangement import arrange
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.last_position import LastPosition, fingerprint, recall, remember
from garnish_tui.tui.preferences import Preferences
from garnish_tui.tui.tabs import packs
from garnish_tui.tui.tabs.packs import PacksTab
from garnish_tui.tui.tabs.quests import QuestsTab
from garnish_tui.tui.widgets import header_footer
from garnish_tui.tui.widgets.pane import Bar, Pane
from garnish_tui.tui.widgets.search_bar import SearchBar
from quests_store.folder import Change


class BoardScreen(Screen[None]):
    class Changed(Message):
        def can_replace(self, message: Message) -> bool:
            return isinstance(message, type(self))

    def __init__(self, board: Board, preferences: Preferences) -> None:
        super().__init__()
        self.board, self.preferences, left = board, preferences, recall(board.home)
        self.feed = LiveCatalog(board, first=left.quest)
        self.snapshotter = Snapshotter(board)
        self.keeper = BackgroundSync(
            board, preferences.config.sync.every, lambda: self.feed.overview.rows
        )
        self.pool, self.journal = Pool(self._announce), UndoStack(board)
        self.flows, self.keymap, self.search = (
            ActionRunner(self),
            preferences.keymap,
            SearchBar(self),
        )
        self.quests = QuestsTab(board, self.pool, self.keymap, self.feed.overview)
        self.packs = PacksTab(board, self.keymap)
        self._attention = NeedsYou()
        self.needs = self._attention.needs(self.quests.overview)
        self.alerts = Alerts(self, preferences.config.bell, self._quest_in_view)
        self.alerts.review(self.needs, self.quests.overview)
        self.list, self.detail = Pane("list", rests=True), Pane("detail")
        self.tracker = Pane("tracker")
        self._left = left.among(self.quests)
        self.tab, self.quests.order = self._left.tab, self._left.order
        self.pane = {"detail": self.detail, "tracker": self.tracker}.get(self._left.pane, self.list)
        self._unseen: set[Pane] | None = None  # Panes yet to be given a size; None until resumed.
        self._header, self._footer = Bar("header"), Bar("footer")
        self._left_at: dict[str, Hashable] = {}
        self._opened: Hashable = None
        self._message: Line = []
        self._packs_are_due = False

    def compose(self) -> ComposeResult:
        self.tracker.caption("Tracker")
        self._arrange()
        yield self._header
        yield from (self.list, self.detail, self.tracker)
        yield self._footer

    def on_mount(self) -> None:
        self._spinner = self.set_interval(0.1, self._spin, pause=True)
        self.set_interval(10, self._age)  # Ages move on.
        self.set_interval(2, self._note_whereabouts)  # A closed terminal gives no warning.
        if self.preferences.complaint:
            self.flows.complain(self.preferences.complaint)
        self.call_after_refresh(self._come_alive)

    def _come_alive(self) -> None:
        self.quests.colour_code = True
        self.snapshotter.start(self._announce, on_approvals=self.feed.rescan)
        self.feed.start(self._on_catalog_change, lambda: self.snapshotter.busy)
        self.keeper.start(self._announce)
        self._packs_are_due = True

    def _on_catalog_change(self) -> None:
        if not (overview := self.feed.overview).unread:
            self.snapshotter.show(overview.rows)
        self._announce()

    def _start_packs(self) -> None:
        """Not while the quests are being read, which it would slow, unless they are asked for."""
        if self._packs_are_due and (self.shelf is self.packs or not self.feed.overview.unread):
            self._packs_are_due = False
            self.flows.background(self.flows.off_thread(lambda: self.packs.start(self._announce)))

    def on_unmount(self) -> None:
        self.keeper.close()
        self.pool.close()
        self.flows.close()
        self.packs.close()
        self.snapshotter.close()
        self.feed.close()
        remember(self.board.home, self._whereabouts())

    # What features call.

    @property
    def shelf(self) -> QuestsTab | PacksTab:
        return self.packs if self.tab == packs.TAB else self.quests

    @property
    def tabs(self) -> list[header_footer.TabLabel]:
        return [*self.quests.tabs(), self.packs.tab()]

    @property
    def here(self) -> Focus:
        return self.shelf.focus(self.pane.id or "", self.pane.key)

    async def write(self, label: str, use_case: Callable[[], Change]) -> Change:
        """Make a change that can be undone, and show it."""
        return (await self.write_all(label, [use_case]))[0]

    async def write_all(
        self, label: str, use_cases: Sequence[Callable[[], Change]]
    ) -> list[Change]:
        """Several changes as one step. Those made before a failure stay, and can be undone."""
        changes: list[Change] = []
        with self.alerts.hushed():
            try:
                await self.flows.off_thread(lambda: changes.extend(each() for each in use_cases))
            finally:
                self.journal.record(label, changes)
                if len(use_cases) > 1 or self.quests.marked == {c.key for c in changes}:
                    self.quests.marked -= {change.key for change in changes}
                await self.catch_up({change.key for change in changes} or None)
        self.say(f"{label[0].upper()}{label[1:]}.")
        return changes

    async def catch_up(self, only: Set[str] | None = None) -> None:
        with self.alerts.hushed():
            await self.flows.off_thread(lambda: self.feed.refresh(only))
            self.redraw()

    def say(self, message: str, role: str = "good") -> None:
        """A word in the footer, until the next key."""
        self._message = [(message, role)]
        self._draw_chrome()

    def activate(self, pane: Pane) -> None:
        self.pane = pane
        self._arrange()
        self._draw_chrome()

    def show_tab(self, tab: str) -> None:
        self._left_at[self.tab], self.tab = self.list.key, tab
        self.list.show(self.shelf.listing(tab, self.list.text_width))
        self.list.select(self._left_at.get(tab) or self._first_stop())
        self.activate(self.list)
        self.open_selected()

    def go_to(self, key: str, stop: Hashable = None) -> None:
        """Select a quest, on whichever tab it is, and a stop in it."""
        if row := self.quests.overview.rows.get(key):
            if row not in self.quests.rows(row.status):
                self.search.drop()
            self.show_tab(row.status)
            self.list.select(key)
            self.open_selected()
            if stop is not None and self.detail.select(stop):
                self.activate(self.detail)

    def go_to_lesson(self, quest_id: str) -> None:
        if all(quest.id != quest_id for quest in self.packs.found()):
            self.search.drop()
        self.show_tab(packs.TAB)
        self.list.select(quest_id)
        self.open_selected()

    def leave_behind(self, lessons: Container[Hashable]) -> None:
        """If Packs was left on one of these, it reopens on the next quest."""
        if self._left_at.get(packs.TAB) in lessons:
            del self._left_at[packs.TAB]

    def _quest_in_view(self) -> Hashable:
        return self.list.key if self.is_current and self.detail.display else None

    def _first_stop(self) -> str | None:
        campaign = self.packs.campaign if self.shelf is self.packs else None
        return campaign.next.id if campaign and campaign.next else None

    def open_selected(self) -> None:
        """Bring the detail pane in line with the list, in the same frame."""
        if self.shelf is self.packs and self.packs.referee:
            self.packs.referee.engage()
        follow = self.shelf.open(self.list.key)
        sheet = self.shelf.detail(self.detail.text_width)
        if self._opened == self.list.key:
            self.detail.update(sheet, follow)
        else:
            self._opened = self.list.key
            self.detail.show(sheet)
            if self.pane is self.detail:
                self.activate(self.list)  # The next key must not land in another quest.
        self.detail.caption(self.shelf.caption)
        self._draw_chrome()

    def redraw(self) -> None:
        if self.quests.overview is not self.feed.overview:
            self.quests.overview = self.feed.overview
            self.needs = self._attention.needs(self.quests.overview)
            self.alerts.review(self.needs, self.quests.overview)
        before = self.packs.campaign
        after = self.packs.campaign = self.packs.referee.campaign if self.packs.referee else None
        self.list.update(self.shelf.listing(self.tab, self.list.text_width))
        if after and not before and self.shelf is self.packs:
            self.list.select(self._left.quest or self._first_stop())
        self._draw_tracker()
        self.open_selected()  # Last, since it draws the footer for whichever pane is active.
        if before and after and before is not after:
            from garnish_tui.tui.features.packs import celebrate

            celebrate(self, before, after)

    # Keys and the mouse.

    async def take(self, key: str) -> bool:
        self._message = []
        typed = self.search.prompt.is_open and await self.search.take(key)
        if not typed and (action := self.keymap.action_for(key, self.here)):
            self.perform(action)
        self._draw_chrome()
        return True

    async def on_paste(self, event: events.Paste) -> None:
        if self.search.prompt.is_open:
            self.search.prompt.insert(event.text)
            await self.search.apply()
            self._draw_chrome()

    def perform(self, action: Action) -> None:
        focus = self.here
        if reason := action.condition(focus):
            self.say(reason, "warn")
            return
        if flow := action.load_handler()(self, focus):
            self.flows.start(flow)

    async def on_pane_clicked(self, click: Pane.Clicked) -> None:
        self._message, self.search.prompt.is_open = [], False
        click.pane.select(click.key)
        self.activate(click.pane)
        self.open_selected()
        if click.double and click.key is not None:
            await self.take("enter")

    def on_bar_clicked(self, click: Bar.Clicked) -> None:
        if click.name in ACTIONS:
            self.perform(ACTIONS[click.name])
        else:
            self.show_tab(click.name)

    # Reopening where it was left.

    def _resume(self) -> None:
        self.list.show(self.shelf.listing(self.tab, self.list.text_width))
        self.list.select(self._left.quest)
        self._opened = self.list.key
        self.redraw()
        if self.pane is not self.list:
            found = self.pane.select(self._left.stop_in(self.pane, self.quests.view))
            self.activate(self.pane if found or self.pane is self.tracker else self.list)

    def _whereabouts(self) -> LastPosition:
        if self._unseen is None:
            return self._left
        pane, quest = self.pane, str(self.list.key or self._left.quest)
        element = fingerprint(pane.key, self.here.view)
        return LastPosition(self.tab, quest, self.quests.order, pane.id or "", element, pane.cursor)

    def _note_whereabouts(self) -> None:
        if (place := self._whereabouts()) != self._left:
            self._left = place
            self.flows.background(self.flows.off_thread(lambda: remember(self.board.home, place)))

    # Drawing.

    def _announce(self) -> None:
        """From any thread."""
        self.post_message(self.Changed())

    def on_board_screen_changed(self) -> None:
        self._start_packs()
        self.redraw()

    def on_pane_resized(self) -> None:
        if self._unseen is None:
            self._unseen = {self.list, self.detail, self.tracker}
            self._resume()
        else:
            self.redraw()
        for pane in [pane for pane in self._unseen if pane.size.height]:
            self._unseen.remove(pane)
            if pane.cursor:
                pane.select(pane.key)  # Only now can it scroll there.

    def on_resize(self, event: events.Resize) -> None:
        self._arrange()

    def _arrange(self) -> None:
        arrange(self.list, self.detail, self.tracker, self.pane, self.app.size.width)

    def _spin(self) -> None:
        self._age(detail=self.list.key in self.pool.running)

    def _age(self, *, detail: bool = True) -> None:
        self.list.repaint()
        if detail:
            self.detail.update(self.shelf.detail(self.detail.text_width))
        self._draw_tracker()

    def _draw_tracker(self) -> None:
        running, width = self.pool.running, self.tracker.text_width
        overview, now = self.quests.overview, self.board.clock()
        watched = self.pool.long_jobs("watch")
        sheet = tracker_sheet(overview, self.needs, running, watched, width, now)
        if self.keeper.link:
            add_link(sheet, self.keeper.link, width, now)
        if self.packs.campaign:
            from garnish_tui.layout.campaign import add_progress

            add_progress(sheet, self.packs.campaign, width)
        untouched = self.pane is not self.tracker and not self.tracker.cursor
        self.tracker.update(sheet)
        if untouched:
            self.tracker.cursor = 0  # On what is most urgent, whenever that arrived.
        if running:
            self._spinner.resume()
        else:
            self._spinner.pause()

    def _draw_chrome(self) -> None:
        width = self.app.size.width
        asides = header_footer.asides(self.quests.overview.unread, len(self.here.marked))
        if not self.tracker.display:
            asides += header_footer.tracker_news(self.keeper.link, len(self.needs))
        self._header.show(header_footer.header(self.tabs, self.tab, asides, width))
        prompt = self.search.prompt
        self.list.caption(f"Quests /{prompt.text}" if prompt.text else "Quests")
        if prompt.is_open:
            self._footer.show([(self.search.line(width), "")])
        else:
            self._footer.show(header_footer.footer(self.keymap, self.here, self._message, width))
