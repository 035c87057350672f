"""Telling an imported task that its tracker had given up. Such work was never done."""

import re
from itertools import pairwise

from quests_store.model import Quest
from quests_store.turn_in_words import TurnIn

ABANDONED = frozenset(
    {"cancelled", "canceled", "wontdo", "wontfix", "rejected", "abandoned", "dropped"}
    | {"duplicate", "obsolete", "superseded", "archived", "notplanned"}
)
_GITHUB_REASON = re.compile(r"state_?reason: (.*)", re.IGNORECASE)


def status_word(written: str) -> str:
    """``Won't do`` and ``wont-do`` are one status, and so are ``Done`` and ``✅ done``."""
    return re.sub(r"[\W_]+", "", written.lower()) or written


def is_cancelled(quest: Quest) -> bool:
    """By the origin that an import writes below the plan, until a person approves or turns it in.

    It may be stored as done, which is how such tasks were once imported.
    """
    origins = (
        origin.text.split(" · ")
        for heading, origin in pairwise(quest.body)
        if heading.type == "heading" and heading.text.startswith("From ")
    )
    statuses = [word for words in origins for word in words[1:2]]
    if statuses:
        items = (item for block in quest.body for item in block.items)
        statuses += (found[1] for found in map(_GITHUB_REASON.fullmatch, items) if found)
    was_given_up = any(status_word(status) in ABANDONED for status in statuses)
    return was_given_up and quest.status != "active" and not TurnIn.of(quest).verdict
