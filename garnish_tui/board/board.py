"""One user's hold on one home. Every change to a quest goes through here."""

import os
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from garnish_tui.agents.caller import Caller
from garnish_tui.agents.sessions import read_session
from garnish_tui.base.config import read_config
from garnish_tui.base.config_values import BadConfig, Config
from garnish_tui.base.errors import Refusal
from garnish_tui.board import dependencies, permissions, trust
from quests_store import timestamps, triage
from quests_store.errors import InvalidQuest, QuestNotFound
from quests_store.folder import Change, Edit, QuestFolder, read
from quests_store.model import Quest
from quests_store.rules import validate
from quests_store.store import default_author


class Board:
    """Use cases are functions that take a board and a quest's ``name``: its id or its key."""

    def __init__(
        self,
        home: Path,
        *,
        cwd: Path | None = None,
        clock: Callable[[], datetime] = timestamps.now,
        caller: Caller | None = None,
    ) -> None:
        if home.exists() and not home.is_dir():
            raise Refusal(f"the home {home} is not a folder: choose another with --home")
        self.home = home
        self.cwd = cwd or Path.cwd()
        self.clock = clock
        self.caller = caller  # None for a person.
        self.folder = QuestFolder(home, clock)
        self.forgives_config = False  # For a front end that shows the problem itself.

    @property
    def config(self) -> Config:
        try:
            return read_config(self.home)
        except BadConfig:
            if self.forgives_config:
                return Config()
            raise

    @property
    def author(self) -> str:
        """A person is $QUESTMASTER_AUTHOR, else the setting, else $GIT_AUTHOR_NAME or $USER."""
        if self.caller is None:
            named = os.environ.get("QUESTMASTER_AUTHOR", "").strip()
            return named or self.config.author or default_author() or "someone"
        session = read_session(self.home, self.caller.session) if self.caller.session else None
        agent = (session and session.agent) or self.caller.agent
        return f"{agent} (agent)" if agent else "agent"

    def person_only(self, action: str) -> None:
        """For what changes no quest. Changes to quests are judged as they are written."""
        if self.caller:
            raise permissions.PersonOnly(action)

    def load(self, name: str) -> Quest:
        return read(self.folder.find(name))

    def key(self, name: str) -> str:
        return self.folder.find(name).stem

    def create(
        self, draft: Callable[[str], Quest], *, note: str = "", trust_commands: bool = True
    ) -> Change:
        def permitted(quest_id: str) -> Quest:
            self._permit(None, quest := draft(quest_id))
            return quest

        change = self.folder.create(permitted, author=self.author, note=note)
        return self._trust_own_commands(change) if trust_commands else change

    def add(self, quest: Quest, *, note: str = "", awaited: bool = True) -> Change:
        """Store a quest from elsewhere under its own id, trusting none of its commands.

        One that no quest has ``awaited`` can close no cycle, which spares an import the search.
        """
        self._permit(None, quest, cycles=awaited or quest.id in triage.dependencies_of(quest))
        validate(quest)

        def first(stored: Quest | None) -> Quest:
            if stored or self.folder.history(quest.id).numbers():
                raise Refusal(f"the id {quest.id!r} has been used before: choose another")
            return quest

        path = self.folder.path / f"{quest.id}.html"
        return self.folder.write(path, first, author=self.author, note=note)

    def change(self, name: str, edit: Callable[[Quest], Quest | None], *, note: str = "") -> Change:
        """Store ``edit(quest)``, or delete the quest if that is None."""

        def edit_existing(stored: Quest | None) -> Quest | None:
            if stored is None:
                raise QuestNotFound(f"{name} has just been deleted")
            return edit(stored)

        return self._trust_own_commands(
            self.write(self.folder.find(name), edit_existing, note=note)
        )

    def write(self, path: Path, edit: Edit, *, note: str = "") -> Change:
        """For content that is not the user's own writing, such as an old revision."""

        def guarded(stored: Quest | None) -> Quest | None:
            self._permit(stored, edited := edit(stored))
            if stored and edited and stored.status == "active" and edited.gates != stored.gates:
                trust.assume_approval(self.home, path.stem, stored.gates)
            return edited

        return self.folder.write(path, guarded, author=self.author, note=note)

    def _permit(self, before: Quest | None, after: Quest | None, *, cycles: bool = True) -> None:
        if self.caller and before != after:
            permissions.check_change(before, after, self.author)
        if after is not None:
            if problems := list(triage.new_problems(before, after)):
                raise InvalidQuest(problems)
            if cycles:
                dependencies.refuse_cycle(self.folder, before, after)

    def _trust_own_commands(self, change: Change) -> Change:
        """A person who wrote a command trusts it."""
        if self.caller:
            return change
        old, new = (
            {g.check for g in q.gates} if q else set() for q in (change.before, change.after)
        )
        trust.trust_commands(self.home, change.key, new - old)
        return change
