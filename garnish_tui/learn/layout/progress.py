"""The campaign as plain text, for the command line."""

from collections.abc import Iterator

from garnish_tui.base.text import inert
from garnish_tui.layout.lines import hang, plain, spread
from garnish_tui.learn.campaign.packs.model import Level, LevelId, Library
from garnish_tui.learn.campaign.progress import ranks
from garnish_tui.learn.campaign.progress.xp_state import Badge, State
from garnish_tui.learn.play.campaign_state import Campaign, Earnings, PackQuestView

_QUEST_MARKS = {"done": "✓", "open": "○", "locked": "·"}
_CHECK_MARKS = {"pass": "✓", "ticked": "✓", "fail": "✗", "error": "⚠", "pending": "…"}


def status_text(campaign: Campaign, width: int) -> str:
    state, library = campaign.state, campaign.library
    done = sum(quest in state.completed for quest in library.quests)
    lines = [
        f"{state.xp:,} XP · {done:,} of {len(library.quests):,} quests done",
        *_rank_lines(state, width),
    ]
    if state.features:
        lines += _hung("Unlocked: ", ", ".join(sorted(state.features)), width)
    if state.badges:
        lines += _hung("Badges: ", ", ".join(_badge(b, library) for b in state.badges), width)
    for track in library.tracks:
        packs = dict.fromkeys(level.pack for level in track)
        lines += ["", *_hung("", " + ".join(library.by_id[each].title for each in packs), width)]
        for reason in dict.fromkeys(campaign.pack_obstacles(() if track[0].is_world else packs)):
            lines += _hung("  ! ", reason, width)
        for level in track:
            lines += (
                [_world(campaign, level, width)]
                if level.is_world
                else _level(campaign, level, width)
            )
    if quest := campaign.next:
        way = "`garnish mission play` starts it" if quest.mission else "`garnish quest` shows how"
        lines += ["", *_hung("Next: ", f"{quest.title}. {way}.", width)]
    return "\n".join(lines)


def pack_quest_text(campaign: Campaign, view: PackQuestView, width: int) -> str:
    quest, level = view.quest, campaign.library.levels[view.quest.level]
    place = f"{_numbered(level, campaign.library)}, {level.title} · {quest.xp:,} XP"
    lines = [*_hung("", quest.title, width), place + ("" if quest.required else " · optional"), ""]
    for line in inert(quest.description).split("\n"):
        text = line.lstrip(" ")
        lines += _hung(" " * min(len(line) - len(text), width // 2), text, width)
    lines += ["", "Done when:"]
    for check in view.checks:
        lines += _hung(f"  {_CHECK_MARKS.get(check.state, '○')} ", check.gate.name, width)
        if check.run:
            lines += _hung("    ", check.run.verdict.summary, width)
    for hint in view.hints:
        lines += ["", *_hung("Hint: ", hint, width)]
    if view.obstacle:
        lines += ["", *_hung("! ", view.obstacle, width)]
    elif quest.mission:
        lines += ["", *_hung("", f"`garnish mission play {quest.id}` starts it.", width)]
    return "\n".join(lines)


def earnings_text(won: Earnings, library: Library) -> str:
    lines = [f"✓ {quest.title}  +{quest.xp:,} XP" for quest in won.quests]
    lines += [f"★ {_numbered(level, library)} complete: {level.title}" for level in won.levels]
    lines += [f"★ Unlocked {feature}" for feature in won.features]
    return "\n".join(lines + [f"★ Badge: {_badge(badge, library)}" for badge in won.badges])


def _rank_lines(state: State, width: int) -> Iterator[str]:
    rank = f"{state.rank}, player level {state.player_level:,}"
    if above := ranks.next_rank(state.xp):
        rank += f" · {above[1] - state.xp:,} XP to {above[0]}"
    yield from _hung("Rank: ", rank, width)
    if state.achievements:
        titles = map(ranks.achievement_title, state.achievements)
        yield from _hung("Achievements: ", ", ".join(titles), width)
    if state.commands:
        uses = (f"{name}×{count:,}" for name, count in state.commands.most_common())
        yield from _hung("Practised: ", ", ".join(uses), width)


def _numbered(level: Level, library: Library) -> str:
    """Worlds are counted within their pack and track."""
    if not level.is_world:
        return f"Level {level.order}"
    worlds = library.by_id[level.pack].worlds
    tracks = [library.quests[each.quests[0]].track for each in worlds]
    track = tracks[position := worlds.index(level)]
    world = "World" if len(set(tracks)) == 1 else f"{track.title()} world"
    return f"{world} {tracks[: position + 1].count(track)}"


def _world(campaign: Campaign, level: Level, width: int) -> str:
    """One row for a world. Worlds need no unlocking, and ``mission ls`` lists their missions."""
    done = sum(each in campaign.state.completed for each in level.quests)
    mark, tally = "done" if done == len(level.quests) else "open", f"{done}/{len(level.quests)}"
    if mark == "open" and campaign.quest(level.quests[0]).unsupported:
        mark, tally = "locked", "unsupported"
    title = f"  {_QUEST_MARKS[mark]} {_numbered(level, campaign.library)}  {level.title}"
    return _row(title, tally, width)


def _level(campaign: Campaign, level: Level, width: int) -> Iterator[str]:
    """A row for the level, followed by its quests if any of them is open."""
    standings = {each: campaign.standing(each) for each in level.quests}
    done, playable = list(standings.values()).count("done"), "open" in standings.values()
    cleared = level.id in campaign.state.completed_levels
    standing = "done" if cleared else "open" if level.id in campaign.state.levels else "locked"
    title = f"  {_QUEST_MARKS[standing]} Level {level.order}  {level.title}"
    yield _row(title, "locked" if standing == "locked" else f"{done}/{len(standings)}", width)
    if playable:
        for quest in map(campaign.quest, standings):
            name = quest.title + ("" if quest.required else " (optional)")
            yield _row(f"      {_QUEST_MARKS[standings[quest.id]]} {name}", f"{quest.xp} XP", width)


def _badge(badge: Badge, library: Library) -> str:
    level = library.levels.get(LevelId(badge.level))
    return (
        f"{badge.title} ({level.title if level else badge.level})" if badge.level else badge.title
    )


def _row(left: str, right: str, width: int) -> str:
    return plain(spread([(left, "")], [(right, "")], min(width, 64)))


def _hung(prefix: str, text: str, width: int) -> list[str]:
    return [plain(line).rstrip() for line in hang([(prefix, "")], [(text, "")], width)]
