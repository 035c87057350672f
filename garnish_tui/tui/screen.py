"""The board's screen: three panes between a header and a footer. It draws and takes keys."""

import asyncio
from collections.abc import Awaitable, Callable, Container, Hashable
from functools import partial
from typing import TYPE_CHECKING, Any

from textual import events
from textual.app import ComposeResult
from textual.message import Message
from textual.screen import Screen

from garnish_tui.base import paths
from garnish_tui.board.board import Board
from garnish_tui.board.catalog.live import Latest
from garnish_tui.board.catalog.query import Query
from garnish_tui.board.catalog.search import Found
from garnish_tui.layout.failures import failure_lines
from garnish_tui.layout.lines import Line
from garnish_tui.layout.next_step import NO_STEP, next_step
from garnish_tui.tui.action_runner import ActionRunner
from garnish_tui.tui.actions import ACTIONS, Action
from garnish_tui.tui.alerts import Alerts
from garnish_tui.tui.arrangement import arrange
from garnish_tui.tui.deferred_work import DeferredWork
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.last_position import PositionKeeper, load_position, save_position
from garnish_tui.tui.preferences import Preferences
from garnish_tui.tui.services import Services
from garnish_tui.tui.tabs import packs
from garnish_tui.tui.tabs.packs import PacksTab
from garnish_tui.tui.tabs.quests import QuestsTab
from garnish_tui.tui.tabs.tab import Tab
from garnish_tui.tui.widgets import header_footer
from garnish_tui.tui.widgets.banner import Banner
from garnish_tui.tui.widgets.pane import Bar, Pane
from garnish_tui.tui.widgets.search_bar import SearchBar
from garnish_tui.tui.widgets.tracker_pane import TrackerPane

if TYPE_CHECKING:
    from garnish_tui.learn.play.campaign_state import Campaign
    from garnish_tui.tui.dialogs.dialog import Dialog

OnPackProgress = Callable[["BoardScreen", "Campaign", "Campaign"], None]  # Before, and after.


