"""Quests from what people already have: Markdown plans, JSON, and Backlog.md projects."""
