"""The revisions of one quest file: a folder of numbered JSON records."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from quests_store.errors import QuestError, UnreadableQuest
from quests_store.files import staged
from quests_store.model import Quest

VERSION = 1
KEPT_REVISIONS = 500


@dataclass(frozen=True)
class Revision:
    """A quest as it was after one change. A deletion holds the quest as it was when deleted."""

    number: int
    at: str
    author: str  # Empty for a change made by another program.
    note: str
    file: str
    quest: Quest
    deleted: bool = False


class History:
    """Reads and records revisions. A caller that records one must hold the quest's lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def numbers(self) -> list[int]:
        stems = (path.stem for path in self.folder.glob("*.json"))
        return sorted(int(stem) for stem in stems if stem.isdecimal())

    def newest_first(self) -> Iterator[Revision]:
        """Every revision that can be read; a damaged one must not hide the others."""
        for number in reversed(self.numbers()):
            try:
                record = json.loads(self._path(number).read_bytes())
                if record["version"] > VERSION:
                    raise QuestError(
                        f"{self._path(number)} was written by a newer Garnish: upgrade to use it"
                    )
                texts = (str(record[key]) for key in ("at", "author", "note", "file"))
                at, author, note, file = texts
                quest = Quest.from_dict(record["quest"])
                yield Revision(number, at, author, note, file, quest, bool(record["deleted"]))
            except (FileNotFoundError, ValueError, LookupError, TypeError, UnreadableQuest):
                continue

    def latest(self) -> Revision | None:
        return next(self.newest_first(), None)

    def recorded_at(self, number: int) -> float:
        """When a revision was written here, more exactly than its ``at`` says."""
        return self._path(number).stat().st_mtime

    def next_number(self) -> int:
        return max(self.numbers(), default=0) + 1

    @contextmanager
    def recording(self, revision: Revision, *, durable: bool = True) -> Iterator[None]:
        """Add the revision if the block succeeds. A full disk fails before the block runs."""
        record = {
            "version": VERSION,
            "at": revision.at,
            "author": revision.author,
            "note": revision.note,
            "file": revision.file,
            "deleted": revision.deleted,
            "quest": revision.quest.to_dict(),
        }
        with staged(self._path(revision.number), json.dumps(record).encode(), durable=durable):
            yield
        if revision.number > KEPT_REVISIONS:
            self._path(revision.number - KEPT_REVISIONS).unlink(missing_ok=True)

    def _path(self, number: int) -> Path:
        return self.folder / f"{number:06}.json"