class BoardScreen(Screen[None]):
    BLANK = True  # Its widgets cover it, so Textual need not draw it.

    class Changed(Message, bubble=False):
        def can_replace(self, message: Message) -> bool:
            return isinstance(message, type(self))

    def __init__(
        self,
        board: Board,
        preferences: Preferences,
        on_pack_progress: OnPackProgress,
        show_report: Callable[["BoardScreen"], Awaitable[None]],
    ) -> None:
        super().__init__()
        self._is_redraw_due = False
        self.board, self.preferences, self.keymap = board, preferences, preferences.keymap
        self._on_pack_progress, saved = on_pack_progress, load_position(board.home)
        self.services = services = Services(
            board,
            self._request_redraw,
            sync_every=preferences.config.sync.every,
            first_quest=saved.quest,
        )
        self.runner, self.search = ActionRunner(self), SearchBar(self._search_for)
        self.quests = QuestsTab(
            board, services.pool, services.diffstat, self.keymap, services.catalog.overview
        )
        self.packs = PacksTab(self.keymap)
        self._tabs: tuple[Tab, ...] = self.quests, self.packs
        self.needs = services.catalog.latest.needs
        self.alerts = Alerts(
            self,
            self.runner,
            board,
            preferences.config.bell,
            self._quest_in_view,
            partial(show_report, self),
        )
        self.alerts.review(self.needs, self.quests.overview)
        self.list, self.detail = Pane("list", keeps_cursor=True), Pane("detail")
        self.tracker = TrackerPane(services)
        saved, panes = saved.nearest_in(self.quests), (self.list, self.detail, self.tracker)
        self._position = PositionKeeper(saved, panes)
        self.tab, self.quests.order = saved.tab, saved.order
        self.pane = next((pane for pane in panes if pane.id == saved.pane), self.list)
        self._header, self._footer = Bar("header"), Bar("footer")
        self._failures = Banner("failures")
        self._selected_by_tab: dict[str, Hashable] = {}
        self._opened: Hashable = None
        self._message: Line = []
        # What background work has to show, by the id of the action whose key will open it.
        self.reports: dict[str, Dialog[Any]] = {}
        # The titles of the quests that are being turned in, by a future of whether all were.
        self.landings: dict[asyncio.Future[bool], list[str]] = {}
        # A screen that covers the board and runs its actions shows what the board would.
        self.on_said: Callable[[str, str], None] = lambda message, role: None
        self.on_redrawn: Callable[[], None] = lambda: None
        self._deferred_work = DeferredWork(services, self.runner)

    def compose(self) -> ComposeResult:
        self.tracker.caption("Tracker")
        self._arrange()
        yield from (self._header, self._failures)
        yield from (self.list, self.detail, self.tracker)
        yield self._footer

    def on_mount(self) -> None:
        self._spinner = self.set_interval(0.1, self._spin, pause=True)
        self.set_interval(10, self._refresh_times)  # Such as "2m ago".
        self.set_interval(2, self._save_position)  # Closing a terminal skips on_unmount.
        if self.preferences.config_error:
            self.runner.show_error(self.preferences.config_error)
        self.call_after_refresh(self._start_services)

    def _start_services(self) -> None:
        self._arrange()  # The toasts' container exists only now.
        self.quests.colour_code = True
        self.services.start()
        self.alerts.tell_news(self.needs, self.quests.overview)

    def on_screen_resume(self) -> None:
        self.alerts.show_toasts()

    def on_unmount(self) -> None:
        self.services.close()
        self.runner.close()
        self._note_position()
        save_position(self.board.home, self._position.saved)

    @property
    def busy_with(self) -> list[str]:
        """What may still change the screen without a key. Empty when the board is idle."""
        work = self.services.busy_with  # First, since a worker asks for a redraw before it rests.
        if self.runner.is_busy:
            work.append("an action")
        if self._is_redraw_due:
            work.append("a redraw")
        return work

    # Called by the handlers in features/.

    @property
    def active_tab(self) -> Tab:
        return self.packs if self.tab == packs.TAB else self.quests

    @property
    def tab_labels(self) -> list[header_footer.TabLabel]:
        return [label for tab in self._tabs for label in tab.labels()]

    @property
    def current_focus(self) -> Focus:
        return self.active_tab.focus(self.pane.id or "", self.pane.key)

    def show_message(self, message: str, role: str = "good") -> None:
        """Show a message in the footer until the next key."""
        self._message = [(message, role)]
        self.on_said(message, role)
        self._draw_header_and_footer()

    def activate(self, pane: Pane) -> None:
        self.pane = pane
        self._arrange()
        self._draw_header_and_footer()

    def show_tab(self, tab: str) -> None:
        self._selected_by_tab[self.tab], self.tab = self.list.key, tab
        self.list.show(self.active_tab.listing(tab, self.list.text_width))
        self.list.select(self._selected_by_tab.get(tab) or self._first_stop())
        self.activate(self.list)
        self.open_selected()

    def go_to(self, key: str, stop: Hashable = None) -> None:
        """Switch to the quest's tab and select it. Move to ``stop`` in its detail, if given."""
        if row := self.quests.overview.rows.get(key):
            if key not in self.quests.found(row.status).keys:
                self._clear_search()
            self.show_tab(row.status)
            self.list.select(key)
            self.open_selected()
            if stop is not None and self.detail.select(stop):
                self.activate(self.detail)

    def go_to_pack_quest(self, quest_id: str) -> None:
        if all(quest.id != quest_id for quest in self.packs.found()):
            self._clear_search()
        self.show_tab(packs.TAB)
        self.list.select(quest_id)
        self.open_selected()

    def forget_pack_selection(self, quest_ids: Container[Hashable]) -> None:
        """If one of these is selected on the hidden Packs tab, reopen it on the next quest."""
        if self._selected_by_tab.get(packs.TAB) in quest_ids:
            del self._selected_by_tab[packs.TAB]

    async def _search_for(self, query: Query) -> None:
        def find() -> Found:
            return self.quests.find(self.services.catalog.overview, query)

        self._set_query(query, await self.runner.off_thread(find) if query.terms else None)
        self.redraw()

    def _clear_search(self) -> None:
        self.search.reset()
        self._set_query(Query(), None)

    def _set_query(self, query: Query, found: Found | None) -> None:
        self.quests.query = self.packs.query = query
        self.quests.last_found = found

    def _quest_in_view(self) -> Hashable:
        return self.list.key if self.is_current and self.detail.display else None

    def _first_stop(self) -> str | None:
        campaign = self.packs.campaign if self.active_tab is self.packs else None
        return campaign.next.id if campaign and campaign.next else None

    def open_selected(self) -> None:
        """Show the list's selected entry in the detail pane, in the same frame."""
        if self.active_tab is self.packs and self.services.auto_checker:
            self.services.auto_checker.engage()
        if self.active_tab is self.packs and not self.tracker.shows_packs:
            self.tracker.shows_packs = True
            self._draw_tracker()
        self.services.catalog.put_first(str(self.list.key or ""))
        follow = self.active_tab.open(self.list.key)
        sheet = self.active_tab.detail(self.detail.text_width)
        if self._opened == self.list.key:
            self.detail.update(sheet, follow)
        else:
            self._opened = self.list.key
            self.detail.show(sheet)
            if self.pane is self.detail:
                self.activate(self.list)  # The next key was meant for the previous quest.
        self.detail.caption(self.active_tab.caption)
        self._draw_header_and_footer()

    def redraw(self) -> None:
        overview, needs = self.services.catalog.latest
        if overview is not self.quests.overview or needs is not self.needs:
            self.quests.overview, self.needs = overview, needs
            self.alerts.review(self.needs, self.quests.overview)
            self.alerts.tell_news(self.needs, self.quests.overview)
        before, checker = self.packs.campaign, self.services.auto_checker
        after = self.packs.campaign = checker.campaign if checker else None
        self.packs.load_error = checker.trouble if checker else ""
        self.list.update(self.active_tab.listing(self.tab, self.list.text_width))
        if after and not before and self.active_tab is self.packs:
            self.list.select(self._position.saved.quest or self._first_stop())
        self._draw_failures()
        self._draw_tracker()
        self.open_selected()  # Last, since it draws the footer for whichever pane is active.
        self.on_redrawn()
        if before and after and before is not after:
            self._on_pack_progress(self, before, after)

    # Keys and the mouse.

    async def process_key(self, key: str) -> bool:
        self._message = []
        typed = self.search.input.is_open and await self.search.process_key(key)
        if not typed and (action := self.keymap.action_for(key, self.current_focus)):
            self.perform(action)
        self._draw_header_and_footer()
        return True

    async def on_paste(self, event: events.Paste) -> None:
        if self.search.input.is_open:
            await self.search.paste(event.text)
            self._draw_header_and_footer()

    def perform(self, action: Action, focus: Focus | None = None) -> None:
        focus = focus or self.current_focus
        if reason := action.condition(focus):
            self.show_message(reason, "warn")
        elif report := self.reports.pop(action.id, None):
            self.runner.start(self.runner.ask(report))
        elif coroutine := action.load_handler()(self, focus):
            self.runner.start(coroutine)

    async def on_pane_clicked(self, click: Pane.Clicked) -> None:
        self._message, self.search.input.is_open = [], False
        click.pane.select(click.key)
        self.activate(click.pane)
        self.open_selected()
        if click.double and click.key is not None:
            await self.process_key("enter")

    def on_bar_clicked(self, click: Bar.Clicked) -> None:
        if click.name in ACTIONS:
            self.perform(ACTIONS[click.name])
        else:
            self.show_tab(click.name)

    # Saving and restoring the last position.

    def _restore_position(self) -> None:
        self._position.is_restored = True
        self.list.show(self.active_tab.listing(self.tab, self.list.text_width))
        self.list.select(self._position.saved.quest)
        self._opened = self.list.key
        self.redraw()
        if self.pane is not self.list:
            found = self.pane.select(self._position.saved.stop_in(self.pane, self.quests.view))
            self.activate(self.pane if found or self.pane is self.tracker else self.list)

    def _note_position(self) -> bool:
        return self._position.note(self.tab, self.list.key, self.pane, self.quests)

    def _save_position(self) -> None:
        if self._note_position():
            save = partial(save_position, self.board.home, self._position.saved)
            self.runner.background(self.runner.off_thread(save))

    # Drawing.

    def _request_redraw(self) -> None:
        """Any thread may call this."""
        self._is_redraw_due = True
        self.post_message(self.Changed())

    def on_board_screen_changed(self) -> None:
        self._is_redraw_due = False
        for text, role in self.services.loops.take_news():
            if role == "bad":
                self.runner.show_error(text)
            else:
                self.show_message(text, role)
        self.redraw()
        self._deferred_work.start_what_is_due(
            shows_packs=self.active_tab is self.packs, shows_change=self.current_focus.has_change
        )

    def on_pane_resized(self) -> None:
        if self._position.is_restored:
            self.redraw()
        else:
            self._restore_position()
        self._position.reveal_cursors()

    def on_resize(self, event: events.Resize) -> None:
        self._arrange()

    def _arrange(self) -> None:
        room = arrange(self.list, self.detail, self.tracker, self.pane, self.app.size.width)
        self.alerts.keep_within(room)

    def _spin(self) -> None:
        if self.is_current:  # Nothing of the board shows behind a review.
            self._refresh_times(detail=self.list.key in self.services.pool.running)

    def _refresh_times(self, *, detail: bool = True) -> None:
        self.list.repaint()
        if detail:
            self.detail.update(self.active_tab.detail(self.detail.text_width))
        self._draw_tracker()

    def _draw_failures(self) -> None:
        log, width = paths.error_log(self.board.home), self.app.size.width
        self._failures.show(failure_lines(self.services.failures, log, width))

    def _draw_tracker(self) -> None:
        latest = Latest(self.quests.overview, self.needs)
        self.tracker.draw(latest, self.packs.campaign, self.board.clock())
        if self.services.pool.running:
            self._spinner.resume()
        else:
            self._spinner.pause()

    def _draw_header_and_footer(self) -> None:
        width = self.app.size.width
        focus = self.current_focus
        asides = header_footer.asides(self.quests.overview.unread, len(focus.marked))
        loops = self.services.loops
        asides += header_footer.queue_switch(bool(loops.night), loops.halt, self.needs or ())
        if not self.tracker.display:
            asides += header_footer.tracker_summary(self.services.sync.status, self.needs)
        self._header.show(header_footer.header(self.tab_labels, self.tab, asides, width))
        search = self.search.input
        self.list.caption(f"Quests /{search.text}" if search.text else "Quests")
        if search.is_open:
            self._footer.show([(self.search.line(width), "")])
        else:
            step = next_step(self.quests.overview, focus.row) if focus.row else NO_STEP
            self._footer.show(header_footer.footer(self.keymap, focus, step, self._message, width))
