"""Checks in, verdicts out."""
