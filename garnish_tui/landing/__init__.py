"""Finishing a quest: turning it in, and landing its change on the target."""
