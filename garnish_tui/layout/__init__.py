"""Pure functions from quests, a width and a clock to lines of text with roles."""
