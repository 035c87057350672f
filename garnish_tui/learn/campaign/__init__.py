"""Packs of quests that check themselves, and the progress made through them."""
