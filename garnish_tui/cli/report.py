"""``garnish report``: what the agents did, and what it took."""

import click

from garnish_tui.board.board import Board
from garnish_tui.cli import output
from garnish_tui.cli.options import Command, current_board
from garnish_tui.cli.quest.history import moment, wait_record
from garnish_tui.cli.quest.loop import Duration
from garnish_tui.layout.plain import sheet_text
from garnish_tui.layout.report import report_sheet
from garnish_tui.loop.report import QuestAccount, Report, Usage, read_report


@click.command("report", cls=Command)
@click.option(
    "--since",
    type=Duration(),
    metavar="TIME",
    help="How far to look back, such as 90m, 12h or 2d. By default, to last night's first loop.",
)
@output.width_option
def command(since: float | None, width: int) -> None:
    """Say how each quest's loops ended, what they took, and what needs you now.

    Without --since it covers the last 18 hours, and goes further back if that would cut a run of
    work in two or miss the latest one.
    """
    board = current_board()
    report = read_report(board, None if since is None else board.clock().timestamp() - since)
    if output.wants_text():
        print_report(board, report, width)
        return
    output.print_json(
        {
            "since": moment(report.since),
            "quests": [*map(_quest, report.quests)],
            "still_ready": report.still_ready,
            "total": _usage(report.usage) | {"waited_seconds": round(report.waited_seconds, 1)},
            "waits": [*map(wait_record, report.waits)],
        }
    )


def print_report(board: Board, report: Report, width: int) -> None:
    sheet = report_sheet(report, width, board.clock(), with_ids=True)
    output.print_text(sheet_text(sheet, width))


def _quest(quest: QuestAccount) -> dict[str, object]:
    need, last = quest.need, quest.last
    return {
        "quest_id": quest.id,
        "title": quest.title,
        "state": quest.group,
        "grade": quest.grade,
        "stop": last.stop if last and last.stop else None,
        "summary": last.summary if last else "",
        "need": need.kind if need else None,
        "reason": need.reason if need else quest.note,
        **_usage(quest.usage),
    }


def _usage(usage: Usage) -> dict[str, object]:
    """Amounts in several currencies have no sum."""
    currency = next(iter(usage.costs)) if len(usage.costs) == 1 else None
    return {
        "loops": usage.loops,
        "turns": usage.turns,
        "seconds": round(usage.seconds, 1),
        "cost": None if currency is None else usage.costs[currency],
        "currency": currency or None,
        "costs": usage.costs,
        "loops_without_cost": usage.loops_without_cost,
    }
