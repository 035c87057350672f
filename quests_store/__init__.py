"""Read, validate and safely change Questmaster-format quests.

The names in ``__all__`` are the public library; the submodules are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from quests_store.codec import dumps, loads
    from quests_store.errors import InvalidQuest, QuestError, QuestNotFound, UnreadableQuest
    from quests_store.model import Anchor, Block, Comment, Gate, Quest, Related
    from quests_store.rules import validate
    from quests_store.store import Store

__all__ = [
    "Anchor",
    "Block",
    "Comment",
    "Gate",
    "InvalidQuest",
    "Quest",
    "QuestError",
    "QuestNotFound",
    "Related",
    "Store",
    "UnreadableQuest",
    "dumps",
    "loads",
    "validate",
]


def __getattr__(name: str) -> object:
    # Names load on first use, because agent hooks import this package only for its file locks.
    if name in __all__:
        for module in ("errors", "model", "codec", "rules", "store"):
            if found := getattr(import_module(f"{__name__}.{module}"), name, None):
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
