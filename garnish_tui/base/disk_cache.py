"""Results kept on disk, so that a start need not import what computed them."""

import json
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from quests_store.files import write_atomically


def load(path: Path, stamp: str) -> Any:
    """None unless it was saved under this stamp and is undamaged."""
    with suppress(OSError, ValueError):
        checksum, _, content = path.read_bytes().partition(b"\n")
        if checksum == _checksum(stamp, content):
            return json.loads(content)
    return None


def save(path: Path, stamp: str, result: Any) -> None:
    """If saving fails, as in a read-only home, the next start only takes longer."""
    content = json.dumps(result, separators=(",", ":")).encode()
    with suppress(OSError):
        write_atomically(path, _checksum(stamp, content) + b"\n" + content, durable=False)


def _checksum(stamp: str, content: bytes) -> bytes:
    return sha256(stamp.encode() + content).hexdigest().encode()
