"""Taking turns in a repository, across processes."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from threading import Event

from garnish_tui.base import paths
from garnish_tui.base.errors import Refusal
from quests_store.files import make_private

_POLL_SECONDS = 0.02


@contextmanager
def turn(home: Path, activity: str, subject: object, cancel: Event) -> Iterator[None]:
    """Wait until no one else does this to the subject. A process that dies gives up its turn."""
    while True:
        with try_turn(home, activity, subject) as is_ours:
            if is_ours:
                yield
                return
        if cancel.wait(_POLL_SECONDS):
            raise Refusal("cancelled")


@contextmanager
def try_turn(home: Path, activity: str, subject: object) -> Iterator[bool]:
    make_private(folder := paths.workspaces(home) / "locks")
    with (folder / f"{activity}-{short_hash(subject)}.lock").open("ab") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            is_ours = False
        else:
            is_ours = True
        yield is_ours


def is_taken(home: Path, activity: str, subject: object) -> bool:
    with try_turn(home, activity, subject) as is_ours:
        return not is_ours


def short_hash(subject: object) -> str:
    return sha256(str(subject).encode(errors="replace")).hexdigest()[:12]
