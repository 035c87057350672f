"""What the cursor is on. Every action's condition and handler is given this."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from garnish_tui.board.catalog.rows import Row
from garnish_tui.board.catalog.views import QuestView
from garnish_tui.board.dependencies import Dependency
from garnish_tui.board.proof_record import Finding
from garnish_tui.layout.detail import NestedBullet
from garnish_tui.layout.proof import FindingStop
from quests_store.places import OBJECTIVE, Place, element_at

if TYPE_CHECKING:
    from garnish_tui.learn.play.campaign_state import PackQuestView

T = TypeVar("T")


@dataclass(frozen=True)
class Focus:
    pane: str
    stop: Hashable = None  # The key under the cursor of that pane.
    row: Row | None = None
    view: QuestView | None = None  # None for a broken file.
    running: bool = False
    marked: tuple[Row, ...] = ()
    narrowed: bool = False  # There is a search, or some quests are marked.
    pack_view: "PackQuestView | None" = None  # On the Packs tab, in place of a row.
    has_change: bool = False  # Some files are known to differ from the quest's base.

    @property
    def place(self) -> Place:
        stop = self.stop.place if isinstance(self.stop, NestedBullet) else self.stop
        return stop if isinstance(stop, Place) else OBJECTIVE

    @property
    def element(self) -> object:
        if isinstance(self.stop, Dependency):
            return self.stop
        return element_at(self.view.quest, self.place) if self.view else None

    @property
    def finding(self) -> Finding | None:
        """The finding under the cursor."""
        if self.view is None or not isinstance(self.stop, FindingStop):
            return None
        name = self.stop.id
        return next((f for f in self.view.attempt.proof.findings if f.id == name), None)

    @property
    def targets(self) -> tuple[Row, ...]:
        """The marked quests, or the selected one if none is marked."""
        return self.marked or ((self.row,) if self.row else ())

    @property
    def quest_view(self) -> QuestView:
        """``view``, for actions whose condition guarantees that there is one."""
        assert self.view is not None
        return self.view

    @property
    def pack_quest(self) -> "PackQuestView":
        """``pack_view``, for actions whose condition guarantees that there is one."""
        assert self.pack_view is not None
        return self.pack_view

    def on(self, kind: type[T]) -> T:
        """The element under the cursor, for actions whose condition guarantees its type."""
        element = self.element
        assert isinstance(element, kind)
        return element
