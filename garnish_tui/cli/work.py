"""``garnish work``: put agents on the ready quests until none is left."""

from collections.abc import Callable
from typing import Any

import click

from garnish_tui.base.budgets import parse_amount, parse_time_of_day
from garnish_tui.base.text import one_line
from garnish_tui.cli import output
from garnish_tui.cli.options import Command, current_board
from garnish_tui.cli.quest.changes import trust_option
from garnish_tui.cli.quest.gates import ask_for_trust
from garnish_tui.cli.quest.loop import acp_option, agent_option, chosen_agent
from garnish_tui.cli.terminal import Interruption


def _read_with(parse: Callable[[str], object]) -> Callable[..., Any]:
    def read(context: click.Context, option: click.Parameter, text: str | None) -> object:
        try:
            return None if text is None else parse(text)
        except ValueError as error:
            raise click.BadParameter(f"{error}.") from None

    return read


@click.command("work", cls=Command)
@click.argument("argv", metavar="[-- COMMAND...]", nargs=-1)
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="How many quests at once (2).")
@click.option(
    "--max-cost",
    metavar="AMOUNT",
    callback=_read_with(parse_amount),
    help="Stop once the agent has reported this cost.",
)
@click.option(
    "--until",
    metavar="HH:MM",
    callback=_read_with(parse_time_of_day),
    help="Stop at this time of day.",
)
@trust_option
@acp_option
@agent_option
def command(
    argv: tuple[str, ...],
    jobs: int | None,
    max_cost: float | None,
    until: str | None,
    trust: bool,
    acp: bool,
    agent: str | None,
) -> None:
    """Start, loop and prove each ready quest, by priority. Exits with 1 unless all end green.

    Each quest is worked in its own workspace. Nothing is landed, and no status changes. COMMAND is
    the agent, as for `quest loop`.
    """
    from garnish_tui.board.catalog import listing
    from garnish_tui.cli.report import print_report
    from garnish_tui.loop import ready
    from garnish_tui.loop.night import Night
    from garnish_tui.loop.report import read_report
    from garnish_tui.loop.terminal_queue import TerminalQueue
    from garnish_tui.process.job import Job

    board = current_board()
    board.person_only("work through the queue")
    chosen = chosen_agent(board, argv, acp, agent)
    for key in ready.ready_quests(board):
        ask_for_trust(board, key, lambda gate: gate.type == "auto", granted=trust)
    config = board.config
    night = Night.beginning(
        config.until if until is None else until, config.max_cost if max_cost is None else max_cost
    )
    if bounds := night.describe():
        output.note(f"… The queue stops {bounds}.")
    queue = TerminalQueue(
        board,
        chosen,
        night,
        Job(),
        on_news=lambda news: output.note(one_line(f"… {news}")),
        on_warning=output.warn,
    )
    with Interruption(queue.job.cancel) as interruption:
        outcomes = queue.run(jobs or config.jobs, trusts_setup=trust)
    taken = {outcome.quest_id for outcome in outcomes}
    end = queue.halt.reason if queue.halt and queue.halt.cause != "limit" else ""
    if output.wants_text():
        print_report(board, read_report(board, night.began, taken=taken), output.text_width())
        if end:
            output.print_text(f"\nThe queue stopped: {one_line(end)}")
    else:
        still_ready = f"it is still ready: {end}" if end else "it is still ready"
        left = [
            (row, position.reason or still_ready)
            for row, position in ready.survey(listing.overview(board))
            if row.id not in taken
        ]
        output.print_json(
            {
                "quests": [outcome._asdict() for outcome in outcomes],
                "not_taken": [{"quest_id": row.id, "reason": why} for row, why in left],
            }
        )
    is_unmet = any(outcome.stop != "green" for outcome in outcomes)
    click.get_current_context().exit(interruption.exit_code or int(is_unmet))
