"""Pure functions that build the course's text for the model and for the learner."""

from garnish_tui.base.text import counted, inert, one_line
from garnish_tui.board.verdicts.gate_state import GateState
from garnish_tui.learn.campaign.packs.model import PackQuest
from garnish_tui.learn.play.campaign_state import Campaign, Earnings

QUEST_NOTE_BYTES = 1024

SYSTEM_PROMPT = """\
# You are also a tutor

The person you work for is learning to use a coding agent, by playing quests in Garnish.

- They lead. Do what they ask, say briefly what you did and why, and do not play a quest unasked.
- Never say that a quest is done. Garnish checks what really happened, and tells them itself.
- Give a hint only when they ask for one.
- Tools are earned. If one is missing or locked, say so, and do not look for a way around it.
- A note headed [Garnish] describes their current quest. It is background, not their request.
"""

_HEADER = "[Garnish] Background, not a request. Only Garnish's checks complete a quest, never you."
_HINTS = "Hints: only on request. Opening one in Garnish forfeits the level's no-hint badge."


def quest_note(campaign: Campaign) -> str:
    """The note on the current quest that is sent with each model call.

    To fit the limit, the instructions are shortened first, and then the end of the note.
    """
    if (quest := campaign.next_in_course) is None:
        return f"{_HEADER}\nNo quest is open. The learner has {campaign.state.xp} XP."
    lesson = campaign.quest_view(quest.id)
    head = [
        _HEADER,
        one_line(f"Quest: {quest.title} ({quest.id}), level {quest.level}, {quest.xp} XP"),
        f"Required quests done in this level: {_count(campaign, quest)}. XP: {campaign.state.xp}",
        *([f"Paused: {one_line(lesson.obstacle)}"] if lesson.obstacle else []),
    ]
    checks = (one_line(f"{n}. {check.gate.name}") for n, check in enumerate(lesson.checks, 1))
    tail = ["Checks:", *checks, _HINTS]

    def with_instructions(text: str) -> str:
        return "\n".join([*head, f"Instructions: {text}", *tail])

    space_left = QUEST_NOTE_BYTES - len(with_instructions("").encode())
    return _cut(with_instructions(_cut(inert(quest.description), space_left)), QUEST_NOTE_BYTES)


def progress(campaign: Campaign) -> str:
    xp = f"{campaign.state.xp:,} XP"
    if (quest := campaign.next_in_course) is None:
        return f"◆ No quest is open · {xp}"
    if obstacle := campaign.obstacle(quest):
        return one_line(f"◆ Quests are paused. {obstacle}")
    level = campaign.library.levels[quest.level]
    return one_line(f"◆ {level.title} {_count(campaign, quest)} · {xp} · {quest.title} · /quest")


def card(campaign: Campaign, quest: PackQuest) -> str:
    """A quest as ``/quest`` shows it."""
    lesson = campaign.quest_view(quest.id)
    others = [each.id for each in open_in_course(campaign) if each != quest]
    parts = [
        f"{quest.title} · {quest.xp} XP · {lesson.standing}",
        quest.description,
        "\n".join(map(_check, lesson.checks)),
        lesson.obstacle,
        *(f"Hint: {hint}" for hint in lesson.hints),
        f"Also open, as /quest ID: {', '.join(others)}" if others else "",
    ]
    return inert("\n\n".join(filter(None, parts)))


def news(won: Earnings) -> str:
    lines = [f"✓ Quest complete: {quest.title} (+{quest.xp} XP)" for quest in won.quests]
    lines += (f"★ Level complete: {level.title}" for level in won.levels)
    if won.badges:
        titles = dict.fromkeys(badge.title for badge in won.badges)
        lines.append(f"★ {counted(len(won.badges), 'badge')}: {', '.join(titles)}")
    if won.features:
        lines.append(f"Unlocked: {', '.join(won.features)}")
    return "\n".join(map(one_line, lines))


def open_in_course(campaign: Campaign) -> list[PackQuest]:
    return [q for q in campaign.open_quests if campaign.library.by_id[q.pack].needs_agent]


def _check(check: GateState) -> str:
    if check.gate.type == "toggle":
        return (
            f"[x] {check.gate.name}" if check.holds else f"[ ] {check.gate.name} (/quest confirm)"
        )
    evidence = f": {check.run.verdict.summary}" if check.run and not check.holds else ""
    return one_line(f" {'✓' if check.holds else '·'}  {check.gate.name}{evidence}")


def _count(campaign: Campaign, quest: PackQuest) -> str:
    library = campaign.library
    required = [q for q in library.levels[quest.level].quests if library.quests[q].required]
    return f"{sum(each in campaign.state.completed for each in required)}/{len(required)}"


def _cut(text: str, most: int) -> str:
    """Shorten to at most ``most`` bytes of UTF-8, without splitting a character."""
    if len(content := text.encode()) <= most:
        return text
    return f"{content[: max(most - len('…'.encode()), 0)].decode(errors='ignore')}…"
