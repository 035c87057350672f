"""The quest board as MCP tools. Every call is an agent's."""
