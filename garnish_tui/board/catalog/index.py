"""A summary of each file in a folder, kept in SQLite so that only changed files are parsed."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from stat import S_ISREG
from typing import Any, Generic, NamedTuple, TypeVar

from garnish_tui.base.file_stamp import stamp_of
from garnish_tui.board.catalog.database import IN_LIST, TEXT, Database, as_list

Summary = TypeVar("Summary", bound=Sequence[Any])
Answer = TypeVar("Answer")
Record = tuple[Any, ...]  # A row of the table, without its serial.

READ_AT_ONCE = 100
BATCH = 250
LONG_QUEUE = 2000

# Each write gives its row a new serial, and a deleted file leaves a row with only its key.
# So a process can ask what has changed since it last looked, whichever process noticed it.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (serial INTEGER PRIMARY KEY AUTOINCREMENT, {columns});
CREATE INDEX IF NOT EXISTS stamps ON files (key, stamp);
"""
_COLUMNS = {"key": "TEXT UNIQUE", "stamp": "INTEGER", "summary": "TEXT"}


class Kind(NamedTuple, Generic[Summary]):
    """What an index reads. Of two files with one key, the one with the first suffix wins."""

    suffixes: Sequence[str]
    summarise: Callable[[Path], tuple[Summary, Sequence[Any]]]  # With each column's value.
    revive: Callable[[list[Any]], Summary]
    columns: Mapping[str, str] = {}  # The type of each that queries sort or filter by.
    indexes: str = ""


class _File(NamedTuple):
    key: str
    name: str
    stamp: int


class Differences(NamedTuple):
    changed: list[_File]  # The files that differ from their summaries.
    gone: set[str]


class Index(Generic[Summary]):
    """Keyed by file stem. Any thread may query or compare it, and one at a time may change it."""

    def __init__(self, folder: Path, kind: Kind[Summary], cache: Path | None) -> None:
        columns = {**_COLUMNS, **kind.columns}
        declared = ", ".join(f"{name} {type_}" for name, type_ in columns.items())
        places = ", ".join(TEXT if "TEXT" in type_ else "?" for type_ in columns.values())
        self.kind = kind
        self.database = Database(cache, _SCHEMA.format(columns=declared) + kind.indexes)
        self.queued: dict[str, _File] = {}  # Files that have changed and are not read yet.
        self._folder = folder
        self._insert = f"REPLACE INTO files ({', '.join(columns)}) VALUES ({places})"

    def refresh(self, only: Set[str] | None = None) -> None:
        """Catch up with all files, or ``only`` with these."""
        self.catch_up(self.compare(only), is_urgent=bool(only))

    def compare(self, only: Set[str] | None = None) -> Differences:
        if only is None:
            stamps = self.select("stamp", "stamp NOT NULL")
        else:
            stamps = self.select("stamp", f"stamp NOT NULL AND key {IN_LIST}", as_list(only))
        # The queue is copied, since another thread may be working through it.
        for key in [*self.queued] if only is None else self.queued.keys() & only:
            stamps.setdefault(key, None)
        changed = [file for file in self._files(only) if stamps.pop(file.key, None) != file.stamp]
        return Differences(changed, set(stamps))

    def catch_up(self, found: Differences, *, is_urgent: bool = False) -> None:
        """Read a few files and queue the rest. Each is looked at again, so ``found`` may be old.

        With ``is_urgent``, files that are queued already are among the few.
        """
        changed, gone = found
        new = sorted(file for file in changed if self.queued.get(file.key) != file)
        self.queued.update((file.key, file) for file in new)
        urgent = sorted(changed) if is_urgent else new
        is_long = len(new) >= LONG_QUEUE
        # The first paint waits for these, and a long queue has already delayed it.
        at_once = READ_AT_ONCE // 4 if is_long else READ_AT_ONCE
        self._store([*map(self._record, urgent[:at_once])], gone)

    def read_batch(self) -> None:
        self._store([*map(self._record, islice(self.queued.values(), BATCH))])

    def read_all(self) -> None:
        self.refresh()
        while self.queued:
            self.read_batch()

    def query(self, sql: str, *values: object, read: Callable[[Any], Answer]) -> Answer:
        """``read`` is given the answer. A damaged cache is rebuilt, so it changes no result."""
        with self.database.lock:
            try:
                return read(self.database.fetch(sql, *values))
            except (sqlite3.Error, ValueError, TypeError) as error:
                self.rebuild(error)
                return read(self.database.fetch(sql, *values))

    def rebuild(self, error: Exception) -> None:
        """Any thread may call this. Queries wait until it is done."""
        with self.database.lock:
            self.database.start_over(error)
            self.database.write({self._insert: map(self._record, self._files(None))})

    def select(self, value: str, clause: str, *values: object) -> dict[str, Any]:
        """A column or an expression for each key, in the order that the clause gives."""
        rows = f"SELECT key, {value} AS value FROM files WHERE {clause}"
        return self.query(f"SELECT json_group_object(key, value) FROM ({rows})", *values, read=dict)

    def _record(self, file: _File) -> Record:
        summary, columns = self.kind.summarise(self._folder / file.name)
        return file.key, file.stamp, json.dumps(summary), *columns

    def _files(self, only: Set[str] | None) -> Iterator[_File]:
        with suppress(FileNotFoundError, NotADirectoryError), _opened(self._folder) as folder:
            present = os.listdir(folder) if only is None else ()  # noqa: PTH208 - by descriptor.
            taken, last = set(), self.kind.suffixes[-1]
            for suffix in self.kind.suffixes:
                names = (name for name in present if name.endswith(suffix) and name != suffix)
                for name in names if only is None else (key + suffix for key in only):
                    try:
                        status = os.stat(name, dir_fd=folder)
                    except OSError:
                        continue
                    if S_ISREG(status.st_mode) and (key := name[: -len(suffix)]) not in taken:
                        if suffix != last:
                            taken.add(key)
                        yield _File(key, name, hash(stamp_of(status)))

    def _store(self, records: Sequence[Record], gone: Iterable[str] = ()) -> None:
        by_key = dict.fromkeys(gone) | {record[0]: record for record in records}
        if not by_key:
            return
        for key in by_key:
            self.queued.pop(key, None)
        try:
            self.database.write({self._insert: self._up_to_date(by_key)})
        except sqlite3.Error as error:
            self.database.start_over(error)
            self.refresh()

    def _up_to_date(self, records: Mapping[str, Record | None]) -> Iterator[Record]:
        """This runs under the database's lock, so no process replaces a row with an older one."""
        files = {file.key: file for file in self._files(records.keys())}
        for key, record in records.items():
            if (file := files.get(key)) is None:
                yield key, None, None, *[None] * len(self.kind.columns)
            else:
                yield record if record and record[1] == file.stamp else self._record(file)


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    """A descriptor of the folder, which makes looking at each file in it faster."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
