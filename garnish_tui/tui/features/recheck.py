"""Rechecking the done quests from the board."""

from functools import partial

from garnish_tui.base.text import one_line
from garnish_tui.changes.recheck import Report
from garnish_tui.changes.recheck import recheck as recheck_quests
from garnish_tui.layout.lines import Line, wrap
from garnish_tui.layout.sheet import Sheet
from garnish_tui.tui.dialogs.reader import Reader
from garnish_tui.tui.features.jobs import run_job
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen


async def recheck(screen: BoardScreen, focus: Focus) -> None:
    """The job shows on the selected quest, from which it can be cancelled."""
    key = focus.quest_view.key
    if report := await run_job(screen, key, lambda p: recheck_quests(screen.board, p)):
        await screen.refresh_quests(None)
        screen.show_message(report.describe())
        if paragraphs := _paragraphs(report):
            await screen.runner.ask(Reader(report.describe(), partial(_lay_out, paragraphs)))


def _lay_out(paragraphs: list[Line], width: int) -> Sheet:
    return Sheet([[], *(line for spans in paragraphs for line in wrap(spans, width))])


def _paragraphs(report: Report) -> list[Line]:
    """Nothing, if every quest held."""
    lines: list[Line] = []
    for quest, record, failures in report.regressed:
        lines.append([(one_line(f"{quest.title}: {record.headline}"), "warn")])
        lines += ([(one_line(f"{run.gate}: {run.verdict.summary}"), "")] for run in failures)
        lines += ([(one_line(line), "muted")] for line in record.history())
        lines.append([])
    lines += (
        [(one_line(f"Could not recheck {q}: {why}."), "warn")] for q, why in report.errors.items()
    )
    lines += ([(one_line(f"Skipped {q}: {why}."), "muted")] for q, why in report.skipped.items())
    return lines
