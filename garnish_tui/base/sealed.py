"""Results kept on disk, so that a start need not import what computed them."""

import json
import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from quests_store.files import write_atomically


def recall(path: Path, stamp: str) -> Any:
    """None unless it was kept under this stamp and is undamaged."""
    with suppress(OSError, ValueError):
        seal, _, content = path.read_bytes().partition(b"\n")
        if seal == _seal(stamp, content):
            return json.loads(content)
    return None


def keep(path: Path, stamp: str, result: Any) -> None:
    """Where that fails, as in a read-only home, the next start only takes longer."""
    content = json.dumps(result, separators=(",", ":")).encode()
    with suppress(OSError):
        write_atomically(path, _seal(stamp, content) + b"\n" + content, durable=False)


def file_stamp(file: Path | os.DirEntry[str]) -> str:
    status = file.stat()
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _seal(stamp: str, content: bytes) -> bytes:
    return sha256(stamp.encode() + content).hexdigest().encode()
