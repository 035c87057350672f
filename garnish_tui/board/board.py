"""The only writer of quests. It enforces one caller's permissions, and records their trust."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from garnish_tui.agents.caller import Caller
from garnish_tui.agents.sessions import read_session
from garnish_tui.base.config import read_config
from garnish_tui.base.config_values import BadConfig, Config
from garnish_tui.base.errors import EXPECTED, Refusal
from garnish_tui.board import dependencies, ids, permissions, trust
from garnish_tui.board.approval import approval_of
from quests_store import timestamps, triage
from quests_store.errors import InvalidQuest, QuestNotFound
from quests_store.files import locked
from quests_store.folder import Change, Edit, QuestFolder, read
from quests_store.model import Quest
from quests_store.questions import as_sent, is_agent
from quests_store.rules import validate

SYNC_AUTHOR = "sync"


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
        self.is_temporary = False  # Its home is removed when it closes, so no agent may stay.
        self.forgives_config = False  # Set by a front end that reports bad settings itself.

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
        """A person is $QUESTMASTER_AUTHOR, else the setting, else whom git or the system names."""
        if self.caller is None:
            named = os.environ.get("QUESTMASTER_AUTHOR", "").strip()
            return named or self.config.author or self._unchosen_name
        session = read_session(self.home, self.caller.session) if self.caller.session else None
        agent = (session and session.agent) or self.caller.agent
        return f"{agent} (agent)" if agent else "agent"

    @cached_property
    def _unchosen_name(self) -> str:
        """A name that agents or the sync write under would pass the person off as them."""
        for name in map(str.strip, _system_names(self.cwd)):
            if name not in ("", SYNC_AUTHOR) and not is_agent(name):
                return name
        return "someone"

    def person_only(self, action: str) -> None:
        """Refuse an agent. A change to a quest needs no such call: it is judged when written."""
        if self.caller:
            raise permissions.PersonOnly(action)

    def load(self, name: str) -> Quest:
        return self.visible(read(self.folder.find(name)))

    def visible(self, quest: Quest) -> Quest:
        """What the caller may read of a quest."""
        return as_sent(quest) if self.caller else quest

    def key(self, name: str) -> str:
        return self.folder.find(name).stem

    def create(
        self, draft: Callable[[str], Quest], *, note: str = "", trust_commands: bool = True
    ) -> Change:
        """Store ``draft(id)`` under a new id."""

        def permitted(quest_id: str) -> Quest:
            quest = ids.with_whole_dependencies(self.folder, None, draft(quest_id))
            self._permit(None, quest)
            return quest

        change = self.folder.create(permitted, author=self.author, note=note)
        return self._trust_own_commands(change, None if trust_commands else ())

    def add(self, quest: Quest, *, note: str = "", has_dependents: bool = True) -> Change:
        """Store a quest from elsewhere under its own id, trusting none of its commands.

        Pass ``has_dependents=False`` to skip the cycle check when nothing depends on this quest.
        """
        self._permit(
            None, quest, cycles=has_dependents or quest.id in triage.dependencies_of(quest)
        )
        validate(quest)

        def first(stored: Quest | None) -> Quest:
            if stored or self.folder.history(quest.id).numbers():
                raise Refusal(f"the id {quest.id!r} has been used before: choose another")
            return quest

        return self._store(self.folder.path / f"{quest.id}.html", first, self.author, note)

    def change(
        self,
        name: str,
        edit: Callable[[Quest], Quest | None],
        *,
        note: str = "",
        written: Iterable[str] | None = None,
    ) -> Change:
        """Store ``edit(quest)``, or delete the quest if that is None.

        ``written`` names the new commands that the caller typed, if that is not all of them.
        """

        def edit_existing(stored: Quest | None) -> Quest | None:
            if stored is None:
                raise QuestNotFound(f"{name} has just been deleted")
            edited = edit(stored)
            return edited and ids.with_whole_dependencies(self.folder, stored, edited)

        change = self.write(self.folder.find(name), edit_existing, note=note)
        return self._trust_own_commands(change, written)

    def write(self, path: Path, edit: Edit, *, note: str = "") -> Change:
        """Store content that the caller did not write, such as an old revision, without trust."""

        def permitted(stored: Quest | None) -> Quest | None:
            self._permit(stored, edited := edit(stored))
            if self.caller and stored and edited and stored.status != "wip":
                trust.note_agent_edit(self.home, path.stem, stored, edited, self.author)
            return edited

        return self._store(path, permitted, self.author, note)

    def receive(self, path: Path, edit: Edit, *, note: str = "") -> Change:
        """Store what a sync brought. The home that made the change has already permitted it."""
        self.person_only("sync the board")
        return self._store(path, edit, SYNC_AUTHOR, note)

    @contextmanager
    def renaming(self, path: Path, new_id: Callable[[Quest], str]) -> Iterator[Change]:
        """Copy a quest and its history to a new id, and remove the original after the block."""
        history = self.folder.history
        with locked(path):
            quest = read(path)
            target = path.with_stem(name := new_id(quest))
            renamed = quest.replace(id=name)
            if not target.exists():  # Otherwise an interrupted run has made the copy.
                for old in history(path.stem).newest_first():
                    moved = replace(old, file=target.name, quest=old.quest.replace(id=name))
                    with history(name).recording(moved, durable=False):
                        pass
                note = f"renamed from {path.stem}, which another quest has too"
                self.receive(target, lambda _: renamed, note=note)
            yield Change(target, quest, renamed)
            shutil.rmtree(history(path.stem).folder, ignore_errors=True)
            path.unlink()
            path.with_suffix(".html").unlink(missing_ok=True)  # A JSON file may have hidden a page.

    def _store(self, path: Path, edit: Edit, author: str, note: str) -> Change:
        def keeping_approval(stored: Quest | None) -> Quest | None:
            edited = edit(stored)
            is_active = stored and stored.status == "active"
            if stored and edited and is_active and approval_of(edited) != approval_of(stored):
                trust.assume_approval(self.home, path.stem, stored)
            return edited

        return self.folder.write(path, keeping_approval, author=author, note=note)

    def _permit(self, before: Quest | None, after: Quest | None, *, cycles: bool = True) -> None:
        if self.caller and before != after:
            permissions.check_change(before, after, self.author)
        if after is not None:
            if problems := list(triage.new_problems(before, after)):
                raise InvalidQuest(problems)
            if cycles:
                dependencies.refuse_cycle(self.folder, before, after)

    def _trust_own_commands(self, change: Change, written: Iterable[str] | None) -> Change:
        """A person trusts the commands that they write. An agent's commands are never trusted."""
        if not self.caller:
            new = trust.checks_of(change.after) - trust.checks_of(change.before)
            own = new if written is None else new & {check.strip() for check in written}
            trust.trust_commands(self.home, change.key, own)
        return change


def _system_names(folder: Path) -> Iterator[str]:
    from garnish_tui.git.run import try_git  # Only a person's first write has a use for it.

    yield os.environ.get("GIT_AUTHOR_NAME", "")
    with suppress(*EXPECTED):  # The board works without git.
        yield try_git(folder, "config", "user.name").stdout.decode(errors="replace")
    yield os.environ.get("USER", "")
