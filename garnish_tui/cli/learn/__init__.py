"""The commands for learning: the agent course, packs and missions."""
