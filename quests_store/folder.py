"""The quest files of a home: finding them, and changing one safely with its history."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from quests_store import codec, timestamps
from quests_store.errors import InvalidQuest, QuestError, QuestNotFound, UnreadableQuest
from quests_store.files import MAX_BYTES, bounded, lock_path, locked, sync_folder, write_atomically
from quests_store.history import History, Revision
from quests_store.model import Quest
from quests_store.rules import id_problem, validate

SUFFIXES = (".json", ".html")  # Where both exist, the first is the quest.

Edit = Callable[[Quest | None], Quest | None]


@dataclass(frozen=True)
class Change:
    """One write. ``before`` is None for a creation, and ``after`` is None for a deletion."""

    path: Path
    before: Quest | None
    after: Quest | None

    @property
    def key(self) -> str:
        return self.path.stem

    @property
    def quest(self) -> Quest:
        quest = self.after or self.before
        assert quest is not None
        return quest


def read(path: Path) -> Quest:
    try:
        with path.open("rb", buffering=0) as file:
            oversize = os.fstat(file.fileno()).st_size > MAX_BYTES
            return codec.loads(file.read(MAX_BYTES + 1 if oversize else -1))
    except FileNotFoundError:
        raise QuestNotFound(f"there is no quest {path.stem!r}") from None
    except UnreadableQuest as error:
        raise UnreadableQuest(f"{path.name} cannot be read: {error}") from None


class QuestFolder:
    """A quest's *key* is its file name without the suffix. It is usually the id as well."""

    def __init__(self, home: Path, clock: Callable[[], datetime] = timestamps.now) -> None:
        self.home = home
        self.path = home / "quests"
        self.clock = clock

    def files(self) -> list[Path]:
        found: dict[str, Path] = {}
        for suffix in reversed(SUFFIXES):
            found |= {path.stem: path for path in self.path.glob(f"*{suffix}") if path.is_file()}
        return sorted(found.values())

    def find(self, name: str) -> Path:
        """Find the file with this key, or else the file whose quest has this id."""
        if reason := id_problem(name):
            raise InvalidQuest([f"id: {reason}"])
        if path := self._by_key(name) or self._by_inner_id(name):
            return path
        raise QuestNotFound(f"there is no quest {name!r} in {self.path}")

    def history(self, key: str) -> History:
        return History(self.home / "history" / key)

    def create(self, draft: Callable[[str], Quest], *, author: str, note: str = "") -> Change:
        """Store ``draft(id)`` under a new id."""
        stem = f"quest-{int(self.clock().timestamp())}"
        with locked(self.home / "new-id"):
            quest_id = next(name for name in timestamps.candidates(stem) if not self.was_used(name))
            return self._add(draft(quest_id), author, note)

    def add(self, quest: Quest, *, author: str, note: str = "") -> Change:
        """Store a quest under its own id, which must never have been used before."""
        validate(quest)
        with locked(self.home / "new-id"):
            if self.was_used(quest.id) or self._by_inner_id(quest.id):
                raise QuestError(f"the id {quest.id!r} has been used before: choose another")
            return self._add(quest, author, note)

    def write(self, path: Path, edit: Edit, *, author: str, note: str = "") -> Change:
        """Lock, re-read, change, validate, and replace the file atomically."""
        with locked(path):
            before = read(path) if path.exists() else None
            after = edit(before)
            if after == before:
                return Change(path, before, after)
            if after is not None:
                after = _storable(after, before)
            change = Change(path, before, after)
            if before is not None:
                self._record_external_change(path, before)
            history = self.history(path.stem)
            revision = Revision(
                number=history.next_number(),
                at=timestamps.timestamp(self.clock()),
                author=author,
                note=note,
                file=path.name,
                quest=change.quest,
                deleted=after is None,
            )
            with history.recording(revision):
                if after is None:
                    self._remove(path, change.quest.id)
                else:
                    write_atomically(path, _encode(after, path))
            return change

    def rebuild_page(self, path: Path) -> None:
        """Render the file again without changing the quest in it."""
        with locked(path):
            quest = read(path)
            content = _encode(_storable(quest, quest), path)
            if content != path.read_bytes():
                self._record_external_change(path, quest)
                write_atomically(path, content)

    def snapshot(self, path: Path) -> None:
        """Keep the file's present content restorable, in case another program overwrites it."""
        with locked(path):
            self._record_external_change(path, read(path), durable=False)

    def _add(self, quest: Quest, author: str, note: str) -> Change:
        def only_if_absent(stored: Quest | None) -> Quest:
            if stored is not None:
                raise QuestError(f"another program has just made {quest.id!r}: try again")
            return quest

        validate(quest)
        return self.write(self.path / f"{quest.id}.html", only_if_absent, author=author, note=note)

    def _record_external_change(self, path: Path, stored: Quest, *, durable: bool = True) -> None:
        history = self.history(path.stem)
        latest = history.latest()
        if latest is None or latest.deleted or latest.quest != stored:
            at = timestamps.timestamp(datetime.fromtimestamp(path.stat().st_mtime, UTC))
            revision = Revision(history.next_number(), at, "", "", path.name, stored)
            with history.recording(revision, durable=durable):
                pass

    def _remove(self, path: Path, quest_id: str) -> None:
        if quest_id != path.stem and not id_problem(quest_id):
            # History is stored by key, so leave a lock file to mark the id as used too.
            lock_path(self.path / f"{quest_id}.html").touch()
        # An HTML file with the same name would otherwise become the quest, so move it away.
        if path.suffix == ".json" and (page := path.with_suffix(".html")).exists():
            page.replace(self.history(path.stem).folder / page.name)
        path.unlink()
        sync_folder(self.path)

    def _by_key(self, key: str) -> Path | None:
        paths = (self.path / f"{key}{suffix}" for suffix in SUFFIXES)
        return next((path for path in paths if path.is_file()), None)

    def _by_inner_id(self, quest_id: str) -> Path | None:
        # Parsing is the slow part, so skip files whose bytes do not contain the id.
        needle = json.dumps(quest_id).encode() if quest_id.isascii() else b""
        for path in self.files():
            with suppress(QuestError, OSError):
                if needle in bounded(path).read_bytes() and read(path).id == quest_id:
                    return path
        return None

    def was_used(self, quest_id: str) -> bool:
        """A deleted quest counts too. It leaves a lock file, verdicts or a history behind."""
        files = [self.path / f"{quest_id}{suffix}" for suffix in SUFFIXES]
        traces = [self.history(quest_id).folder, self.home / "runtime" / f"{quest_id}.json"]
        return any(path.exists() for path in (*files, *map(lock_path, files), *traces))


def _storable(quest: Quest, stored: Quest | None) -> Quest:
    """Validate the quest and return it as it will read back, without the legacy ``agent`` key."""
    if stored is not None and quest.id != stored.id and not id_problem(stored.id):
        raise InvalidQuest([f"id: cannot change from {stored.id!r} to {quest.id!r}"])
    validate(quest)
    try:
        text = codec.dumps(quest.replace(agent="")).encode()
    except (TypeError, UnicodeEncodeError) as error:
        raise UnreadableQuest(f"the quest holds a value that JSON cannot: {error}") from None
    return codec.loads(text)


def _encode(quest: Quest, path: Path) -> bytes:
    from quests_store.page import render  # Imported late, so that reading stays fast.

    content = (codec.dumps(quest) if path.suffix == ".json" else render(quest)).encode()
    if len(content) > MAX_BYTES:
        raise InvalidQuest([f"quest: its file would exceed {MAX_BYTES // 2**20} MiB"])
    return content
