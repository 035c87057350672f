"""``garnish demo``."""

import sys
import tempfile
from pathlib import Path

import click

from garnish_tui.cli.options import Command
from garnish_tui.cli.terminal import on_stop, require_terminal


@click.command("demo", cls=Command)
def command() -> None:
    """Try the board on sample quests and a small real project.

    Both live in a temporary folder that is removed when you quit. Your home is left alone.
    """
    require_terminal("the demo", "run it without a pipe or a redirection")
    from garnish_tui import demo
    from garnish_tui.agents.running_loops import stop_all
    from garnish_tui.tui.launch import open_board

    with on_stop(sys.exit), tempfile.TemporaryDirectory(prefix="garnish-demo-") as folder:
        board = demo.build(Path(folder).resolve())
        board.is_temporary = True
        try:
            open_board(board)
        finally:
            stop_all(board.home)
