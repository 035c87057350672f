"""Pack quests in the list and the detail pane."""

from typing import NamedTuple

from garnish_tui.board.dependencies import Dependency
from garnish_tui.board.verdicts.gate_state import GateState
from garnish_tui.campaign.packs.model import Level
from garnish_tui.layout import marks
from garnish_tui.layout.from_markdown import prose_lines
from garnish_tui.layout.lines import Line, Span, clip, hang, heading, joined, spread, width_of, wrap
from garnish_tui.layout.sheet import Sheet
from garnish_tui.play.campaign_state import Campaign, PackQuestView

MARKS: dict[str, Span] = {"locked": ("⊘", "faint"), "open": ("◆", "accent"), "done": ("✓", "good")}
TITLE_ROLES = {"locked": "faint", "open": "title", "done": "muted"}


class Part(NamedTuple):
    """A stop in a lesson: its instructions, a check or a hint."""

    section: str
    position: int = 0


def level_heading(campaign: Campaign, level: Level, width: int) -> Line:
    standings = [campaign.standing(quest) for quest in level.quests]
    role = "muted" if set(standings) == {"locked"} else "accent bold"
    done, cleared = standings.count("done"), level.id in campaign.state.completed_levels
    tally = [(f" {'★ ' * cleared}{done}/{len(standings)}", "good" if cleared else "faint")]
    return spread([(f"{level.title} ", role)], tally, width, ("─", "rule"))


def lesson_row(lesson: PackQuestView, width: int, *, is_next: bool) -> list[Line]:
    quest, standing = lesson.quest, lesson.standing
    title = [MARKS[standing], (f" {quest.title}", TITLE_ROLES[standing])]
    facts = joined(
        [
            [(f"{quest.xp:,} XP", "faint")],
            [] if quest.required else [("optional", "faint")],
            [("next", "accent")] if is_next else [],
        ]
    )
    progress = marks.gate_progress(lesson.checks) if standing == "open" else []
    return [spread(title, [], width), spread([("  ", ""), *facts], progress, width)]


def lesson_sheet(campaign: Campaign, lesson: PackQuestView, width: int, hint_key: str) -> Sheet:
    sheet, quest = Sheet(), lesson.quest
    sheet.add(_head(campaign, lesson, width), Part("head"))
    if lesson.obstacle and lesson.standing != "done":
        sheet.add([[], *hang([("▲ ", "warn")], [(lesson.obstacle, "warn")], width)])
    _locks(sheet, campaign, lesson, width)
    sheet.gap()
    sheet.add(prose_lines(quest.description, width), Part("instructions"))
    sheet.gap()
    sheet.add([heading("Done when", width, marks.gate_progress(lesson.checks))])
    for position, check in enumerate(lesson.checks):
        written = quest.checks[position] if quest.checks else {}
        plain = not ("label" in written and written["type"] == "command")
        sheet.add(_check_lines(check, width, plain=plain), Part("check", position))
    _hints(sheet, lesson, width, hint_key)
    if features := [*quest.unlocks, *campaign.library.levels[quest.level].unlocks]:
        sheet.gap()
        opens = f"Finishing the level unlocks {', '.join(dict.fromkeys(features))}."
        sheet.add(wrap([(opens, "faint")], width))
    return sheet


def _check_lines(check: GateState, width: int, *, plain: bool) -> list[Line]:
    """A deed not yet done is no failure. Evidence that is not ``plain`` waits behind Enter."""
    mark = marks.GATE["unrun" if check.state == "fail" else check.state]
    lines = hang([mark, (" ", "")], [(check.gate.name, "")], width)
    if check.run and (found := check.run.verdict.summary) and (plain or check.state == "error"):
        role = "warn" if check.state == "error" else "faint"
        lines.append(clip([("    ", ""), (found, role)], width))
    return lines


def _head(campaign: Campaign, lesson: PackQuestView, width: int) -> list[Line]:
    quest, library = lesson.quest, campaign.library
    mark, role = MARKS[lesson.standing]
    status = [(f"{mark} {lesson.standing}", role)]
    first, *rest = wrap([(quest.title, "title bold")], width - width_of(status) - 2)
    names = library.by_id[quest.pack].title, library.levels[quest.level].title
    facts = [[(name, "muted")] for name in dict.fromkeys(names)]
    facts += [(f"{quest.xp:,} XP", "note")], [] if quest.required else [("optional", "muted")]
    return [spread(first, status, width), *rest, *wrap(joined(facts), width)]


def _locks(sheet: Sheet, campaign: Campaign, lesson: PackQuestView, width: int) -> None:
    if lesson.standing != "locked":
        return
    sheet.gap()
    sheet.add([heading("Opens after", width)])
    if lesson.level_locked:
        level = campaign.library.levels[lesson.quest.level]
        track = next(track for track in campaign.library.tracks if level in track)
        earlier = f"the level {track[track.index(level) - 1].title}"
        sheet.add(hang([(" ⊘  ", "warn")], [(earlier, "")], width))
    for other in lesson.waits_for:
        lines = hang([(" ⊘  ", "warn")], [(other.title, "")], width)
        sheet.add(lines, Dependency(other.id, other.id, other.title))


def _hints(sheet: Sheet, lesson: PackQuestView, width: int, key: str) -> None:
    total, opened = len(lesson.quest.hints), len(lesson.hints)
    on_offer = opened < total and lesson.standing == "open" and not lesson.quest.mission
    if not opened and not on_offer:
        return
    sheet.gap()
    sheet.add([heading("Hints", width, [(f"{opened}/{total}", "muted")])])
    for position, hint in enumerate(lesson.hints):
        first, *rest = prose_lines(hint, width - 4) or [[]]
        lines = [[(f" {position + 1}. ", "note"), *first], *([("    ", ""), *x] for x in rest)]
        sheet.add(lines, Part("hint", position))
    if on_offer:
        offer = f"{key} opens {'the next' if opened else 'a hint'}."
        sheet.add(wrap([(offer, "faint")], width))
