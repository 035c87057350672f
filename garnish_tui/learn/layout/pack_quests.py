"""Pack quests in the list and the detail pane."""

from typing import NamedTuple

from garnish_tui.board.dependencies import Dependency
from garnish_tui.board.verdicts.gate_state import GateState
from garnish_tui.layout import marks
from garnish_tui.layout.from_markdown import markdown_lines
from garnish_tui.layout.lines import Line, Span, clip, hang, heading, joined, spread, width_of, wrap
from garnish_tui.layout.sheet import Sheet
from garnish_tui.learn.campaign.packs.model import Level
from garnish_tui.learn.play.campaign_state import Campaign, PackQuestView

MARKS: dict[str, Span] = {"locked": ("⊘", "faint"), "open": ("◆", "accent"), "done": ("✓", "good")}
TITLE_ROLES = {"locked": "faint", "open": "title", "done": "muted"}


class Part(NamedTuple):
    """A cursor stop in a pack quest: its instructions, a check or a hint."""

    section: str
    position: int = 0


def level_heading(campaign: Campaign, level: Level, width: int) -> Line:
    standings = [campaign.standing(quest) for quest in level.quests]
    role = "muted" if set(standings) == {"locked"} else "accent bold"
    done, cleared = standings.count("done"), level.id in campaign.state.completed_levels
    tally = [(f" {'★ ' * cleared}{done}/{len(standings)}", "good" if cleared else "faint")]
    return spread([(f"{level.title} ", role)], tally, width, ("─", "rule"))


def pack_quest_row(view: PackQuestView, width: int, *, is_next: bool) -> list[Line]:
    quest, standing = view.quest, view.standing
    title = [MARKS[standing], (f" {quest.title}", TITLE_ROLES[standing])]
    facts = joined(
        [
            [(f"{quest.xp:,} XP", "faint")],
            [] if quest.required else [("optional", "faint")],
            [("next", "accent")] if is_next else [],
        ]
    )
    progress = marks.gate_progress(view.checks) if standing == "open" else []
    return [spread(title, [], width), spread([("  ", ""), *facts], progress, width)]


def pack_quest_sheet(campaign: Campaign, view: PackQuestView, width: int, hint_key: str) -> Sheet:
    sheet, quest = Sheet(), view.quest
    sheet.title = quest.title
    toggles = (n for n, check in enumerate(view.checks) if check.gate.type == "toggle")
    sheet.boxes = {Part("check", position): "packs.confirm" for position in toggles}
    sheet.add(_head(campaign, view, width), Part("head"))
    if view.obstacle and view.standing != "done":
        sheet.add([[], *hang([("▲ ", "warn")], [(view.obstacle, "warn")], width)])
    _locks(sheet, campaign, view, width)
    sheet.gap()
    sheet.add(markdown_lines(quest.description, width), Part("instructions"))
    sheet.gap()
    sheet.add([heading("Done when", width, marks.gate_progress(view.checks))])
    for position, check in enumerate(view.checks):
        written = quest.checks[position] if quest.checks else {}
        show_summary = not ("label" in written and written["type"] == "command")
        sheet.add(_check_lines(check, width, show_summary=show_summary), Part("check", position))
    _hints(sheet, view, width, hint_key)
    if features := [*quest.unlocks, *campaign.library.levels[quest.level].unlocks]:
        sheet.gap()
        opens = f"Finishing the level unlocks {', '.join(dict.fromkeys(features))}."
        sheet.add(wrap([(opens, "faint")], width))
    return sheet


def _check_lines(check: GateState, width: int, *, show_summary: bool) -> list[Line]:
    """A failing check is drawn as not done yet. Errors always show their summary."""
    mark = marks.GATE["unrun" if check.state == "fail" else check.state]
    lines = hang([mark, (" ", "")], [(check.gate.name, "")], width)
    if (
        check.run
        and (found := check.run.verdict.summary)
        and (show_summary or check.state == "error")
    ):
        role = "warn" if check.state == "error" else "faint"
        lines.append(clip([("    ", ""), (found, role)], width))
    return lines


def _head(campaign: Campaign, view: PackQuestView, width: int) -> list[Line]:
    quest, library = view.quest, campaign.library
    mark, role = MARKS[view.standing]
    status = [(f"{mark} {view.standing}", role)]
    first, *rest = wrap([(quest.title, "title bold")], width - width_of(status) - 2)
    names = library.by_id[quest.pack].title, library.levels[quest.level].title
    facts = [[(name, "muted")] for name in dict.fromkeys(names)]
    facts += [(f"{quest.xp:,} XP", "note")], [] if quest.required else [("optional", "muted")]
    return [spread(first, status, width), *rest, *wrap(joined(facts), width)]


def _locks(sheet: Sheet, campaign: Campaign, view: PackQuestView, width: int) -> None:
    if view.standing != "locked":
        return
    sheet.gap()
    sheet.add([heading("Opens after", width)])
    if view.level_locked:
        level = campaign.library.levels[view.quest.level]
        track = next(track for track in campaign.library.tracks if level in track)
        earlier = f"the level {track[track.index(level) - 1].title}"
        sheet.add(hang([(" ⊘  ", "warn")], [(earlier, "")], width))
    for other in view.waits_for:
        lines = hang([(" ⊘  ", "warn")], [(other.title, "")], width)
        sheet.add(lines, Dependency(other.id, other.id, other.title))


def _hints(sheet: Sheet, view: PackQuestView, width: int, key: str) -> None:
    total, opened = len(view.quest.hints), len(view.hints)
    on_offer = opened < total and view.standing == "open" and not view.quest.mission
    if not opened and not on_offer:
        return
    sheet.gap()
    sheet.add([heading("Hints", width, [(f"{opened}/{total}", "muted")])])
    for position, hint in enumerate(view.hints):
        first, *rest = markdown_lines(hint, width - 4) or [[]]
        lines = [[(f" {position + 1}. ", "note"), *first], *([("    ", ""), *x] for x in rest)]
        sheet.add(lines, Part("hint", position))
    if on_offer:
        offer = f"{key} opens {'the next' if opened else 'a hint'}."
        sheet.add(wrap([(offer, "faint")], width))
