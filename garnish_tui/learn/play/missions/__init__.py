"""Choosing and playing a mission."""
