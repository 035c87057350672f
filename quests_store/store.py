"""``Store``, the public interface to a folder of quests."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from quests_store.errors import QuestNotFound, UnreadableQuest
from quests_store.folder import QuestFolder, read
from quests_store.model import Quest


def default_author() -> str:
    names = ("QUESTMASTER_AUTHOR", "GIT_AUTHOR_NAME", "USER")
    return next(filter(None, (os.environ.get(name, "").strip() for name in names)), "")


class Store:
    """The quests under ``<home>/quests``. Any number of processes may share one.

    Every write is validated and atomic, and keeps the earlier revision under ``author``'s name.
    """

    def __init__(self, home: str | os.PathLike[str], *, author: str | None = None) -> None:
        self._folder = QuestFolder(Path(home))
        self._author = author or default_author() or "someone"

    def list(self) -> list[Quest]:
        """Every quest that can be parsed, by id."""
        quests = []
        for path in self._folder.files():
            with suppress(UnreadableQuest, QuestNotFound, OSError):
                quests.append(read(path))
        return sorted(quests, key=lambda quest: quest.id)

    def load(self, quest_id: str) -> Quest:
        """Return the stored quest without validating it."""
        return read(self._folder.find(quest_id))

    def create(self, quest: Quest) -> Quest:
        """Store a new quest, giving it an id if it has none."""
        if quest.id:
            return self._folder.add(quest, author=self._author).quest
        return self._folder.create(lambda new: quest.replace(id=new), author=self._author).quest

    def update(self, quest_id: str, change: Callable[[Quest], Quest]) -> Quest:
        """Store ``change(quest)``. It runs under the quest's lock, so keep it short."""

        def edit(stored: Quest | None) -> Quest:
            if stored is None:
                raise QuestNotFound(f"there is no quest {quest_id!r}")
            changed = change(stored)
            if not isinstance(changed, Quest):
                raise TypeError("change must return the changed Quest")
            return changed

        return self._folder.write(self._folder.find(quest_id), edit, author=self._author).quest

    def delete(self, quest_id: str) -> None:
        self._folder.write(self._folder.find(quest_id), lambda _: None, author=self._author)
