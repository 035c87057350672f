"""Toasts and the bell, for when something starts to need the user."""

from collections.abc import Awaitable, Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager

from textual.screen import Screen

from garnish_tui.base.text import one_line
from garnish_tui.board.board import Board
from garnish_tui.board.catalog.needs_you import Need
from garnish_tui.board.catalog.overview import Overview
from garnish_tui.loop.notify import Notifier
from garnish_tui.tui.action_runner import ActionRunner
from garnish_tui.tui.news import News

_MOST_NAMED = 2  # A toast only counts the needs after these.


class Alerts:
    """What was there at start-up is only summed up. The user's own changes raise no alert."""

    def __init__(
        self,
        screen: Screen[None],
        runner: ActionRunner,
        board: Board,
        bell: bool,
        in_view: Callable[[], Hashable],
        show_report: Callable[[], Awaitable[None]],
    ) -> None:
        """``in_view`` gives the quest whose gates are on the screen."""
        self._screen, self._bell, self._in_view = screen, bell, in_view
        self._runner, self._notifier, self._news = runner, Notifier(board), News(board.home)
        self._show_report = show_report
        self._known: set[tuple[str, str]] = set()
        self.is_board_read, self._mutes = False, 0
        self._has_room = True
        self._unshown: list[Need] = []

    def keep_within(self, columns: int) -> None:
        """Keep toasts in the columns to the left of the tracker, if there are any."""
        if self._has_room and not columns:
            self._screen.app.clear_notifications()  # They would cover what the person has opened.
        self._has_room = columns > 0
        for rack in self._screen.query_children("ToastRack"):
            rack.styles.width = columns or "1fr"

    @contextmanager
    def muted(self) -> Iterator[None]:
        self._mutes += 1
        try:
            yield
        finally:
            self._mutes -= 1

    def review(self, needs: Iterable[Need] | None, overview: Overview) -> None:
        if needs is None:
            return
        current = {_name(need): need for need in needs}
        fresh = [need for name, need in current.items() if name not in self._known]
        fresh = [need for need in fresh if need.is_news]
        self._known = set(current)
        self._unshown = [current[name] for name in map(_name, self._unshown) if name in current]
        quiet = not self.is_board_read or self._mutes > 0
        self._notifier.review(current.values(), quiet=quiet)
        self._notifier.send_in_background()
        if self.is_board_read and fresh and not self._mutes:
            self._announce(fresh)
        if not self.is_board_read:
            self.is_board_read = not overview.unread and overview.is_code_read

    def tell_news(self, needs: Iterable[Need] | None, overview: Overview) -> None:
        """Sum up, once, what came while the board was closed, and note what it shows now."""

        async def tell() -> None:
            unseen = await self._runner.off_thread(self._news.save)
            if unseen.has_loops:
                await self._show_report()
            elif unseen.summary:
                title = "Since the board was last open"
                self._screen.notify(unseen.summary, title=title, timeout=30, markup=False)

        if self.is_board_read and needs is not None and self._news.note(needs, overview):
            self._runner.background(tell())

    def _announce(self, fresh: list[Need]) -> None:
        self._unshown += fresh
        self.show_toasts()
        if self._bell:
            self._screen.app.bell()

    def show_toasts(self) -> None:
        """They would cover a dialog, so they wait for the board, as long as their need lasts."""
        if not self._screen.is_active:
            return
        # A toast about a failing gate that is on the screen would only cover it.
        news = [n for n in self._unshown if (n.kind, n.key) != ("failing", self._in_view())]
        news = news if self._has_room else []  # The tracker fills the screen, and lists them.
        self._unshown = []
        lines = [f"{one_line(need.title)}\n{one_line(need.reason)}" for need in news[:_MOST_NAMED]]
        if len(news) > _MOST_NAMED:
            lines.append(f"and {len(news) - _MOST_NAMED:,} more")
        if lines:
            self._screen.notify(
                "\n".join(lines), title="Needs you", severity="warning", timeout=6, markup=False
            )


def _name(need: Need) -> tuple[str, str]:
    return need.kind, need.session or need.key
