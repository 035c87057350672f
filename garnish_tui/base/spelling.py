"""Suggestions for a misspelt word."""

from collections.abc import Collection
from difflib import get_close_matches


def suggest(word: str, known: Collection[str], otherwise: str = "") -> str:
    """The end of an error message: the nearest known word, else all of them."""
    if close := get_close_matches(word.lower(), known, n=1):
        return f"did you mean {close[0]}?"
    return otherwise or f"use one of {', '.join(known)}"
