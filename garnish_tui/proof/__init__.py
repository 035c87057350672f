"""Proving a change: its gates in a clean checkout, held against the base."""
