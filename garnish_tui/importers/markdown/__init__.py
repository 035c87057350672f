"""Markdown plans as quests."""
