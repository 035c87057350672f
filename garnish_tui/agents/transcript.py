"""What was said in a session, as a file of JSON lines that another process can follow."""

import json
import time
from collections.abc import Iterator
from pathlib import Path
from threading import Lock
from typing import Literal, NamedTuple, get_args

from garnish_tui.agents.sessions import session_file
from garnish_tui.base.records import field, moment
from quests_store.files import write_atomically

Kind = Literal[
    "prompt",  # Garnish's brief or feedback.
    "person",
    "message",
    "thought",
    "output",  # What a headless agent printed.
    "tool",
    "plan",
    "permission",
    "usage",
    "end",
]
MOST_BYTES = 1024 * 1024
_MOST_CHARACTERS = 32 * 1024
_STREAMED = ("message", "thought", "output")


class Entry(NamedTuple):
    kind: Kind
    text: str
    at: float = 0.0
    id: str = ""  # A later entry with the same id updates this one.
    status: str = ""


def transcript_file(home: Path, session_id: str) -> Path:
    return session_file(home, session_id, ".transcript")


class Transcript:
    """The one writer of a session's transcript. A full file loses its older half."""

    def __init__(self, home: Path, session_id: str) -> None:
        self._path, self._lock = transcript_file(home, session_id), Lock()

    def add(self, kind: Kind, text: str, id: str = "", status: str = "") -> None:
        entry = Entry(kind, text[-_MOST_CHARACTERS:], time.time(), id, status)
        with self._lock:
            with self._path.open("a") as file:
                file.write(json.dumps(entry._asdict()) + "\n")
                is_full = file.tell() > MOST_BYTES
            if is_full:
                newer = self._path.read_bytes()[-MOST_BYTES // 2 :].partition(b"\n")[2]
                write_atomically(self._path, newer, durable=False)


def read_transcript(home: Path, session_id: str) -> list[Entry]:
    """With streamed pieces joined, and each update applied to the entry that it concerns."""
    entries: list[Entry] = []
    positions: dict[tuple[str, str], int] = {}
    for entry in _stored(transcript_file(home, session_id)):
        if (position := positions.get((entry.kind, entry.id))) is not None:
            old = entries[position]
            entries[position] = old._replace(
                text=entry.text or old.text, status=entry.status or old.status
            )
        elif entries and entry.kind in _STREAMED and entries[-1].kind == entry.kind:
            entries[-1] = entries[-1]._replace(text=entries[-1].text + entry.text)
        else:
            if entry.kind == "prompt":
                positions.clear()  # Agents use their ids again in a later turn.
            if entry.id:
                positions[entry.kind, entry.id] = len(entries)
            entries.append(entry)
    return entries


def _stored(path: Path) -> Iterator[Entry]:
    try:
        lines = path.read_bytes().splitlines()
    except FileNotFoundError:
        return
    for line in lines:
        try:
            record = json.loads(line)
        except ValueError:
            continue  # The last line may be only half written.
        if isinstance(record, dict) and record.get("kind") in get_args(Kind):
            text, id, status = (field(record, key, "") for key in ("text", "id", "status"))
            yield Entry(record["kind"], text, moment(record, "at"), id, status)
