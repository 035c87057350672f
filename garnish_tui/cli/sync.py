"""``garnish sync``."""

import click

from garnish_tui.cli import output
from garnish_tui.cli.options import Command, current_board
from garnish_tui.sync import run_sync


@click.command("sync", cls=Command)
@click.option("--remote", metavar="URL", help="Link the board to this git repository first.")
def command(remote: str | None) -> None:
    """Exchange quests with a git repository of their own."""
    outcome = run_sync.sync(current_board(), remote)
    for warning in run_sync.warnings(outcome):
        output.warn(warning)
    facts = {
        "received": sorted(outcome.received),
        "sent": sorted(outcome.sent),
        "deleted": sorted(outcome.deleted_here | outcome.deleted_there),
        "restored": sorted(outcome.repaired.keys() - outcome.deleted_here),
        "conflicts": sorted(outcome.conflicts),
        "renamed": outcome.renamed,
        "skipped": outcome.skipped,
    }
    output.report(facts, run_sync.summary(outcome))
