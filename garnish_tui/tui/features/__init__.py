"""The handlers of actions. A module loads when it is first named, as in ``features.gates``."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "agents",
    "board",
    "changes",
    "comments",
    "elements",
    "gates",
    "history",
    "missions",
    "navigation",
    "new_quest",
    "packs",
    "proof",
    "quests",
    "recheck",
    "review",
    "search",
    "sync",
    "terminal",
    "transcript",
    "triage",
]

if TYPE_CHECKING:
    from garnish_tui.tui.features import (
        agents,
        board,
        changes,
        comments,
        elements,
        gates,
        history,
        missions,
        navigation,
        new_quest,
        packs,
        proof,
        quests,
        recheck,
        review,
        search,
        sync,
        terminal,
        transcript,
        triage,
    )
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(name)
        return import_module(f"{__name__}.{name}")
