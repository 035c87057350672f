"""A real MCP server over stdio, named by its environment."""

import os

from mcp.server import MCPServer

if __name__ == "__main__":
    MCPServer(os.environ["SERVER_NAME"]).run()
