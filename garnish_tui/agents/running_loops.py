"""Finding and stopping the loops that run in a home, whichever process started them."""

import time
from collections.abc import Iterable
from pathlib import Path

from garnish_tui.agents.mailbox import Mailbox
from garnish_tui.agents.sessions import Session, own_sessions

_LONGEST_STOP_SECONDS = 15


def is_driven(session: Session) -> bool:
    """Whether Garnish started its agent. A loop that hooks run has no mailbox to stop it by."""
    return session.id.startswith("loop-")


def running_loops(home: Path, key: str | None = None) -> list[Session]:
    """On one quest, or on all."""
    now = time.time()
    return [
        session
        for session in own_sessions(home)
        if is_driven(session) and session.is_live(now) and key in (None, session.quest)
    ]


def ask_to_stop(home: Path, loops: Iterable[Session]) -> None:
    for session in loops:
        Mailbox(home, session.id).ask_to_stop()


def stop_all(home: Path) -> None:
    """Also wait for their processes to end, so that the home can be removed."""
    ask_to_stop(home, loops := running_loops(home))
    deadline = time.time() + _LONGEST_STOP_SECONDS
    while (now := time.time()) < deadline and any(each.pid and each.is_live(now) for each in loops):
        time.sleep(0.05)
