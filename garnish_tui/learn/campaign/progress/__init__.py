"""The progress log, and the XP, levels and ranks that follow from it."""
