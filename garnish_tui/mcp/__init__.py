"""The quest board as MCP tools. Every call has an agent's permissions."""
