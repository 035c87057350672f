"""Small versioned JSON files of local state."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from garnish_tui.base.errors import Refusal
from quests_store.files import locked, write_atomically

VERSION = 1
_YEAR_9000 = 2.2e11

Record = dict[str, Any]


def read_record(path: Path) -> Record:
    """A missing or damaged record is empty: nothing in one is a user's own writing."""
    try:
        record = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError, RecursionError):
        return {}
    if not isinstance(record, dict):
        return {}
    if isinstance(version := record.get("version"), int) and version > VERSION:
        raise Refusal(f"{path} was written by a newer Garnish: upgrade to use it")
    return record


@contextmanager
def updating(path: Path, *, durable: bool = True) -> Iterator[Record]:
    """Change a record under its lock."""
    with locked(path):
        record = read_record(path)
        yield record
        content = json.dumps(record | {"version": VERSION}, indent=2).encode()
        write_atomically(path, content, durable=durable)


def field(record: Record, key: str, default: Any) -> Any:
    """The value if it has the type of the default; records can be edited by anyone."""
    value = record.get(key)
    return value if isinstance(value, type(default)) else default


def moment(record: Record, key: str) -> float:
    """Seconds since the epoch, or 0 for a value that is no date."""
    value: float = field(record, key, 0.0)
    return value if 0 < value < _YEAR_9000 else 0.0
