"""The quest beside its diff. The board lays it out, and the board's handlers act on it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

from garnish_tui.board.catalog.query import Query
from garnish_tui.layout.detail import detail_sheet
from garnish_tui.layout.lines import Line
from garnish_tui.layout.review.next_key import Offer, next_key, unticked
from garnish_tui.process.job import Job
from garnish_tui.tui.actions import ACTIONS, Action
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.keymap import hint
from garnish_tui.tui.tabs.quests import QuestsTab
from garnish_tui.tui.widgets.pane import Chip, Pane

# These keep the keys that they have on the board, while the cursor is in this pane.
_BOARD_ACTIONS = (
    *("gates.toggle", "gates.output", "proof.accept", "quests.open_link"),
    *("comments.reply", "comments.resolve", "comments.edit", "comments.delete", "comments.add"),
    *("gates.cancel", "gates.check", "triage.kind"),
)
_MOST_HINTS = 3


class CoveredBoard(Protocol):
    """The board's screen, which is behind the review."""

    quests: QuestsTab
    on_said: Callable[[str, str], None]
    on_redrawn: Callable[[], None]

    def perform(self, action: Action, focus: Focus) -> None: ...


class QuestPane(Pane):
    def __init__(self, board_screen: CoveredBoard, key: str) -> None:
        super().__init__("review-quest")
        self.board_screen, self._quest_key = board_screen, key
        # The board's own tab may turn to another quest, as it does when this one lands.
        self._tab = replace(board_screen.quests, query=Query(), marked=set())
        self._tab.open(key)

    @property
    def job(self) -> Job | None:
        return self._tab.pool.running.get(self._quest_key)

    @property
    def current_focus(self) -> Focus:
        return self._tab.focus("detail", self.key if self.has_class("active") else None)

    @property
    def next_step(self) -> Offer | None:
        return next_key(self._tab.view, is_busy=self.job is not None) if self._tab.view else None

    def draw(self) -> None:
        tab = self._tab
        tab.overview = self.board_screen.quests.overview
        follow = tab.open(self._quest_key)
        self.caption("Quest")
        if tab.view and self.display:
            width = self.text_width if self.size.width else self.app.size.width - 4
            self.update(detail_sheet(tab.view, width, tab.board.clock(), job=self.job), follow)

    def go_to_unticked(self) -> None:
        if self._tab.view and (place := unticked(self._tab.view)):
            self.select(place)

    def action_for(self, key: str) -> Action | None:
        action = self._tab.keymap.action_for(key, self.current_focus)
        return action if action and action.id in _BOARD_ACTIONS else None

    def perform(self, action_id: str) -> None:
        self.board_screen.perform(ACTIONS[action_id], self.current_focus)

    def hints(self) -> list[Chip]:
        """For what can be done to the element under the cursor."""
        focus = self.current_focus
        chips: dict[str, Line] = {}
        for action in (ACTIONS[name] for name in _BOARD_ACTIONS):
            key = next(iter(self._tab.keymap.keys[action.id]), "")
            if key and action.label(focus) and not action.condition(focus):
                chips.setdefault(key, hint(key, action.label(focus)))
        return [(line, key) for key, line in chips.items()][:_MOST_HINTS]
