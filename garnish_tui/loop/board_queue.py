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
from garnish_tui.agents.commands import configured_agent
from garnish_tui.base.background import Worker, failures
from garnish_tui.base.errors import EXPECTED
from garnish_tui.base.text import capitalised, one_line
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import listing
from garnish_tui.board.catalog.live import LiveCatalog
from garnish_tui.board.catalog.position import position_of
from garnish_tui.board.catalog.rows import Row
from garnish_tui.board.verdicts.pool import Pool
from garnish_tui.loop.night import Halt, Night
from garnish_tui.loop.notify import Notifier
from garnish_tui.loop.scheduler import Scheduler
from garnish_tui.loop.vetting import Vetting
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
        self.halt: Halt | None = None  # It stays until the queue goes on, or is switched.
        self._board = board
        self._pool = pool
        self._catalog = catalog
        self._on_change = on_change
        self._worker = Worker("starting agents", self._round)
        self._news: deque[News] = deque()
        self._scheduler = Scheduler(
            board,
            pool,
            Vetting(board, lambda: configured_agent(board.config), self._skipped),
            self._loop,
            on_warning=lambda warning: self._tell(capitalised(warning), "warn"),
            on_room=self.wake,
            shares_jobs=True,
        )

    @property
    def night(self) -> Night | None:
        """None while the queue is off."""
        return self._scheduler.night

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
        self._scheduler.close()
        self._worker.join()

    def stop_all(self) -> None:
        self.close()
        self._scheduler.join()
        loops.stop_all(self._board.home)

    def switch(self, night: Night | None) -> None:
        self._scheduler.switch(night)
        self.halt = None
        self.wake()

    def take_news(self) -> list[News]:
        return [self._news.popleft() for _ in range(len(self._news))]

    def start_loop(self, key: str, folder: Path) -> Future[None]:
        """The future ends once the loop runs, or with the reason why it was refused."""
        return self._pool.start(key, partial(self._detach, key, folder))

    def _detach(self, key: str, folder: Path, job: Job, night: Night | None = None) -> None:
        from garnish_tui.loop.detached import start_detached

        job.begin("starting", self._board.clock())
        start_detached(self._board, key, folder, job, partial(self._ended, key), night)

    def _ended(self, key: str, end: "Decision") -> None:
        row = self._catalog.overview.rows.get(key)
        role: Role = "good" if end.stop == "green" else "bad" if end.stop == "failed" else "warn"
        self._tell(f"{row.title if row else key}: {end.summary}", role)
        self.wake()

    def _round(self) -> float:
        if self._worker.stopping.wait(_SETTLE_SECONDS) or self._board.caller:
            return _ROUND_SECONDS
        night, answered = self.night, self._answered()
        if night or answered:
            from garnish_tui.loop.ready import ready_rows

            overview = listing.overview(self._board)
            rows = [row for row in ready_rows(overview) if night or row.key in answered]
            # An answered quest does not wait for room while the queue is off.
            jobs = self._board.config.jobs if night else math.inf
            self._scheduler.fill(night, overview, rows, jobs)
        if not night:
            self._scheduler.vetting.look_again(self._skipped_rows(answered))
        elif night is self.night:
            self._note_halt(self._scheduler.halt)
        return _ROUND_SECONDS

    def _note_halt(self, halt: Halt | None) -> None:
        if halt and halt.cause != "limit":
            self._scheduler.switch(None)
            role: Role = "bad" if halt.cause == "trouble" else "warn"
            self._tell(f"The queue has stopped: {halt.reason}", role)
            notifier = Notifier(self._board)
            notifier.note_halt(halt)
            notifier.send_in_background()
        if halt != self.halt:
            self.halt = halt
            self._on_change()

    def _skipped_rows(self, answered: set[str]) -> Iterator[Row]:
        overview = self._catalog.overview
        for row in overview.each(overview.skips.keys() - answered):
            if row.status == "active" and position_of(overview, row).state == "skipped":
                yield row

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

    def _loop(self, row: Row, folder: Path, job: Job, night: Night | None) -> None:
        self._detach(row.key, folder, job, night)
        self._tell(f"Started an agent on {row.title}.", "good")
        self._catalog.nudge()

    def _skipped(self, row: Row, reason: str) -> None:
        self._tell(f"Skipped {row.title}: {reason}.", "bad")
        self._catalog.nudge()

    def _tell(self, text: str, role: Role) -> None:
        self._news.append(News(one_line(text), role))
        self._on_change()
