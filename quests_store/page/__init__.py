"""A quest as a self-contained web page."""

from quests_store.codec import embed
from quests_store.model import Quest


def render(quest: Quest) -> str:
    return f"<!doctype html>\n<html>\n<body>\n{embed(quest)}\n</body>\n</html>\n"
