"""The record of an agent session: what it is doing, and on which quest.

A session holds only its latest loop, and is forgotten in time. So each loop is copied to its quest.
"""

import fcntl
import json
import os
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from garnish_tui.base import paths
from garnish_tui.base.errors import Refusal
from garnish_tui.base.records import decode, edit, encode, field, load, updating

State = Literal["working", "blocked", "waiting", "stopped"]
Presence = State | Literal["silent", "dead"]
KILLED = "killed"  # The stop in the history of a loop whose process went without a word.

# After this long without an event, a session counts as silent.
_SILENT_AFTER_SECONDS = {"working": 30 * 60, "blocked": 12 * 3600, "waiting": 12 * 3600}
_FORGOTTEN_SECONDS = 7 * 86400
_ABSURD_COST = 1e9
_SUFFIXES = ".json .json.lock .log .feedback.md .transcript .mailbox .mailbox.lock .alive"


class Wait(NamedTuple):
    """A pause at a rate limit, a quota or an overload. Times are in seconds since the epoch."""

    since: float = 0.0
    until: float = 0.0  # When it ended, or is to end.
    reason: str = ""  # The agent's own words.

    @property
    def seconds(self) -> float:
        return self.until - self.since

    @property
    def is_long(self) -> bool:
        """Whether a time of day is not enough to say when it ends."""
        return self.seconds > 20 * 3600

    def describe(self) -> str:
        form = "%b %d %H:%M" if self.is_long else "%H:%M:%S"
        until = time.strftime(form, time.localtime(self.until))
        return f"waits until {until}: {self.reason}"


class Loop(NamedTuple):
    """Where a session stands in the gate loop. Times are in seconds since the epoch."""

    since: float = 0.0
    iterations: int = 0
    last_verdict: str = ""  # green, findings, fail, pending or misconfigured.
    phase: str = ""  # waiting, checking, paused or limited.
    stop: str = ""  # Why it ended, once it has.
    summary: str = ""  # The same in a line, for the person.
    failure: str = ""  # A digest of the last failure.
    repeats: int = 0  # How many times in a row that failure was seen.
    told_findings: str = ""  # The kinds that the agent has heard of, with spaces between.
    cost: float | None = None  # What the agent has reported for this loop, if it reports any.
    currency: str = ""
    waits: tuple[Wait, ...] = ()
    trouble: str = ""  # The agent's own words, if it failed for a cause that is not the quest's.
    is_cut_short: bool = False  # It ended only because its queue did.

    def waiting(self, now: float) -> Wait | None:
        """The wait that it is in."""
        is_waiting = self.waits and not self.stop and now < self.waits[-1].until
        return self.waits[-1] if is_waiting else None

    def seconds_at_work(self, now: float) -> float:
        waits = (wait for wait in self.waits if wait.since >= self.since)
        return now - self.since - sum(min(wait.until, now) - wait.since for wait in waits)

    def with_spending_of(self, other: "Loop | None") -> "Loop":
        """Cost and waits only ever grow, whatever happens to the counters."""
        other = other or self
        return self._replace(cost=other.cost, currency=other.currency, waits=other.waits)

    def charged(self, amount: float, currency: str) -> "Loop":
        """An amount in a second currency cannot be added."""
        if not is_cost(amount) or self.currency not in ("", currency):
            return self
        return self._replace(cost=round((self.cost or 0.0) + amount, 9), currency=currency)


class KeptLoop(NamedTuple):
    """A loop as its quest's history has it."""

    session: str = ""
    agent: str = ""
    ended: float = 0.0  # Its last sign of life, if it has no stop.
    loop: Loop = Loop()
    began: float = 0.0  # Only if the work began before the loop did.

    @property
    def name(self) -> str:
        return f"{self.session} {self.loop.since}"


