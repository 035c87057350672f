"""``garnish board``."""

import click

from garnish_tui.cli.options import Command, current_board
from garnish_tui.cli.terminal import require_terminal


@click.command("board", cls=Command)
def command() -> None:
    """Open the board."""
    require_terminal("the board", "in a script, use `garnish quest ls`")
    from garnish_tui.tui.launch import open_board

    open_board(current_board())
