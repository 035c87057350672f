"""The review screen: it puts the panes between two bars, and passes each key to its part."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from inspect import isawaitable

from textual import events
from textual.message import Message
from textual.widget import Widget

from garnish_tui.base.errors import EXPECTED, Refusal, explain
from garnish_tui.board.catalog.needs_you import Need
from garnish_tui.layout.review.file_list import FirstFiles
from garnish_tui.layout.review.next_key import Offer
from garnish_tui.layout.review.page import SUMMARY, CommentStop
from garnish_tui.layout.review.rows import Fold
from garnish_tui.review.live import LiveReview, Review
from garnish_tui.tui import dialog_actions
from garnish_tui.tui.dialogs.dialog import Dialog
from garnish_tui.tui.dialogs.reader import Reader
from garnish_tui.tui.dialogs.review import bars
from garnish_tui.tui.dialogs.review.code_keys import CodeKeys, Reviewer
from garnish_tui.tui.dialogs.review.diff_pane import DiffPane
from garnish_tui.tui.dialogs.review.moves import Moves
from garnish_tui.tui.dialogs.review.panes import ReviewPanes
from garnish_tui.tui.dialogs.review.quest_pane import QuestPane
from garnish_tui.tui.dialogs.review.search import Search
from garnish_tui.tui.keyboard_layouts import by_position
from garnish_tui.tui.widgets.pane import Bar, Pane
from quests_store.questions import count_unsent

_LONGEST_WAIT_SECONDS = 2
_AGENT_SECONDS = 0.5  # How often the header looks for an agent or a job at work.
_NEEDS_NO_DIFF = ("close", "next_file", "previous_file", "help", "quest", "next_quest")
_ONLY_BEFORE_DONE = ("comment", "select", "mark", "send_back", "discard", "edit")


class ReviewScreen(Dialog[Review | Need]):
    """Answers with the review as it was shown, to send that back, or with the need to go on to."""

    ACTIONS = dialog_actions.REVIEW
    BLANK = True  # Its widgets cover it, so Textual need not draw it.
    DEFAULT_CSS = """
    ReviewScreen {
        background: $background;

        & > #box { width: 100%; height: 100%; border: none; }
        #review-panes { height: 1fr; }
        #review-diff { width: 1fr; }
    }
    """

    class Changed(Message):
        def can_replace(self, message: Message) -> bool:
            return isinstance(message, type(self))

    def __init__(
        self,
        title: str,
        live: LiveReview,
        reviewer: Reviewer,
        diff: DiffPane,
        quest: QuestPane,
        start: tuple[str | None, int | None] = (None, None),
        first: FirstFiles | None = None,
    ) -> None:
        super().__init__("")
        self._title, self._live, self._reviewer = title, live, reviewer
        self.diff, self.quest = diff, quest
        self._header = Bar("review-header")
        self._panes = panes = ReviewPanes(live, diff, quest, start, first, self._draw_bars)
        self._moves = Moves(panes)
        self._search = Search(panes, self._moves)
        self._code_keys = CodeKeys(panes, self._moves, reviewer)
        self._counted: object = None  # What the header was last made from.

    def contents(self) -> Iterable[Widget]:
        self._panes.place_panes()
        yield self._header
        yield self._panes

    def on_mount(self) -> None:
        self._live.on_change = lambda: self.post_message(self.Changed())
        self.quest.board_screen.on_said = self._panes.say
        self.quest.board_screen.on_redrawn = self._draw_quest
        self.set_interval(_AGENT_SECONDS, self._follow_work)

    def close(self, answer: Review | Need | None) -> None:
        self.quest.board_screen.on_said = lambda message, role: None
        self.quest.board_screen.on_redrawn = lambda: None
        super().close(answer)

    # Drawing.

    def on_review_screen_changed(self) -> None:
        self._panes.draw()

    def on_pane_resized(self) -> None:
        self._panes.draw()
        self.call_after_refresh(self._draw_quest)  # The diff is painted first.

    def _draw_quest(self) -> None:
        if not self.answer.done():
            self.quest.draw()
            self._draw_bars()

    def _follow_work(self) -> None:
        if self.quest.job:
            self._draw_quest()
        self._draw_header()

    def on_resize(self) -> None:
        self._panes.place_panes()

    def _draw_header(self) -> None:
        panes, width = self._panes, self.app.size.width
        activity = "agent at work" if self._reviewer.is_worked_on() else ""
        if (job := self.quest.job) and not activity:
            activity = job.stage or "checking"
        counted = panes.review, panes.only_new, width, len(panes.entries), activity
        if counted != self._counted:
            self._counted = counted
            self._header.show(
                bars.header(
                    self._title,
                    panes.review,
                    panes.entries,
                    width,
                    only_new=panes.only_new,
                    activity=activity,
                )
            )

    def _draw_bars(self) -> None:
        panes, search, width = self._panes, self._search.input, self.app.size.width
        self._draw_header()
        if search.is_open:
            self.bar.show([(search.bar_line(width), "")])
        elif panes.message:
            self.bar.show(bars.message(panes.message, self._next_step(), width))
        elif panes.review and (failure := self._live.failure):
            self.bar.show([([(f" This may be out of date: {failure}", "bad")], "")])
        else:
            own = self.quest.hints() if panes.active is self.quest else []
            self.bar.show(bars.hints(own + bars.chips(self._hinted()), width))

    def _next_step(self) -> Offer | None:
        review = self._panes.review
        if review and review.whole.is_final:
            return Offer("next_quest")
        if review and count_unsent(each.comment for each in review.comments):
            return Offer("send_back")
        return Offer("next_quest") if self._reviewer.is_worked_on() else self.quest.next_step

    def _hinted(self) -> list[Offer | str]:
        """The actions that the bottom line offers here, most specific first."""
        panes, key, review = self._panes, self.diff.key, self._panes.review
        step = [*filter(None, [self._next_step()])]
        if panes.active is self.quest:
            onward = [each for each in step if each.action not in ("quest", "accept")]
            shows = [Offer("open", "show")] if self.quest.current_focus.finding else []
            return [*shows, *onward, Offer("quest", "diff"), "next_quest"]
        here: list[Offer | str] = ["comment", "mark", "discard", "edit"]
        if panes.active is panes.files:
            here = ["open", "mark", "discard"]
        elif self.diff.range_start is not None:
            return ["comment", "discard"]
        elif isinstance(key, CommentStop):
            here = ["resolve", "edit", Offer("discard", "delete"), "next_comment"]
        elif isinstance(key, Fold) or key == SUMMARY:
            here[0] = "open"
        source = self.diff.page and self.diff.page.source
        is_marked = (source and source.leftovers) or any(e.unheld for e in panes.entries)
        has_unread = any(entry.file and entry.mark != "read" for entry in panes.entries)
        offers = [
            *(["next_match"] if self._search.input.text else []),
            *(["mark"] if has_unread else []),
            *step,
            *(["next_pointer"] if is_marked else []),
            *here[:2],
            "quest",
            *here[2:],
            *("next_hunk", "switch_pane", "next_quest"),
            *(["since"] if review and review.since and review.since.files else []),
            *("next_file", "select", "search", "more_context", "side_by_side"),
        ]
        is_final = review and review.whole.is_final
        return [each for each in offers if not (is_final and each in _ONLY_BEFORE_DONE)]

    # Keys and the mouse.

    async def apply_key(self, key: str) -> bool:
        panes = self._panes
        name = next((a.name for a in self.ACTIONS if by_position(key) in a.keys.split()), "")
        is_for_quest = panes.active is self.quest and name != "quest"
        on_board = self.quest.action_for(key) if is_for_quest else None
        browses = panes.active is panes.files and name in ("down", "up")
        if name != "close" and not self._live.failure:
            with suppress(TimeoutError):
                async with asyncio.timeout(_LONGEST_WAIT_SECONDS):
                    # A key that is typed ahead acts on the page that the last key asked for.
                    await panes.settled(with_diff=name not in _NEEDS_NO_DIFF and not browses)
        panes.message = []
        try:
            if self._search.input.is_open:
                await self._search.process_key(key)
            elif on_board:
                self.quest.perform(on_board.id)
            elif name:
                await self._perform(f"do_{name}")
        except EXPECTED as error:
            panes.say(explain(error), "warn")
        if not self.answer.done():
            self._draw_bars()
        return True

    async def _perform(self, method: str) -> None:
        parts = self, self._panes, self._moves, self._search, self._code_keys
        part = next(part for part in parts if hasattr(part, method))
        if isawaitable(result := getattr(part, method)()):
            await result

    def on_paste(self, event: events.Paste) -> None:
        if self._search.input.is_open:
            self._search.paste(event.text)
            self._draw_bars()

    async def on_pane_clicked(self, click: Pane.Clicked) -> None:
        panes = self._panes
        panes.message, self._search.input.is_open = [], False
        if click.pane is panes.files and panes.files.select(click.key):
            panes.move_to_file(panes.files.cursor)
        if click.pane is self.quest:
            self.quest.select(click.key)
        panes.activate(click.pane)
        opens = isinstance(click.key, Fold) or click.key == SUMMARY
        if click.key is not None and (click.double or opens):
            await self.process_key("enter")

    async def on_bar_clicked(self, click: Bar.Clicked) -> None:
        if click.name == "gates.toggle":  # A click on a box reports the board's action.
            click.prevent_default()
            self.quest.perform(click.name)

    def on_diff_pane_moved(self) -> None:
        self._panes.activate(self.diff)

    def do_open(self) -> None:
        key = self.diff.key
        if self._panes.active is self.quest:
            self._reviewer.start(self._show_finding())
        elif self._panes.active is self._panes.files:
            self._moves.do_right()
        elif isinstance(key, CommentStop):
            self._code_keys.do_edit()
        elif isinstance(key, Fold):
            self._panes.unfold(key)
        elif key == SUMMARY:
            self._panes.open_withheld()
        else:
            self._code_keys.do_comment()

    async def _show_finding(self) -> None:
        if self.quest.current_focus.finding and (place := await self._reviewer.place_of_finding()):
            self._panes.go_to(*place)

    def do_prove(self) -> None:
        self.quest.perform("proof.prove")

    def do_accept(self) -> None:
        self.quest.perform("proof.accept")

    def do_land(self) -> None:
        self.quest.perform("quests.turn_in")

    def do_next_quest(self) -> None:
        if (need := self._reviewer.next_need()) is None:
            raise Refusal("No other quest needs you.")
        self.close(need)

    def do_close(self) -> None:
        if self._panes.active is self.quest:
            self._panes.do_quest()
        elif self.diff.range_start is not None:
            self._code_keys.do_select()
        elif self._search.input.text:
            self._search.clear()
        else:
            self.close(None)

    def do_help(self) -> None:
        keys: Reader[None] = Reader("Keys of the review", bars.help_sheet)
        self._reviewer.start(self._reviewer.ask(keys))

    def do_send_back(self) -> None:
        if reason := self._reviewer.why_not_send_back():
            raise Refusal(reason)
        if self._panes.review:
            self.close(self._panes.review)
