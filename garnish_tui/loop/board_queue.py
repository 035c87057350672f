"""The queue of an open board. Its loops run in processes of their own, and outlive it."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from garnish_tui.agents import running_loops as loops
from garnish_tui.base.background import Worker, failures
from garnish_tui.base.errors import EXPECTED, Refusal, explain
from garnish_tui.base.text import one_line
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import listing
from garnish_tui.board.catalog.live import LiveCatalog
from garnish_tui.board.catalog.rows import Row
from garnish_tui.board.verdicts.pool import Pool
from garnish_tui.loop.scheduler import Scheduler
from garnish_tui.process.job import Job
from quests_store.questions import open_questions

if TYPE_CHECKING:
    from garnish_tui.loop.decide import Decision

Role = Literal["good", "warn", "bad"]

# Changes to quests and sessions wake it sooner. Trust and the settings do not.
_ROUND_SECONDS = 5.0
_SETTLE_SECONDS = 0.5  # A working agent changes its session many times a second.


class News(NamedTuple):
    text: str
    role: Role


class BoardQueue:
    """It starts a loop when told to, after a reply, and, if it is on, as quests become ready."""

    def __init__(
        self, board: Board, pool: Pool, catalog: LiveCatalog, on_change: Callable[[], None]
    ) -> None:
        self.takes_ready = False
        self.skipped: dict[str, str] = {}  # Why each ready quest was passed over, by key.
        self._board = board
        self._pool = pool
        self._catalog = catalog
        self._on_change = on_change
        self._worker = Worker("starting agents", self._round)
        self._news: deque[News] = deque()
        self._scheduler = Scheduler(
            board,
            pool,
            self._loop,
            on_refusal=self._refused,
            on_warning=lambda row, warning: self._tell(f"{row.title}: {warning}", "warn"),
            on_room=self.wake,
        )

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
        self._scheduler.cancel()

    def stop_all(self) -> None:
        self.close()
        self._scheduler.join()
        loops.stop_all(self._board.home)

    def take_ready(self, is_on: bool) -> None:
        self.takes_ready = is_on
        self.skipped = {}
        self._scheduler.tried = {}
        self.wake()

    def take_news(self) -> list[News]:
        return [self._news.popleft() for _ in range(len(self._news))]

    def start_loop(self, key: str, folder: Path) -> Future[None]:
        """The future ends once the loop runs, or with the reason why it was refused."""
        return self._pool.start(key, partial(self._detach, key, folder))

    def _detach(self, key: str, folder: Path, job: Job) -> None:
        from garnish_tui.loop.detached import start_detached

        job.begin("starting", self._board.clock())
        start_detached(self._board, key, folder, job, partial(self._ended, key))

    def _ended(self, key: str, end: "Decision") -> None:
        row = self._catalog.overview.rows.get(key)
        if row and end.stop == "failed":  # If its process died, nothing else records that.
            self._scheduler.tried[key] = row.changed
        role: Role = "good" if end.stop == "green" else "bad" if end.stop == "failed" else "warn"
        self._tell(f"{row.title if row else key}: {end.summary}", role)
        self.wake()

    def _round(self) -> float:
        if self._worker.stopping.wait(_SETTLE_SECONDS):
            return 0
        wanted = self._wanted()
        if gone := self.skipped.keys() - {row.key for row in wanted}:
            for key in gone:
                self.skipped.pop(key, None)
            self._on_change()
        if wanted:
            running = {each.quest for each in loops.running_loops(self._board.home)}
            # An answered quest does not wait for room while the queue is off.
            jobs = self._board.config.jobs if self.takes_ready else math.inf
            self._scheduler.fill(self._allowed(wanted), jobs, running)
        return _ROUND_SECONDS

    def _wanted(self) -> list[Row]:
        """The quests to start, most urgent first."""
        answered = self._answered()
        if self._board.caller or not (self.takes_ready or answered):
            return []
        from garnish_tui.loop.ready import ready_rows

        overview = listing.overview(self._board)
        rows = ready_rows(overview)
        self._scheduler.notice_blockers(overview, rows)
        return [row for row in rows if self.takes_ready or row.key in answered]

    def _answered(self) -> set[str]:
        """The quests whose last loop stopped to ask, and that have no open question now."""
        overview = self._catalog.overview
        answered = set()
        ended = sorted(filter(loops.is_driven, overview.roster.sessions), key=lambda s: s.seen)
        for key, loop in {session.quest: session.loop for session in ended}.items():
            row = overview.rows.get(key)
            if loop and loop.stop == "asked" and row and row.status == "active":
                with suppress(*EXPECTED):  # The list shows that it cannot be read.
                    if not open_questions(self._board.load(key)):
                        answered.add(key)
        return answered

    def _allowed(self, rows: list[Row]) -> Iterator[Row]:
        """Trust and the settings can change while a quest does not, so each round asks again."""
        from garnish_tui.agents.commands import configured_agent
        from garnish_tui.board.verdicts.run_gates import untrusted

        for row in rows:
            try:
                if not configured_agent(self._board.config):
                    raise Refusal("no agent is set")
                if untrusted(self._board, row.key):
                    raise Refusal("its commands are not trusted")
            except EXPECTED as error:
                self._refused(row, error)
            else:
                yield row

    def _loop(self, row: Row, folder: Path, job: Job) -> None:
        self._detach(row.key, folder, job)
        self.skipped.pop(row.key, None)
        self._tell(f"Started an agent on {row.title}.", "good")
        self._catalog.nudge()

    def _refused(self, row: Row, error: Exception) -> None:
        from garnish_tui.attempts.setup import UntrustedSetup

        reason = explain(error)
        if isinstance(error, UntrustedSetup):
            reason = "its project's set-up commands are not trusted"
        if self.skipped.get(row.key) != reason:
            self.skipped[row.key] = reason
            self._tell(f"Skipped {row.title}: {reason}.", "bad")
            self._catalog.nudge()

    def _tell(self, text: str, role: Role) -> None:
        self._news.append(News(one_line(text), role))
        self._on_change()
