"""The report: each quest on a line of figures, with what it needs beneath, and then the totals."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby

from garnish_tui.agents.sessions import Wait
from garnish_tui.base.text import counted
from garnish_tui.board.proof_record import Finding
from garnish_tui.layout import marks
from garnish_tui.layout.lines import (
    Line,
    Span,
    clip,
    heading,
    indented,
    joined,
    spread,
    width_of,
    wrap,
    wrap_facts,
    wrap_within,
)
from garnish_tui.layout.loops import NO_COST, local_moment, money, stop_word, time_taken
from garnish_tui.layout.next_step import NO_STEP, NextStep, next_step
from garnish_tui.layout.proof import title_of
from garnish_tui.layout.sheet import Sheet
from garnish_tui.layout.tracker import NEED_MARKS
from garnish_tui.loop.report import MARKED_DONE, Group, QuestAccount, Report, Usage
from quests_store.grades import GRADES

_HEADINGS: dict[Group, str] = {
    "needs-you": "Needs you",
    "at-work": "At work",
    "waiting": "Waiting",
    "done": "Done",
}
_MARKS: dict[Group, Span] = {
    "at-work": ("⚔", "info"),
    "waiting": ("◌", "muted"),
    "done": ("●", "muted"),
}
_MARGIN = 3
_LEAST_TITLE = 24  # With less room than this, the figures get a line of their own.
_MOST_LINES = 3  # Of what is said beneath a quest.
_MOST_WAITS = 5


def report_sheet(report: Report, width: int, now: datetime, *, with_ids: bool = False) -> Sheet:
    """The key of a quest's stop is the quest's key. Ids are for someone who types commands."""
    sheet = Sheet(wrap_facts(_headline(report, now), width))
    figures = {quest.key: _figures(quest) for quest in report.quests}
    total = [("", ""), *_amounts(report.usage)]
    columns = [
        max(width_of([cell]) for cell in cells)
        for cells in zip(total, *figures.values(), strict=True)
    ]
    id_width = max((width_of([(quest.id, "")]) for quest in report.quests), default=0)
    has_ids = with_ids and width - id_width - _MARGIN > _LEAST_TITLE
    room = width - id_width - _MARGIN if has_ids else width
    for group, members in groupby(report.quests, key=lambda quest: quest.group):
        quests = [*members]
        sheet.gap()
        sheet.add([heading(_HEADINGS[group], width, [(f"{len(quests):,}", "muted")])])
        for quest in quests:
            name = [_mark(quest), (quest.title, "title")]
            lines = _row(name, _aligned(figures[quest.key], columns), width)
            row = report.overview.rows.get(quest.key)
            step = next_step(report.overview, row) if row else NO_STEP
            proof = report.overview.standing(row).proof if row else None
            said = _facts(quest, step, proof.open_findings if proof else ())
            facts = wrap_within(joined(said), room - _MARGIN, _MOST_LINES)
            facts = indented(facts, (" " * _MARGIN, ""))
            if has_ids:
                facts[0] = spread(facts[0], [(quest.id, "faint")], width)
            sheet.add([*lines, *facts], quest.key)
    if report.usage.loops:
        sheet.gap()
        sheet.add([heading("Total", width)])
        name = [(" " * _MARGIN + counted(report.usage.loops, "loop"), "")]
        sheet.add(_row(name, _aligned(total, columns), width))
        sheet.add(_under([(_missing_costs(report.usage), "muted")], width))
    if report.waits:
        sheet.gap()
        sheet.add([heading("Waits", width, [(time_taken(report.waited_seconds), "warn")])])
        sheet.add(_waits(report.waits, width, now))
    return sheet


def _headline(report: Report, now: datetime) -> list[Line]:
    since = local_moment(report.since, now)
    grades = Counter(quest.grade for quest in report.quests if quest.last)
    worked = f"{counted(grades.total(), 'quest')} worked" if grades else "No quest was worked"
    facts: list[Line] = [[(worked, "bold"), (f" since {since}", "")]]
    for grade, wording in GRADES.items():
        if grades[grade]:
            facts.append([(f"{grades[grade]:,} {wording.label}", marks.GRADE[grade][1])])
    if report.usage.costs:
        facts.append([_cost(report.usage)])
    if report.still_ready:
        facts.append([(f"{len(report.still_ready):,} ready, not taken", "muted")])
    return facts


def _mark(quest: QuestAccount) -> Span:
    mark, role = NEED_MARKS[quest.need.kind] if quest.need else _MARKS[quest.group]
    return mark.strip().ljust(_MARGIN), role


def _figures(quest: QuestAccount) -> list[Span]:
    if quest.last is None:
        word = "not taken" if quest.grade == "unproven" else "no new turn"
        return [(word, "muted"), *[("", "")] * 3]
    return [stop_word(quest.last), *_amounts(quest.usage)]


def _amounts(usage: Usage) -> list[Span]:
    turns = counted(usage.turns, "turn") + " " * (usage.turns == 1)  # So that the digits line up.
    return [(turns, "muted"), (time_taken(usage.seconds), "muted"), _cost(usage)]


def _cost(usage: Usage) -> Span:
    if not usage.costs:
        return NO_COST, "faint"
    amounts = " + ".join(money(amount, currency) for currency, amount in usage.costs.items())
    return ("≥ " if usage.loops_without_cost else "") + amounts, ""


def _missing_costs(usage: Usage) -> str:
    if not usage.loops_without_cost:
        return ""
    if not usage.costs:
        return "No agent reported a cost."
    return f"The agent reported no cost for {counted(usage.loops_without_cost, 'loop')}."


def _aligned(cells: Sequence[Span], columns: Sequence[int]) -> Line:
    """The stop is a word, and goes to the left of its column. The figures go to the right."""
    (word, role), *figures = cells
    line = [(word.ljust(columns[0]), role)]
    for figure, column in zip(figures, columns[1:], strict=True):
        line += [(" " * (column - width_of([figure]) + 2), ""), figure]
    return line


def _row(name: Line, figures: Line, width: int) -> list[Line]:
    if width - width_of(figures) > _LEAST_TITLE:
        return [spread(name, [(" ", ""), *figures], width)]
    facts = ([(text.strip(), role)] for text, role in figures if text.strip())
    return [clip(name, width), *_under(joined(facts), width)]


def _facts(quest: QuestAccount, step: NextStep, findings: Sequence[Finding]) -> Iterator[Line]:
    """What happens next, its grade, and why it stands there. None repeats another."""
    need, last = quest.need, quest.last
    label = GRADES[quest.grade].label
    aside = last.summary if last and last.stop not in ("green", "asked") else ""
    if need and need.kind == "findings" and last and last.stop == "findings":
        aside = ""  # It names the same findings.
    if quest.group == "waiting":
        said = step.words
    elif need is None:
        said = "" if quest.note == MARKED_DONE else quest.note
    elif need.kind in ("halted", "parked") and aside:
        said = aside
    elif need.kind == "findings" and step.action != "triage.kind":
        said = "; ".join(dict.fromkeys(map(title_of, findings)))
    else:
        said = need.reason.removeprefix(label).removeprefix(", ")
    if need and step.need:
        yield [(step.words, "accent bold")]
    if quest.grade != "unproven" or (last and "not proven" not in said):
        yield [(label, marks.GRADE[quest.grade][1].removesuffix(" bold"))]
    if said:
        yield [(said, "" if need else "muted")]
    if aside not in said and quest.group != "done":
        yield [(aside, "muted")]


def _under(text: Line, width: int) -> list[Line]:
    lines = wrap(text, width - _MARGIN)
    return [[(" " * _MARGIN, ""), *line] for line in lines if line]


def _waits(waits: Sequence[Wait], width: int, now: datetime) -> list[Line]:
    """The longest ones, in the order in which they came."""
    longest = sorted(waits, key=lambda wait: -wait.seconds)[:_MOST_WAITS]
    lines = []
    for wait in sorted(longest):
        began = local_moment(wait.since, now)
        words = [(f"{' ' * _MARGIN}{began}  ", "muted"), (wait.reason, "")]
        lines.append(spread(words, [(time_taken(wait.seconds), "muted")], width))
    if rest := len(waits) - len(longest):
        lines += _under([(f"and {counted(rest, 'shorter wait')}", "faint")], width)
    return lines
