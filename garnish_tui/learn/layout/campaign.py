"""Pack progress: the tracker's section, a pack's map, and the completion messages."""

from collections.abc import Iterator

from garnish_tui.base.text import counted
from garnish_tui.layout import marks
from garnish_tui.layout.lines import Line, centred, clip, hang, heading, spread, wrap
from garnish_tui.layout.sheet import Sheet
from garnish_tui.layout.tracker import TrackerEntry
from garnish_tui.learn.campaign.packs.model import Level, Pack, QuestId
from garnish_tui.learn.layout.pack_quests import MARKS, TITLE_ROLES, level_heading
from garnish_tui.learn.play.campaign_state import Campaign, Earnings

_DEEPEST = 12  # A longer chain of prerequisites stops indenting.


def add_progress(sheet: Sheet, campaign: Campaign, width: int) -> None:
    """The rank, the current level, the XP earned in it, and the next quest."""
    library, quest = campaign.library, campaign.next
    if not library.packs:
        return
    sheet.gap()
    sheet.add([heading("Packs", width, [(f"{campaign.state.xp:,} XP", "note")])])
    sheet.add([clip([("★ ", "warn"), (campaign.state.rank, "muted")], width)])
    if quest is None:
        sheet.add([[("Nothing is open.", "faint")]])
        return
    level = library.levels[quest.level]
    members = [library.quests[name] for name in level.quests]
    earned = sum(map(campaign.state.earned, members))
    worth = sum(each.xp for each in members)
    tally = (f" {earned:,}/{worth:,}", "muted")
    bar = marks.meter(earned, worth or 1, max(width - len(tally[0]), 1))
    sheet.add([clip([(level.title, "")], width), clip([*bar, tally], width)])
    sheet.add([clip([("◆ ", "accent"), (quest.title, "")], width)], TrackerEntry("packs", quest.id))


def map_sheet(campaign: Campaign, pack: Pack, width: int) -> Sheet:
    """A tree: each quest is under its last prerequisite in the level, and lists the others."""
    sheet, quests = Sheet(), campaign.library.quests
    for level in pack.levels:
        sheet.gap()
        sheet.add([level_heading(campaign, level, width)])
        for branches, name, parent in _tree(campaign, level):
            quest, standing = quests[name], campaign.standing(name)
            others = [quests[each].title for each in quest.prereqs if each != parent]
            line = [
                (branches, "faint"),
                MARKS[standing],
                (f" {quest.title}", TITLE_ROLES[standing]),
            ]
            line.append((f"  also after {', '.join(others)}" if others else "", "faint"))
            sheet.add([spread(line, [(f"{quest.xp:,} XP", "faint")], width)], name)
        if level.unlocks:
            sheet.add(hang([("⇒ ", "note")], [(", ".join(level.unlocks), "note")], width))
    return sheet


def _tree(campaign: Campaign, level: Level) -> Iterator[tuple[str, QuestId, QuestId | None]]:
    order = {name: position for position, name in enumerate(level.quests)}
    children: dict[QuestId | None, list[QuestId]] = {}
    for name in level.quests:
        near = (each for each in campaign.library.quests[name].prereqs if each in order)
        children.setdefault(max(near, key=order.__getitem__, default=None), []).append(name)
    stack: list[tuple[str, QuestId, QuestId | None]] = []
    stack += (("", name, None) for name in reversed(children.get(None, [])))
    while stack:
        above, name, parent = stack.pop()
        last = name == children[parent][-1]
        yield above + ("" if parent is None else "└─" if last else "├─"), name, parent
        below = above + ("" if parent is None else "  " if last else "│ ")
        stack += ((below[-2 * _DEEPEST :], child, name) for child in children.get(name, [])[::-1])


def completion_message(campaign: Campaign, earnings: Earnings) -> str:
    """The text of the toast for completed quests."""
    first, *others = earnings.quests
    what = counted(len(others) + 1, "quest") if others else first.title
    upcoming = f"\nNext: {campaign.next.title}" if campaign.next else ""
    return f"{what}  +{earnings.xp:,} XP{upcoming}"


def level_complete_sheet(campaign: Campaign, earnings: Earnings, width: int) -> Sheet:
    """The contents of the dialog for a completed level."""
    lines: list[Line] = [[], [("✦   ★   ✦", "warn bold")], []]
    lines += ([(level.title, "title bold")] for level in earnings.levels)
    lines += (
        [(f"+{earnings.xp:,} XP", "note bold"), (f"   {campaign.state.xp:,} in all", "muted")],
        [],
    )
    if earnings.features:
        lines.append([("Unlocked  ", "muted"), (", ".join(earnings.features), "good")])
    if names := dict.fromkeys(badge.title for badge in earnings.badges):
        lines.append([("Badges  ", "muted"), (", ".join(names), "warn")])
    if campaign.next:
        lines.append([("Next  ", "muted"), (campaign.next.title, "accent")])
    wrapped = (part for line in lines for part in wrap(line, width))
    return Sheet(centred(line, width) for line in wrapped)
