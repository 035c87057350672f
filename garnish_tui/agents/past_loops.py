"""Every loop that a quest has had, whichever driver ran it and however it ended."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from garnish_tui.agents.sessions import KILLED, KeptLoop, Session, Wait, own_sessions
from garnish_tui.agents.transcript import transcript_file
from garnish_tui.base import paths
from garnish_tui.base.records import load


class PastLoop(NamedTuple):
    """Times are in seconds since the epoch. One that still runs is told up to now."""

    key: str
    session: str
    agent: str
    began: float
    ended: float
    stop: str  # Empty while it runs.
    summary: str
    turns: int
    cost: float | None
    currency: str
    waits: tuple[Wait, ...]
    has_transcript: bool = False  # Only ``loops_of`` looks for it.

    @property
    def seconds(self) -> float:
        return self.ended - self.began


class _Record(NamedTuple):
    loops: Mapping[str, KeptLoop] = {}


def loops_of(home: Path, key: str, now: float) -> list[PastLoop]:
    """The oldest first."""
    sessions = [each for each in own_sessions(home) if each.quest == key]
    return [
        loop._replace(has_transcript=transcript_file(home, loop.session).exists())
        for loop in _read(home, key, sessions, now)
    ]


def all_loops(home: Path, now: float) -> list[PastLoop]:
    """Of every quest, the oldest first."""
    sessions: dict[str, list[Session]] = {
        path.stem: [] for path in paths.loop_records(home).glob("*.json")
    }
    for session in own_sessions(home):
        if session.kept_loop:
            sessions.setdefault(session.quest, []).append(session)
    loops = (loop for key, some in sessions.items() for loop in _read(home, key, some, now))
    return sorted(loops, key=lambda loop: loop.began)


def _read(home: Path, key: str, sessions: Iterable[Session], now: float) -> list[PastLoop]:
    """Until a loop has ended, its session knows more than its record."""
    loops = dict(load(paths.loops(home, key), _Record).loops)
    running = set()
    for session in sessions:
        if (kept := session.kept_loop) is None:
            continue
        stored = loops.get(kept.name, KeptLoop())
        if not stored.loop.stop:
            loops[kept.name] = kept._replace(began=stored.began)
            if not kept.loop.stop and session.is_live(now) and not session.is_dying():
                running.add(kept.name)
    past = []
    spent: dict[str, float] = {}  # A loop that begins again in a session carries its cost along.
    for name, kept in sorted(loops.items(), key=lambda item: item[1].loop.since):
        if kept.loop.since:
            told = _told(key, kept, now if name in running else None)
            past.append(told._replace(cost=told.cost and told.cost - spent.get(told.session, 0)))
            spent[told.session] = told.cost or 0
    return past


def _told(key: str, kept: KeptLoop, running_at: float | None) -> PastLoop:
    loop = kept.loop
    ended = max(running_at or kept.ended, loop.since)
    stop = loop.stop or ("" if running_at else KILLED)
    summary = loop.summary or loop.trouble
    if stop == KILLED:
        summary = "its process ended before the loop did"
    # A wait may have been cut short.
    waits = (wait._replace(until=max(min(wait.until, ended), wait.since)) for wait in loop.waits)
    # The loop counts verdicts. A turn has none if it asks, is cut off, or waits for others.
    is_unjudged = stop in ("asked", "stopped", KILLED, "pending") or loop.last_verdict == "pending"
    turns = loop.iterations + is_unjudged
    return PastLoop(
        key=key,
        session=kept.session,
        agent=kept.agent,
        began=min(kept.began or loop.since, loop.since),
        ended=ended,
        stop=stop,
        summary=summary,
        turns=turns,
        cost=loop.cost,
        currency=loop.currency,
        waits=tuple(wait for wait in waits if wait.since >= loop.since),
    )
