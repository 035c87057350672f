"""Starting loops for an open board: when told to, after a reply, and as quests become ready."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from garnish_tui.agents import running_loops as loops
from garnish_tui.base.background import Worker, failures
from garnish_tui.base.errors import EXPECTED, Refusal, explain
from garnish_tui.base.text import one_line
from garnish_tui.board.board import Board
from garnish_tui.board.catalog.live import LiveCatalog
from garnish_tui.board.catalog.rows import Row
from garnish_tui.board.verdicts.pool import Busy, Pool
from garnish_tui.process.job import Job
from quests_store.questions import open_questions

if TYPE_CHECKING:
    from garnish_tui.loop.detached import Ending

# Changes to quests and sessions wake it sooner. Trust and the settings do not.
_ROUND_SECONDS = 5.0
_SETTLE_SECONDS = 0.5  # A working agent changes its session many times a second.


class News(NamedTuple):
    text: str
    role: str  # good, warn or bad.


class Dispatcher:
    """Loops run detached, so it counts them by their sessions, and closing it leaves them be."""

    def __init__(
        self, board: Board, pool: Pool, catalog: LiveCatalog, on_change: Callable[[], None]
    ) -> None:
        self.takes_ready = False
        self.skipped: dict[str, str] = {}  # Why each ready quest was passed over, by key.
        self._board, self._pool, self._catalog, self._on_change = board, pool, catalog, on_change
        self._worker = Worker("starting agents", self._round)
        self._news: deque[News] = deque()
        self._starting: dict[str, Future[None]] = {}
        self._failed: dict[str, Row | None] = {}  # Not tried again while the row is the same.

    @property
    def failures(self) -> list[str]:
        return failures(self._worker)

    def start(self) -> None:
        self._worker.start(self._board.home, self._on_change)

    def wake(self) -> None:
        self._worker.wake()

    def close(self) -> None:
        """Start nothing more. A loop that has no session yet is cancelled."""
        self._worker.stop()
        self._worker.join()
        for key in self._starting:
            self._pool.cancel(key)

    def stop_all(self) -> None:
        self.close()
        for starting in self._starting.values():
            starting.exception()
        loops.stop_all(self._board.home)

    def take_ready(self, is_on: bool) -> None:
        self.takes_ready, self.skipped, self._failed = is_on, {}, {}
        self.wake()

    def take_news(self) -> list[News]:
        return [self._news.popleft() for _ in range(len(self._news))]

    def start_loop(self, key: str, folder: Path) -> Future[None]:
        """The future ends once the loop runs, or with the reason why it was refused."""
        return self._pool.start(key, partial(self._detach, key, folder))

    def _detach(self, key: str, folder: Path, job: Job) -> None:
        from garnish_tui.loop.detached import start_detached

        job.begin("starting", self._board.clock())
        start_detached(self._board, key, folder, job.cancel, partial(self._ended, key))

    def _ended(self, key: str, end: "Ending") -> None:
        if not end.stop:
            self._failed[key] = self._catalog.overview.rows.get(key)
        role = {"green": "good", "": "bad"}.get(end.stop, "warn")
        self._tell(f"{self._title(key)}: {end.summary}", role)
        self.wake()

    def _round(self) -> float:
        if self._worker.stopping.wait(_SETTLE_SECONDS):
            return 0
        self._starting = {key: task for key, task in self._starting.items() if not task.done()}
        wanted, rows = self._wanted(), self._catalog.overview.rows
        if gone := self.skipped.keys() - wanted:
            for key in gone:
                self.skipped.pop(key, None)
            self._on_change()
        if not wanted:
            return _ROUND_SECONDS
        busy = {each.quest for each in loops.running_loops(self._board.home)} | {*self._starting}
        for key in wanted:
            is_full = self.takes_ready and len(busy) >= self._board.config.jobs
            if is_full or self._worker.stopping.is_set():
                break
            has_failed = key in self._failed and self._failed[key] == rows.get(key)
            if key not in busy and not has_failed and self._take(key):
                busy.add(key)
        return _ROUND_SECONDS

    def _wanted(self) -> list[str]:
        """The keys of the quests to start, most urgent first."""
        answered = self._answered()
        if self._board.caller or not (self.takes_ready or answered):
            return []
        from garnish_tui.loop.queue import ready_quests

        return [key for key in ready_quests(self._board) if self.takes_ready or key in answered]

    def _answered(self) -> set[str]:
        """The quests whose last loop stopped to ask, and that have no open question now."""
        overview, answered = self._catalog.overview, set()
        ended = sorted(filter(loops.is_driven, overview.roster.sessions), key=lambda s: s.seen)
        for key, loop in {session.quest: session.loop for session in ended}.items():
            row = overview.rows.get(key)
            if loop and loop.stop == "asked" and row and row.status == "active":
                with suppress(*EXPECTED):  # The list shows that it cannot be read.
                    if not open_questions(self._board.load(key)):
                        answered.add(key)
        return answered

    def _take(self, key: str) -> bool:
        from garnish_tui.agents.commands import configured_agent
        from garnish_tui.board.verdicts.run_gates import untrusted

        try:
            if not configured_agent(self._board.config):
                raise Refusal("no agent is set")
            if untrusted(self._board, key):
                raise Refusal("its commands are not trusted")
            task = self._starting[key] = self._pool.start(key, partial(self._start_and_loop, key))
        except Busy:
            return False
        except EXPECTED as error:
            self._skip(key, explain(error))
            return False
        task.add_done_callback(lambda _: self.wake())
        return True

    def _start_and_loop(self, key: str, job: Job) -> None:
        from garnish_tui.attempts.setup import UntrustedSetup
        from garnish_tui.attempts.start import start

        try:
            started = start(self._board, key, job=job)
            for warning in started.warnings:
                self._tell(f"{self._title(key)}: {warning}", "warn")
            self._detach(key, Path(started.workspace.folder), job)
        except Exception as error:
            self._failed[key] = self._catalog.overview.rows.get(key)
            if isinstance(error, UntrustedSetup):
                self._skip(key, "its project's set-up commands are not trusted")
            else:
                self._skip(key, explain(error) if isinstance(error, EXPECTED) else repr(error))
        else:
            self.skipped.pop(key, None)
            self._tell(f"Started an agent on {self._title(key)}.", "good")
        self._catalog.nudge()

    def _skip(self, key: str, reason: str) -> None:
        if self.skipped.get(key) != reason:
            self.skipped[key] = reason
            self._tell(f"Skipped {self._title(key)}: {reason}.", "bad")

    def _title(self, key: str) -> str:
        row = self._catalog.overview.rows.get(key)
        return row.title if row else key

    def _tell(self, text: str, role: str) -> None:
        self._news.append(News(one_line(text), role))
        self._on_change()
