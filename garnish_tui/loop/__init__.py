"""Agents at work on quests: briefs, hooks and the gate loop."""
