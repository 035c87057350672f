"""Small versioned JSON files of local state, read into named tuples.

Anyone can edit one, so a value of the wrong type counts as left out. Unknown keys survive.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin

from garnish_tui.base.errors import Refusal
from quests_store.files import locked, write_atomically

VERSION = 1
# By folder. Version 1 of a workspace's record is read as it is. In version 2 the workspace is a
# repository of its own, and a program that took it for a linked worktree would land in there.
_RAISED = {"workspaces": 2}
_YEAR_9000 = 2.2e11

Record = dict[str, Any]
# A named tuple whose fields all have defaults. ``Annotated[TYPE, "key"]`` gives one another key.
# A dataclass can be loaded too.
Shape = TypeVar("Shape")
_WRONG = object()


def load(path: Path, shape: type[Shape]) -> Shape:
    return decode(shape, read_record(path))


def edit(
    path: Path, shape: type[Shape], change: Callable[[Shape], Shape], *, durable: bool = True
) -> Shape:
    """Store ``change`` of what the file holds once its lock is taken."""
    with updating(path, durable=durable) as record:
        changed = change(decode(shape, record))
        record |= encode(changed)
    return changed


def decode(shape: type[Shape], record: Mapping[str, Any]) -> Shape:
    fields = _fields(cast(type, shape))
    given = {name: _read(kind, record[key]) for name, key, kind in fields if key in record}
    return shape(**{name: value for name, value in given.items() if value is not _WRONG})


def encode(value: Any) -> Any:
    if hasattr(value, "_fields"):
        shape: type = type(value)
        return {key: encode(getattr(value, name)) for name, key, _ in _fields(shape)}
    if isinstance(value, Mapping):
        return {key: encode(each) for key, each in value.items()}
    return [*map(encode, value)] if isinstance(value, list | tuple) else value


def parse_record(content: bytes | str) -> Record | None:
    """None for anything but a JSON object."""
    try:
        record = json.loads(content)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def version_of(path: Path) -> int:
    """The version that this record is written in, which is the newest that can be read."""
    return _RAISED.get(path.parent.name, VERSION)


def read_record(path: Path) -> Record:
    """A missing or damaged record is empty: nothing in one is a user's own writing."""
    try:
        record = parse_record(path.read_bytes()) or {}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    if isinstance(version := record.get("version"), int) and version > version_of(path):
        raise Refusal(f"{path} was written by a newer Garnish: upgrade to use it")
    return record


@contextmanager
def updating(path: Path, *, durable: bool = True) -> Iterator[Record]:
    """Change a record under its lock."""
    with locked(path):
        record = read_record(path)
        yield record
        content = json.dumps(record | {"version": version_of(path)}, indent=2).encode()
        write_atomically(path, content, durable=durable)


def field(record: Record, key: str, default: Any) -> Any:
    """The value if it has the type of the default; records can be edited by anyone."""
    value = record.get(key)
    return value if isinstance(value, type(default)) else default


@cache
def _fields(shape: type) -> list[tuple[str, str, Any]]:
    """Each field's name, its key in the file, and its type."""
    fields = []
    for name, annotation in shape.__annotations__.items():
        is_renamed = hasattr(annotation, "__metadata__")
        kind, key = get_args(annotation) if is_renamed else (annotation, name)
        fields.append((name, key, kind))
    return fields


def _read(kind: Any, value: Any) -> Any:
    if kind is float:  # Each is a time in seconds, which must be fit to show as a date.
        return float(value) if type(value) in (int, float) and 0 <= value < _YEAR_9000 else _WRONG
    if kind is Any or type(value) is kind:
        return value
    origin, inner = get_origin(kind), get_args(kind)
    if hasattr(kind, "_fields"):
        return decode(kind, value) if isinstance(value, dict) else _WRONG
    if origin is Literal:
        return value if value in inner else _WRONG
    if origin in (Union, UnionType):
        readings = (_read(each, value) for each in inner)
        return next((each for each in readings if each is not _WRONG), _WRONG)
    if origin and issubclass(origin, Mapping):
        if not isinstance(value, dict):
            return _WRONG
        items = ((key, _read(inner[1], each)) for key, each in value.items())
        return {key: each for key, each in items if each is not _WRONG}
    if origin and isinstance(value, list):
        members = (_read(inner[0], each) for each in value)
        return tuple(each for each in members if each is not _WRONG)
    return _WRONG
