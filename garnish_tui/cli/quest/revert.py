"""``garnish quest revert``."""

import click

from garnish_tui.cli import output
from garnish_tui.cli.options import Command, current_board, quest_argument
from garnish_tui.cli.quest.changes import run_job, trust_option


@click.command("revert", cls=Command)
@quest_argument
@click.option("--message", "-m", default="", help="The commit's message.")
@trust_option
def command(name: str, message: str, trust: bool) -> None:
    """Take a landing back with a new commit. The quest is active again, with its change."""
    from garnish_tui.cli.quest.gates import ask_for_trust
    from garnish_tui.landing.revert import revert

    board = current_board()
    reverted = run_job(board, lambda job: revert(board, name, job, message), trust=trust)
    if trust:
        ask_for_trust(board, name, lambda gate: True, granted=True)
    for warning in reverted.warnings:
        output.warn(warning)
    output.report(
        {"quest_id": reverted.quest.id, "commit": reverted.commit},
        reverted.describe(reverted.quest.id),
    )
