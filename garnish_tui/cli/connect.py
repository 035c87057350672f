"""``garnish connect``."""

import click

from garnish_tui.agents.adapter import NAMES
from garnish_tui.base.errors import Refusal
from garnish_tui.base.home import abbreviate
from garnish_tui.cli import output
from garnish_tui.cli.options import Command, current_board
from garnish_tui.cli.terminal import agrees, can_ask


@click.command("connect", cls=Command)
@click.argument("agent", type=click.Choice(NAMES, case_sensitive=False))
@click.option("--remove", is_flag=True, help="Take Garnish's entries out again.")
@click.option("--dry-run", is_flag=True, help="Show the change and write nothing.")
def command(agent: str, remove: bool, dry_run: bool) -> None:
    """Set this project up so that an agent gets its brief and is held to its gates.

    The change is shown as a diff first. Your other settings stay as they are.
    """
    from garnish_tui.loop import connect

    board = current_board()
    project, rewrites = connect.project_of(board), connect.plan(board, agent, remove=remove)
    place = abbreviate(project)
    if rewrites:
        diff = "\n\n".join(rewrite.diff for rewrite in rewrites) + "\n"
        if can_ask() and not dry_run:
            output.note(diff)
        elif output.wants_text():
            output.print_text(diff)
    for name in connect.tracked_files(board, agent) if rewrites and not remove else ():
        output.note(f"Git tracks {name}: keep this machine's paths in it out of your commits.")
    if not rewrites:
        line = (
            f"Nothing to change: {agent} is {'not' if remove else 'already'} connected in {place}."
        )
    elif dry_run:
        line = "Nothing was written."
    elif agrees(f"Make this change in {place}?"):
        connect.carry_out(board, rewrites)
        line = f"{'Disconnected' if remove else 'Connected'} {agent} in {place}. Restart it there."
    else:
        raise Refusal("nothing was written")
    changes = [{"path": rewrite.name, "diff": rewrite.diff} for rewrite in rewrites]
    written = bool(rewrites) and not dry_run
    output.report(
        {"agent": agent, "project": str(project), "changes": changes, "written": written}, line
    )
