"""Questmaster's agent sessions, which run in tmux."""
