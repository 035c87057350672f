"""What the list and the detail pane show on the Packs tab.

The campaign loads after the first paint, so its modules are imported late.
"""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from garnish_tui.board.catalog.query import Query, normalize
from garnish_tui.layout.detail import notice
from garnish_tui.layout.grouped_list import GroupedList
from garnish_tui.layout.lines import Line
from garnish_tui.layout.listing import group_heading
from garnish_tui.layout.sheet import Sheet, with_highlights
from garnish_tui.learn.campaign.packs.model import LevelId, PackQuest, QuestId
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.keymap import Keymap
from garnish_tui.tui.widgets.header_footer import TabLabel
from garnish_tui.tui.widgets.pane import Follow

if TYPE_CHECKING:
    from garnish_tui.learn.play.campaign_state import Campaign, PackQuestView

TAB = "packs"
_REJECTED = "Packs that did not load"  # No level has such an id.


@dataclass
class PacksTab:
    keymap: Keymap
    campaign: "Campaign | None" = None
    query: Query = field(default_factory=Query)
    pack_view: "PackQuestView | None" = None
    load_error: str = ""  # Why there is no campaign, if reading it failed.
    _opened: Hashable = None

    def labels(self) -> list[TabLabel]:
        return [TabLabel(TAB, "Packs", f"{len(self.found()):,}" if self.query.terms else "")]

    def found(self) -> list[PackQuest]:
        """The quests that match the search, in playing order. Field filters match none."""
        if self.campaign is None:
            return []
        library = self.campaign.library
        quests = [library.quests[name] for lv in library.levels.values() for name in lv.quests]
        for term in self.query.terms:
            quests = [
                quest
                for quest in quests
                if (not term.field and term.values[0] in _words(self.campaign, quest))
                != term.negated
            ]
        return quests

    def listing(self, tab: str, width: int) -> Sheet:
        if (campaign := self.campaign) is None:
            return notice(self.load_error or "Reading the packs…", [], width, "muted")
        from garnish_tui.learn.layout.pack_quests import level_heading, pack_quest_row

        def title(group: str, size: int) -> Line:
            level = campaign.library.levels.get(LevelId(group))
            return (
                level_heading(campaign, level, width)
                if level
                else group_heading(group, size, width)
            )

        def draw(key: str) -> list[Line]:
            if key in rejected:
                return [[("⚠ ", "warn"), (key.rpartition("/")[2], "")], [("  is invalid", "faint")]]
            is_next = campaign.next is not None and campaign.next.id == key
            return pack_quest_row(campaign.quest_view(QuestId(key)), width, is_next=is_next)

        quests, rejected = self.found(), [] if self.query.terms else [*self._rejected()]
        if not quests and not rejected:
            return notice("No match here.", [], width, "muted")
        groups = Counter([*(quest.level for quest in quests), *[_REJECTED] * len(rejected)])
        banners: dict[str, Line] = {
            level: [(campaign.library.by_id[pack].title.upper(), "note bold")]
            for pack, level in {quest.pack: quest.level for quest in reversed(quests)}.items()
        }
        keys = [*(quest.id for quest in quests), *rejected]
        sheet = GroupedList(keys, groups.items(), title, draw, banners)
        return with_highlights(sheet, [*self.query.words])

    def open(self, key: Hashable) -> Follow:
        campaign, name, self._opened = self.campaign, QuestId(str(key)), key
        self.pack_view = (
            campaign.quest_view(name) if campaign and name in campaign.library.quests else None
        )
        return lambda stop: stop

    @property
    def caption(self) -> str:
        return self.pack_view.quest.id if self.pack_view else ""

    def detail(self, width: int) -> Sheet:
        if self.campaign and self.pack_view:
            from garnish_tui.learn.layout.pack_quests import pack_quest_sheet

            key = self.keymap.first_key("packs.hint")
            sheet = pack_quest_sheet(self.campaign, self.pack_view, width, key)
            return with_highlights(sheet, [*self.query.words])
        if problems := self._rejected().get(str(self._opened)):
            return notice("⚠ This pack did not load", problems, width, "warn bold")
        return Sheet()

    def focus(self, pane: str, stop: Hashable) -> Focus:
        return Focus(pane, stop, narrowed=bool(self.query.terms), pack_view=self.pack_view)

    def _rejected(self) -> dict[str, list[str]]:
        rejected = self.campaign.library.rejected if self.campaign else ()
        return {str(pack.folder): [*pack.problems] for pack in rejected}


def _words(campaign: "Campaign", quest: PackQuest) -> str:
    pack, level = campaign.library.by_id[quest.pack], campaign.library.levels[quest.level]
    return normalize("\n".join((pack.title, level.title, quest.id, quest.title, quest.description)))
