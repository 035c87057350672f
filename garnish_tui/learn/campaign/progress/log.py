"""Append-only JSON Lines files. A crash loses at most the line that was being written."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from garnish_tui.base.records import parse_record
from quests_store.files import flush_to_disk, locked
from quests_store.text_files import decode_text

Entry = dict[str, Any]

_REMEMBERED = 4
# For each file: the complete lines already read, and their entries.
_parsed: dict[Path, tuple[bytes, list[Entry]]] = {}


def read_log(path: Path) -> list[Entry]:
    """Lines that cannot be read are passed over. The entries are shared: do not change them."""
    try:
        content = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return []
    known, entries = _parsed.get(path, (b"", []))
    if not content.startswith(known):
        known, entries = b"", []
    end = content.rfind(b"\n") + 1
    entries = [*entries, *_entries(content[len(known) : end])]
    if path not in _parsed and len(_parsed) >= _REMEMBERED:
        _parsed.clear()
    _parsed[path] = content[:end], entries
    return [*entries, *_entries(content[end:])]


def append(path: Path, entries: Iterable[Entry], *, durable: bool = True) -> None:
    with locked(path):
        append_locked(path, entries, durable=durable)


def append_locked(path: Path, entries: Iterable[Entry], *, durable: bool = True) -> None:
    """For a caller that holds the lock, because what it writes depends on what it has read."""
    lines = "".join(f"{json.dumps(entry, separators=(',', ':'))}\n" for entry in entries).encode()
    if not lines:
        return
    with path.open("a+b") as file:
        torn = (size := file.tell()) and os.pread(file.fileno(), 1, size - 1) != b"\n"
        file.write(b"\n" + lines if torn else lines)
        file.flush()
        if durable:
            flush_to_disk(file.fileno())


def size_of(path: Path) -> int:
    """The log's size in bytes, which orders its versions. 0 if there is no log."""
    try:
        return path.stat().st_size
    except OSError:
        return 0


def _entries(content: bytes) -> Iterator[Entry]:
    lines = decode_text(content, "replace").split("\n")
    return (entry for entry in map(parse_record, lines) if entry is not None)
