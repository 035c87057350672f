"""One user's hold on one home. Every change to a quest goes through here."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from garnish_tui.base.errors import Refusal
from quests_store import stamps
from quests_store.errors import QuestNotFound
from quests_store.folder import Change, Edit, QuestFolder, read
from quests_store.model import Quest
from quests_store.store import default_author


class Board:
    """Use cases are functions that take a board and a quest's ``name``: its id or its key."""

    def __init__(
        self,
        home: Path,
        *,
        cwd: Path | None = None,
        clock: Callable[[], datetime] = stamps.now,
    ) -> None:
        if home.exists() and not home.is_dir():
            raise Refusal(f"the home {home} is not a folder: choose another with --home")
        self.home = home
        self.cwd = cwd or Path.cwd()
        self.clock = clock
        self.folder = QuestFolder(home, clock)

    @property
    def author(self) -> str:
        return default_author() or "someone"

    def load(self, name: str) -> Quest:
        return read(self.folder.find(name))

    def create(self, draft: Callable[[str], Quest], *, note: str = "") -> Change:
        return self.folder.create(draft, author=self.author, note=note)

    def change(self, name: str, edit: Callable[[Quest], Quest | None], *, note: str = "") -> Change:
        """Store ``edit(quest)``, or delete the quest if that is None."""

        def edit_existing(stored: Quest | None) -> Quest | None:
            if stored is None:
                raise QuestNotFound(f"{name} has just been deleted")
            return edit(stored)

        return self.write(self.folder.find(name), edit_existing, note=note)

    def write(self, path: Path, edit: Edit, *, note: str = "") -> Change:
        return self.folder.write(path, edit, author=self.author, note=note)
