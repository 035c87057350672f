"""A quest as a self-contained web page."""

from quests_store.page.document import render

__all__ = ["render"]
