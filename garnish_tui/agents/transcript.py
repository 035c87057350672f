"""What was said in a session, as a file of JSON lines that another process can follow."""

import json
import os
import time
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from threading import Lock
from typing import Literal, NamedTuple, get_args

from garnish_tui.agents.sessions import session_file
from garnish_tui.base.records import decode, parse_record
from quests_store.files import write_atomically

Kind = Literal[
    "prompt",  # Garnish's brief or feedback.
    "person",
    "message",
    "thought",
    "output",  # What a headless agent printed.
    "stderr",  # What an ACP agent printed outside the protocol.
    "notice",  # What Garnish does about the agent's trouble.
    "tool",
    "plan",
    "permission",
    "usage",
    "end",
]
MOST_BYTES = 1024 * 1024
_MOST_CHARACTERS = 32 * 1024
_STREAMED = ("message", "thought", "output", "stderr")


class Entry(NamedTuple):
    kind: Kind = "message"
    text: str = ""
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


class TranscriptReader:
    """Follows a transcript. Each read parses only what was added since the last."""

    def __init__(self, home: Path, session_id: str) -> None:
        self._path = transcript_file(home, session_id)
        self._start_again(inode=0)

    def read(self) -> list[Entry]:
        """With streamed pieces joined, and each update applied to the entry that it concerns."""
        for kind, run in groupby(_parsed(self._new_lines()), attrgetter("kind")):
            if kind in _STREAMED:
                pieces = [self._entries.pop()] if self._ends_with(kind) else []
                pieces += run
                self._entries.append(pieces[0]._replace(text="".join(p.text for p in pieces)))
            else:
                for entry in run:
                    self._apply(entry)
        return [*self._entries]

    def _start_again(self, inode: int) -> None:
        self._inode, self._offset = inode, 0
        self._entries: list[Entry] = []
        self._positions: dict[tuple[str, str], int] = {}

    def _new_lines(self) -> list[bytes]:
        try:
            with self._path.open("rb") as file:
                status = os.fstat(file.fileno())
                if status.st_ino != self._inode or status.st_size < self._offset:
                    self._start_again(status.st_ino)  # It has lost its older half.
                file.seek(self._offset)
                added = file.read()
        except FileNotFoundError:
            return []
        whole = added.rfind(b"\n") + 1  # The last line may be only half written.
        self._offset += whole
        return added[:whole].splitlines()

    def _ends_with(self, kind: str) -> bool:
        return bool(self._entries) and self._entries[-1].kind == kind

    def _apply(self, entry: Entry) -> None:
        if (position := self._positions.get((entry.kind, entry.id))) is not None:
            old = self._entries[position]
            self._entries[position] = old._replace(
                text=entry.text or old.text, status=entry.status or old.status
            )
            return
        if entry.kind == "prompt":
            self._positions.clear()  # Agents use their ids again in a later turn.
        if entry.id:
            self._positions[entry.kind, entry.id] = len(self._entries)
        self._entries.append(entry)


def _parsed(lines: list[bytes]) -> Iterator[Entry]:
    for record in map(parse_record, lines):
        if record and record.get("kind") in get_args(Kind):
            yield decode(Entry, record)
