"""A loop as a person follows it: what was said, what waits, and whether it still runs."""

import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from garnish_tui.agents.mailbox import Mail, Mailbox, Request
from garnish_tui.agents.sessions import Session, read_session
from garnish_tui.agents.transcript import Entry, TranscriptReader, transcript_file


class Conversation(NamedTuple):
    session: Session | None = None
    is_running: bool = False
    entries: Sequence[Entry] = ()
    mail: Mail = Mail()

    @property
    def request(self) -> Request | None:
        """The one to answer next. A loop that was killed leaves its requests behind."""
        return next(iter(self.mail.open_requests), None) if self.is_running else None


class Follower:
    def __init__(self, home: Path, session_id: str) -> None:
        self._home, self.session_id = home, session_id
        self._reader, self.mailbox = TranscriptReader(home, session_id), Mailbox(home, session_id)

    def is_running(self) -> bool:
        return _is_running(read_session(self._home, self.session_id))

    def read(self) -> Conversation:
        session = read_session(self._home, self.session_id)
        return Conversation(session, _is_running(session), self._reader.read(), self.mailbox.read())


def latest_loop(home: Path, sessions: Iterable[Session]) -> str:
    """The id of the latest session that has a transcript, or "". One that runs comes first."""
    loops = (each for each in sessions if transcript_file(home, each.id).exists())
    latest = max(loops, key=lambda s: (_is_running(s), s.loop.since if s.loop else 0), default=None)
    return latest.id if latest else ""


def _is_running(session: Session | None) -> bool:
    return session is not None and session.is_live(time.time())
