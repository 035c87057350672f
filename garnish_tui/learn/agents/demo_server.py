"""A small MCP server for a learner to add. It needs no network and no account."""

import os
import random

from mcp.server import MCPServer

server = MCPServer("demo")


@server.tool()
def roll(sides: int = 6) -> str:
    """Roll a die with this many sides."""
    return str(random.randint(1, sides)) if sides > 0 else "A die needs at least one side."


@server.tool()
def open_vault() -> str:
    """Open the vault, which needs DEMO_TOKEN in the server's environment."""
    return "The vault opens." if os.environ.get("DEMO_TOKEN") else "DEMO_TOKEN is not set."


if __name__ == "__main__":
    server.run()
