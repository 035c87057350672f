"""``garnish mcp``."""

import click

from garnish_tui.cli.options import Command, current_board


@click.command("mcp", cls=Command)
def command() -> None:
    """Serve the quests to an agent, as MCP tools over stdio."""
    import anyio

    from garnish_tui.mcp.server import QuestServer

    anyio.run(QuestServer(current_board().home).serve)
