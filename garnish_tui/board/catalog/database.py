"""A disposable SQLite file that any thread may use. Where the file fails, memory stands in."""

import json
import sqlite3
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from threading import RLock
from typing import Any

from quests_store.files import make_private

# Text is bound as bytes, since the name of a file need not be valid Unicode.
TEXT = "CAST(? AS TEXT)"
IN_LIST = f"IN (SELECT value FROM json_each({TEXT}))"

# A row holds a quest's text, and small pages would stay half empty.
_SETTINGS = "PRAGMA page_size = 16384; PRAGMA synchronous = OFF;"


def as_list(names: Iterable[str]) -> str:
    """The value to bind for ``IN_LIST``."""
    return json.dumps([*names], ensure_ascii=False)


class Database:
    def __init__(self, path: Path | None, schema: str) -> None:
        self.lock = RLock()
        self.starts = 0
        self._path, self._schema = path, schema
        self._close: Callable[[], object] = lambda: None
        self._connect()

    def fetch(self, sql: str, *values: object) -> Any:
        """``sql`` selects a single value of JSON.

        Fetching row by row would wait for the interpreter's lock at each one, which is slow while
        another thread is busy.
        """
        with self.lock:
            [(answer,)] = self._connection.execute(f"SELECT CAST(({sql}) AS BLOB)", _bound(values))
        return json.loads(answer and answer.decode(errors="surrogatepass"))

    def write(self, statements: Mapping[str, Iterable[Sequence[object]]]) -> None:
        """Run each statement for each of its rows, as one transaction that no other overlaps."""
        with self.lock, self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            for sql, rows in statements.items():
                self._connection.executemany(sql, map(_bound, rows))

    def start_over(self, error: Exception) -> None:
        """A file that was deleted is made anew. One that fails is left to the next process."""
        with self.lock:
            if self._path is None:
                raise error
            if getattr(error, "sqlite_errorname", "") != "SQLITE_READONLY_DBMOVED":
                with suppress(OSError):
                    self._path.unlink()
                self._path = None
            self._connect()

    def _connect(self) -> None:
        self._close()
        self.starts += 1
        try:
            if self._path:
                make_private(self._path.parent)
            target = self._path or ":memory:"
            self._connection = sqlite3.connect(target, timeout=2, check_same_thread=False)
            # It stays open for as long as anyone holds an overview that reads from it.
            self._close = finalizer = weakref.finalize(self, self._connection.close)
            finalizer.atexit = False  # A thread that is still at work would take it for damage.
            self._connection.executescript(_SETTINGS + self._schema)
        except (sqlite3.Error, OSError) as error:
            self.start_over(error)


def _bound(values: Sequence[object]) -> list[object]:
    return [v.encode(errors="surrogatepass") if isinstance(v, str) else v for v in values]
