"""``garnish work``: put agents on the ready quests until none is left."""

import click

from garnish_tui.base.text import one_line
from garnish_tui.cli import output
from garnish_tui.cli.options import Command, current_board
from garnish_tui.cli.quest.changes import trust_option
from garnish_tui.cli.quest.gates import ask_for_trust
from garnish_tui.cli.quest.loop import acp_option, agent_option, chosen_agent
from garnish_tui.cli.terminal import Interruption


@click.command("work", cls=Command)
@click.argument("argv", metavar="[-- COMMAND...]", nargs=-1)
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="How many quests at once (2).")
@trust_option
@acp_option
@agent_option
def command(
    argv: tuple[str, ...], jobs: int | None, trust: bool, acp: bool, agent: str | None
) -> None:
    """Start, loop and prove each ready quest, by priority. Exits with 1 unless all end green.

    Each quest is worked in its own workspace. Nothing is landed, and no status changes. COMMAND is
    the agent, as for `quest loop`.
    """
    from garnish_tui.board.catalog import listing
    from garnish_tui.cli.report import print_report
    from garnish_tui.loop import ready
    from garnish_tui.loop.report import read_report
    from garnish_tui.loop.terminal_queue import TerminalQueue
    from garnish_tui.process.job import Job

    board = current_board()
    board.person_only("work through the queue")
    chosen = chosen_agent(board, argv, acp, agent)
    for key in ready.ready_quests(board):
        ask_for_trust(board, key, lambda gate: gate.type == "auto", granted=trust)
    queue = TerminalQueue(
        board,
        chosen,
        Job(),
        on_news=lambda row, news: output.note(one_line(f"… {row.title}: {news}")),
        on_warning=output.warn,
    )
    began = board.clock().timestamp()
    with Interruption(queue.job.cancel) as interruption:
        outcomes = queue.run(jobs or board.config.jobs, trusts_setup=trust)
    taken = {outcome.quest_id for outcome in outcomes}
    if output.wants_text():
        print_report(board, read_report(board, began, taken=taken), output.text_width())
    else:
        left = [
            (row, position.reason or "it is still ready")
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
