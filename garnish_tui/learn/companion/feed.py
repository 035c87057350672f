"""The latest event of a mission, and the server-sent streams that follow it."""

import asyncio
import json
import threading
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

KEEP_ALIVE_SECONDS = 15.0

KINDS = (
    "attempt_started",
    "attempt_progress",
    "attempt_restarted",
    "attempt_paused",
    "attempt_completed",
    "hint_revealed",
)
# Only these keys leave the process, whatever else a snapshot holds.
_ALWAYS = (
    *("mission_id", "number", "title", "track", "difficulty", "story", "objective"),
    *("world_number", "world_total", "world_name", "stage_number", "stage_total"),
    *("suggested_commands", "revealed_hints", "hint_count", "hints_used"),
    *("outcomes", "satisfied_outcomes", "reward_available", "base_reward", "replaying", "state"),
)
_UNLESS_EMPTY = (
    *("explanation", "xp_awarded", "first_completion", "lab_failed"),
    *("practiced_commands", "discovered_commands", "unlocked_achievements"),
)


class Event(NamedTuple):
    id: int
    json: str


class Feed:
    """Keeps only the latest event. Each is a full snapshot, so a slow reader can skip some."""

    def __init__(self) -> None:
        self.latest: Event | None = None
        self._closed = False
        self._lock = threading.Lock()
        self._readers: set[Callable[[], object]] = set()

    def publish(self, kind: str, snapshot: Mapping[str, object]) -> None:
        if kind not in KINDS:
            raise ValueError(f"{kind!r} is not a companion event")
        shown = {key: snapshot[key] for key in _ALWAYS if key in snapshot}
        shown |= {key: snapshot[key] for key in _UNLESS_EMPTY if snapshot.get(key)}
        text = json.dumps({"type": kind, "snapshot": shown})
        with self._lock:
            self.latest = Event(self.latest.id + 1 if self.latest else 1, text)
            self._wake_readers()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._wake_readers()

    def _wake_readers(self) -> None:
        for wake in self._readers:
            with suppress(RuntimeError):  # The reader's loop has already ended.
                wake()

    async def stream(self) -> AsyncIterator[str]:
        loop, news = asyncio.get_running_loop(), asyncio.Event()

        def wake() -> None:
            loop.call_soon_threadsafe(news.set)

        with self._lock:
            self._readers.add(wake)
        try:
            sent = self.latest
            yield "retry: 1000\n" + (_frame(sent) if sent else "event: waiting\ndata: {}\n\n")
            while True:
                news.clear()
                with self._lock:
                    latest, closed = self.latest, self._closed
                if latest and latest is not sent:
                    sent = latest
                    yield _frame(latest)
                elif closed:
                    # This stops the page from reconnecting to a port that we have released.
                    yield "event: closed\ndata: {}\n\n"
                    return
                elif not await _arrives(news):
                    yield ": keep-alive\n\n"
        finally:
            with self._lock:
                self._readers.discard(wake)


def _frame(event: Event) -> str:
    return f"id: {event.id}\nevent: snapshot\ndata: {event.json}\n\n"


async def _arrives(news: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(KEEP_ALIVE_SECONDS):
            await news.wait()
    return news.is_set()
