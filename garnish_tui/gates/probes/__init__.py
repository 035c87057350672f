"""Checks that are written as a mapping. Board gates and pack quests share them."""
