"""Quests and progress from other tools' files."""
