"""A past loop in words, for the report and for a quest's history."""

from datetime import datetime

from garnish_tui.agents.past_loops import PastLoop
from garnish_tui.base.budgets import format_amount
from garnish_tui.base.text import counted
from garnish_tui.layout import marks
from garnish_tui.layout.lines import Line, Span, heading, joined, wrap, wrap_facts
from garnish_tui.layout.sessions import outcome_word
from garnish_tui.layout.sheet import Sheet

NO_COST = "cost n/a"
_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£"}


def stop_word(loop: PastLoop) -> Span:
    return outcome_word(loop.stop) if loop.stop else ("running", "info")


def time_taken(seconds: float) -> str:
    hours, minutes = divmod(int(seconds // 60), 60)
    return f"{hours:,}h {minutes:02}m" if hours else marks.duration(seconds)


def local_moment(seconds: float, now: datetime) -> str:
    return marks.local_time(datetime.fromtimestamp(seconds, now.tzinfo), now)


def money(amount: float, currency: str) -> str:
    figure = format_amount(amount)
    sign = _SIGNS.get(currency.upper())
    return f"{sign}{figure}" if sign else f"{figure} {currency}".strip()


def loop_line(loop: PastLoop) -> Line:
    return joined([[("↻ loop ", "note"), stop_word(loop)], *_figures(loop)])


def loop_sheet(loop: PastLoop, width: int, now: datetime) -> Sheet:
    sheet = Sheet([heading("Loop", width, [(local_moment(loop.began, now), "muted")])])
    agent = [(loop.agent or "agent", "info")]
    sheet.add(wrap_facts([agent, [stop_word(loop)], *_figures(loop)], width))
    if loop.summary:
        sheet.add(wrap([(loop.summary, "")], width))
    for wait in loop.waits:
        waited = f"Waited {time_taken(wait.seconds)} from {local_moment(wait.since, now)}: "
        sheet.add(wrap([(waited, "warn"), (wait.reason, "muted")], width))
    if not loop.has_transcript:
        sheet.add(wrap([("No transcript of it is kept.", "faint")], width))
    return sheet


def _figures(loop: PastLoop) -> list[Line]:
    cost = NO_COST if loop.cost is None else money(loop.cost, loop.currency)
    texts = counted(loop.turns, "turn"), time_taken(loop.seconds), cost
    return [[(text, "muted")] for text in texts]
