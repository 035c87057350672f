"""Summaries of the files in a folder, cached so that only changed files are parsed."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from stat import S_ISREG
from typing import Any, Generic, TypeVar

from garnish_tui.base.file_stamp import stamp_of
from quests_store.files import make_private

Summary = TypeVar("Summary", bound=Sequence[Any])

_SCHEMA = """
PRAGMA synchronous = OFF;
PRAGMA cache_size = -512;
CREATE TABLE IF NOT EXISTS summaries (key BLOB PRIMARY KEY, stamp INTEGER, summary TEXT);
CREATE TABLE IF NOT EXISTS texts (key BLOB PRIMARY KEY, words BLOB);
"""
_PUT_SUMMARY = "REPLACE INTO summaries VALUES (?, ?, ?)"
_PUT_TEXT = "REPLACE INTO texts VALUES (?, ?)"


class Index(Generic[Summary]):
    """Keyed by file stem; of two suffixes the first wins. One thread at a time may use it.

    The cache is disposable: when it cannot be read or written, the index works from memory.
    """

    def __init__(
        self,
        folder: Path,
        suffixes: Sequence[str],
        cache: Path,
        summarise: Callable[[Path], tuple[Summary, str]],
        revive: Callable[[list[Any]], Summary],
    ) -> None:
        self.summaries: dict[str, Summary] = {}
        self.unparsed: list[tuple[str, str, int]] = []
        self._stamps: dict[str, int] = {}
        self._previewed: set[str] = set()
        self._folder, self._suffixes, self._cache = folder, suffixes, cache
        self._summarise = summarise
        try:
            make_private(cache.parent)
            self._connect(cache)
            cached = self._database.execute("SELECT key, stamp, summary FROM summaries").fetchall()
            summaries = json.loads(f"[{','.join(row[2] for row in cached)}]")
            for (stem, stamp, _), summary in zip(cached, summaries, strict=True):
                key = os.fsdecode(stem)
                self._stamps[key], self.summaries[key] = stamp, revive(summary)
        except (sqlite3.Error, OSError, ValueError, TypeError):
            self._abandon_cache()

    def scan(self, only: Set[str] | None = None) -> bool:
        """Note which files need parsing and forget those that are gone. True if any was."""
        files, stamps = self._files(only), self._stamps
        self.unparsed = [] if only is None else [f for f in self.unparsed if f[0] not in only]
        self.unparsed += ((k, *file) for k, file in files.items() if stamps.get(k) != file[1])
        self.unparsed.sort(reverse=True)
        gone = (
            self.summaries.keys() if only is None else self.summaries.keys() & only
        ) - files.keys()
        for key in gone:
            del self.summaries[key]
            stamps.pop(key, None)
        keys = [(os.fsencode(key),) for key in gone]
        self._write(
            {f"DELETE FROM {table} WHERE key = ?": keys for table in ("summaries", "texts")}
        )
        return bool(gone)

    def parse_first(self, wanted: Callable[[str], bool]) -> int:
        """Put the files with these keys first in the queue, and return how many there are."""
        self.unparsed.sort(key=lambda file: wanted(file[0]))
        return sum(wanted(key) for key, *_ in self.unparsed)

    def preview(self, preview_row: Callable[[Path, str], Summary | None], most: int) -> int:
        """Give files that are not parsed yet a quick, partial summary."""
        waiting = (file for file in reversed(self.unparsed) if file[0] not in self._previewed)
        new = [*islice((file for file in waiting if file[0] not in self.summaries), most)]
        for key, name, _ in new:
            self._previewed.add(key)
            if summary := preview_row(self._folder / name, key):
                self.summaries[key] = summary
        return len(new)

    def parse(self, most: int | None = None) -> list[str]:
        """Parse some of the files that the last scan found changed, and return their keys."""
        keys: list[str] = []
        summaries, texts = [], []
        while self.unparsed and len(keys) != most:
            key, name, stamp = self.unparsed.pop()
            summary, words = self._summarise(self._folder / name)
            self.summaries[key], self._stamps[key] = summary, stamp
            keys.append(key)
            summaries.append((os.fsencode(key), stamp, json.dumps(summary)))
            texts.append((os.fsencode(key), words.encode(errors="replace")))
        self._write({_PUT_SUMMARY: summaries, _PUT_TEXT: texts})
        return keys

    def containing(self, words: str) -> set[str]:
        """The keys of the files whose text holds this."""
        query = "SELECT key FROM texts WHERE instr(words, ?)"
        try:
            found = self._database.execute(query, (words.encode(errors="replace"),)).fetchall()
        except sqlite3.Error:
            self._abandon_cache()
            self.scan()
            self.parse()
            return self.containing(words)
        return {os.fsdecode(key) for (key,) in found}

    def close(self) -> None:
        self._database.close()

    def _files(self, only: Set[str] | None) -> dict[str, tuple[str, int]]:
        """The name and stamp of each key's file."""
        files: dict[str, tuple[str, int]] = {}
        with suppress(FileNotFoundError, NotADirectoryError), _opened(self._folder) as folder:
            present = os.listdir(folder) if only is None else ()  # noqa: PTH208 - by descriptor.
            for suffix in reversed(self._suffixes):
                names = [name for name in present if name.endswith(suffix) and name != suffix]
                for name in names if only is None else [key + suffix for key in only]:
                    try:
                        file = os.stat(name, dir_fd=folder)
                    except OSError:
                        continue
                    if S_ISREG(file.st_mode):
                        files[name[: -len(suffix)]] = name, hash(stamp_of(file))
        return files

    def _connect(self, target: Path | str) -> None:
        self._database = sqlite3.connect(target, timeout=2, check_same_thread=False)
        self._database.executescript(_SCHEMA)

    def _write(self, statements: dict[str, Sequence[Any]]) -> None:
        if not any(statements.values()):
            return
        try:
            with self._database:
                for statement, rows in statements.items():
                    self._database.executemany(statement, rows)
        except sqlite3.Error:
            self._abandon_cache()

    def _abandon_cache(self) -> None:
        """Start over in memory. The next scan reparses all, and the next start caches again."""
        with suppress(OSError):
            self._cache.unlink()
        self._connect(":memory:")
        self._stamps.clear()


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    """A descriptor of the folder, which makes looking at each file in it faster."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