class Session(NamedTuple):
    id: str = ""  # Empty only in a record that is missing or damaged.
    agent: str = ""
    state: State = "waiting"
    activity: str = ""
    since: float = 0.0  # When the state began.
    seen: float = 0.0  # The time of its last event.
    cwd: str = ""
    quest: str = ""  # The key of the quest that it is attached to.
    pid: int = 0  # The agent's process, where that is known.
    lock: str = ""  # A file that is locked while any of it runs. Unlike a pid, it is never reused.
    night: float = 0.0  # When the queue that started it began.
    loop: Loop | None = None
    briefed: bool = False
    told: tuple[str, ...] = ()  # Digests of the comments that it has been given.
    # The quest file's stamp when they were given, so that a hook can skip an unchanged file.
    quest_stamp: int = 0
    conversation: str = ""  # An ACP agent's own id for it, with which a later loop resumes.
    conversation_cost: float = 0.0  # The last total that the agent gave for it.
    blocked_subagent: str = ""  # While it is blocked: the subagent that asked, if one did.
    foreign: bool = False  # Questmaster's, and not ours to change.

    def presence(self, now: float) -> Presence:
        if self.state == "stopped":
            return "stopped"
        if self.pid:
            is_running = _is_locked(self.lock) if self.lock else _is_running(self.pid)
            return self.state if is_running else "dead"
        return self.state if now - self.seen < _SILENT_AFTER_SECONDS[self.state] else "silent"

    def is_live(self, now: float) -> bool:
        return self.presence(now) in _SILENT_AFTER_SECONDS

    def is_dying(self) -> bool:
        """Whether its loop was killed. It stays live for the moment until its agent is gone too."""
        return bool(self.lock and self.pid) and not _is_running(self.pid)

    def doing(self, state: State, activity: str | None = None) -> "Session":
        """A copy of the session, updated for an event that has just happened."""
        now = time.time()
        return self._replace(
            state=state,
            activity=self.activity if activity is None else activity,
            since=self.since if state == self.state and self.since else now,
            seen=now,
        )

    @property
    def kept_loop(self) -> KeptLoop | None:
        if not (self.quest and self.loop):
            return None
        return KeptLoop(self.id, self.agent, max(self.seen, self.loop.since), self.loop)

    def attached_to(self, key: str) -> "Session":
        if key == self.quest:
            return self
        return self._replace(quest=key, loop=None, briefed=False, told=(), quest_stamp=0)


def is_cost(amount: float) -> bool:
    """Whether an agent's figure can be believed, which NaN cannot."""
    return 0 <= amount < _ABSURD_COST


def read_session(home: Path, session_id: str) -> Session | None:
    session = load(session_file(home, session_id), Session)
    return session if session.id else None


def change_session(home: Path, session_id: str, change: Callable[[Session], Session]) -> Session:
    """Apply ``change`` under the session's lock. An unknown session is created first."""

    def changed(stored: Session) -> Session:
        session = change(stored if stored.id else Session(session_id).doing("waiting"))
        _keep_loops(home, stored, session)
        return session

    return edit(session_file(home, session_id), Session, changed, durable=False)


def change_loop(home: Path, session_id: str, change: Callable[[Loop], Loop]) -> None:
    """Nothing changes if the session was detached meanwhile."""
    change_session(home, session_id, lambda s: s._replace(loop=s.loop and change(s.loop)))


def own_sessions(home: Path) -> list[Session]:
    sessions = []
    for path in sorted(paths.sessions(home).glob("*.json")):
        try:
            sessions.append(load(path, Session))
        except (Refusal, OSError):
            continue
    return [session for session in sessions if session.id]


def forget_old_sessions(home: Path) -> None:
    now = time.time()
    for session in own_sessions(home):
        if now - session.seen > _FORGOTTEN_SECONDS and not session.is_live(now):
            _keep_loops(home, session, Session())
            for suffix in _SUFFIXES.split():
                session_file(home, session.id, suffix).unlink(missing_ok=True)


def session_file(home: Path, session_id: str, suffix: str = ".json") -> Path:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}", session_id):
        from hashlib import sha256

        session_id = f"_{sha256(json.dumps(session_id).encode()).hexdigest()[:32]}"
    return paths.sessions(home) / f"{session_id}{suffix}"


def _keep_loops(home: Path, before: Session, after: Session) -> None:
    """Write a loop down as it begins, ends and leaves its session. Most events do none of these."""
    old, new = before.kept_loop, after.kept_loop
    now = time.time()
    is_same = bool(old and new and old.name == new.name)
    is_resumed = after.pid != before.pid and not before.is_live(now)  # Its process was killed.
    if old and (is_resumed or not is_same):
        if_live = "stopped" if after.quest == before.quest else "idle"
        stop = old.loop.stop or (if_live if before.is_live(now) else KILLED)
        _keep(home, before.quest, old._replace(loop=old.loop._replace(stop=stop)), is_guess=True)
    if new and not is_same:
        # Hooks begin a loop only when the agent's first turn is over.
        began = before.since if before.state == "working" and not before.loop else 0.0
        _keep(home, after.quest, new._replace(began=began))
    elif new and new.loop.stop and after.loop != before.loop:
        _keep(home, after.quest, new._replace(ended=now))


def _keep(home: Path, key: str, kept: KeptLoop, *, is_guess: bool = False) -> None:
    """A guess at how the loop ended never replaces what is known."""
    with updating(paths.loops(home, key)) as record:
        loops = record["loops"] = field(record, "loops", {})
        stored = decode(KeptLoop, field(loops, kept.name, {}))
        if not (is_guess and stored.loop.stop):
            loops[kept.name] = encode(kept._replace(began=kept.began or stored.began))


def _is_locked(path: str) -> bool:
    try:
        with Path(path).open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except (OSError, ValueError) as error:
        return isinstance(error, BlockingIOError)
    return False


def _is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except PermissionError:
        return True
    except (OSError, OverflowError):
        return False
    return True
