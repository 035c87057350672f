"""Garnish, the terminal quest board. Every module here is internal."""
