"""What missions earn: XP, ranks and achievements."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from garnish_tui.learn.campaign.packs.model import Library, QuestId

RANKS = {
    0: "Intern",
    100: "Operator",
    250: "Junior Sysadmin",
    450: "Sysadmin",
    650: "SRE",
    1100: "Senior SRE",
}
XP_PER_LEVEL = 100
ACHIEVEMENTS = (
    "first-fix",
    "pipe-dream",
    "command-collector",
    "self-reliant",
    "boss-slayer",
    "linux-completionist",
)
NO_PRACTICE = frozenset({"clear", "help", "history", "man"})


class Win(NamedTuple):
    xp: int
    hints_used: int


def reward(xp: int, hint_penalty: int, hints_used: int) -> int:
    return max(xp - hints_used * hint_penalty, xp // 4)


def rank(xp: int) -> str:
    return RANKS[max(floor for floor in RANKS if floor <= xp)]


def next_rank(xp: int) -> tuple[str, int] | None:
    """The next rank and the XP that it needs. None at the top rank."""
    return next(((name, floor) for floor, name in RANKS.items() if floor > xp), None)


def achievement_title(name: str) -> str:
    return name.replace("-", " ").title()


def achieved(
    wins: Mapping[QuestId, Win], commands: Mapping[str, int], pipeline: int, library: Library
) -> Iterator[str]:
    missions = {quest.id: quest.mission for quest in library.quests.values() if quest.mission}
    linux = {quest.id for quest in library.quests.values() if quest.track == "linux"}
    won = (missions[each] for each in wins if each in missions)
    earned = {
        "first-fix": bool(wins),
        "pipe-dream": pipeline >= 3,
        "command-collector": len(commands.keys() - NO_PRACTICE) >= 10,
        "self-reliant": sum(not win.hints_used for win in wins.values()) >= 5,
        "boss-slayer": any(mission["difficulty"] == "advanced" for mission in won),
        "linux-completionist": bool(linux) and linux <= wins.keys(),
    }
    return (name for name in ACHIEVEMENTS if earned[name])
