"""A running mission: the panel beside the console, and the messages printed in it."""

from collections.abc import Iterator
from itertools import groupby

from garnish_tui.base.text import counted
from garnish_tui.layout import marks
from garnish_tui.layout.lines import Line, hang, heading, joined, spread, wrap
from garnish_tui.layout.sheet import Sheet
from garnish_tui.learn.play.missions.choose import Briefing
from garnish_tui.learn.play.missions.session import Play, Turn, neighbours

HOW_TO = "Type ? for the controls, or hint if you are stuck."
GUIDE = {
    "hint": "the next hint, for some XP",
    "objective, status": "the goal; which outcomes hold",
    "restart": "a fresh lab. Hints are kept",
    "list, map": "the missions; the worlds",
    "next, prev": "the neighbouring mission",
    "play STAGE|ID, world N": "go there",
    "help": "the commands of this lab",
    "quit": "leave, and discard the lab",
}


def mission_sheet(play: Play, width: int, *, brief: bool) -> Sheet:
    """With ``brief``, show only the objective and the outcomes."""
    mission, sheet = play.briefing.mission, Sheet()
    paragraphs = [_objective(play)] if brief else [*_briefing(play)]
    sheet.add(line for paragraph in paragraphs for line in wrap(paragraph, width))
    if not brief:
        sheet.gap()
        tally = marks.meter(sum(play.met), len(play.met), min(len(play.met), 6))
        sheet.add([heading("Outcomes", width, tally)])
    for mark, *words in _outcomes(play):
        sheet.add(hang([mark], words, width))
    if not brief:
        sheet.gap()
        sheet.add(
            [
                heading(
                    "Hints", width, [(f"{play.briefing.hints_used}/{len(mission.hints)}", "muted")]
                )
            ]
        )
        for number, hint in enumerate(mission.hints[: play.briefing.hints_used], 1):
            sheet.add(hang([(f" {number}. ", "note")], [(hint, "")], width))
        if play.briefing.hints_used < len(mission.hints) and not play.award:
            cost = f", for {mission.rewards.hint_penalty} XP" if play.briefing.reward else ""
            sheet.add(wrap([(f"Type hint to open one{cost}.", "faint")], width))
    return sheet


def turn_paragraphs(play: Play, turn: Turn) -> list[Line]:
    """Paragraphs about the turn's topic."""
    mission = play.briefing.mission
    match turn.topic:
        case "briefing":
            return [*_briefing(play), [], [(HOW_TO, "faint")]]
        case "hint":
            label = f"Hint {play.briefing.hints_used} of {len(mission.hints)}: "
            return [[(label, "note bold"), (mission.hints[play.briefing.hints_used - 1], "note")]]
        case "objective":
            return [_objective(play)]
        case "status":
            return [*_outcomes(play), *_why_not_won(play)]
        case "not won":
            return [*_why_not_won(play)]
        case "guide":
            return [[(f"{keys:<24}", "accent"), (does, "muted")] for keys, does in GUIDE.items()]
        case "list" | "map":
            near = neighbours(turn.catalog, play.briefing) or [play.briefing]
            return [*catalog_lines(near, 60, stages=turn.topic == "list")]
        case "won":
            return [*_victory(play)]
    return []


def catalog_lines(catalog: list[Briefing], width: int, *, stages: bool = True) -> Iterator[Line]:
    for (_, number, name), group in groupby(
        catalog, lambda b: (b.pack, b.world_number, b.world_name)
    ):
        world = list(group)
        tally = [(f" {sum(each.solved for each in world)}/{len(world)}", "muted")]
        yield spread([(f"World {number}: {name} ", "accent bold")], tally, width, ("─", "rule"))
        for each in world if stages else ():
            mission = each.mission
            mark = ("✓", "good") if each.solved else ("◆", "faint")
            aside = "unsupported" if mission.track == "kubernetes" else mission.id
            title = [mark, (f" {each.stage_number:>3}  {mission.title}", "")]
            yield spread(title, [(aside, "faint")], width)


def _briefing(play: Play) -> Iterator[Line]:
    briefing, mission = play.briefing, play.briefing.mission
    yield [(mission.title, "title bold")]
    stage = f"stage {briefing.stage_number} of {briefing.stage_total}"
    facts = [[(fact, "muted")] for fact in (briefing.world_name, stage, mission.difficulty)]
    facts.append([("solved", "good") if briefing.solved else (f"{briefing.reward} XP", "note")])
    yield joined(facts)
    yield from ([], [(mission.story, "")], [], _objective(play), [])
    yield [("Useful commands: ", "faint"), (", ".join(mission.suggested_commands), "warn")]


def _objective(play: Play) -> Line:
    return [("Objective: ", "accent bold"), (play.briefing.mission.objective, "title")]


def _outcomes(play: Play) -> Iterator[Line]:
    """The unmet ones come first, since they are what is left to do."""
    for words, met in sorted(play.outcomes, key=lambda outcome: outcome[1]):
        mark, role = marks.GATE["pass" if met else "unrun"]
        yield [(f"{mark} ", role), (words, "" if met else "muted")]


def _why_not_won(play: Play) -> Iterator[Line]:
    if play.attempt and play.attempt.only_an_error_remains:
        why = (
            "Every outcome holds, but a line with an error cannot win. Run any command that works."
            if all(play.met)
            else "The output is right, but a line with an error cannot win. Mend it and try again."
        )
        yield [(why, "warn")]


def _victory(play: Play) -> Iterator[Line]:
    award = play.award
    assert award is not None
    gain = f"+{award.xp} XP · {award.rank}" if award.first else "no XP this time"
    yield from ([], [("★ Mission complete  ", "good bold"), (gain, "note")], [])
    yield [(play.briefing.mission.explanation, "")]
    if play.discovered:
        new = counted(len(play.discovered), "new command")
        yield from ([], [(f"{new}: ", "muted"), (", ".join(play.discovered), "warn")])
    if play.achievements:
        yield [("Achievements: ", "muted"), (", ".join(play.achievements), "good")]
