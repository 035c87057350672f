"""The use cases that change a quest."""
