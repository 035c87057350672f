"""The queue: giving each ready quest a workspace and then a loop, a few at a time.

``garnish work`` and an open board use the same scheduler, and differ in how they run a loop. The
board's first paint waits for this module, so what takes a quest is imported late.
"""

import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from garnish_tui.agents.mailbox import Mailbox
from garnish_tui.agents.roster import Roster, read_roster
from garnish_tui.agents.running_loops import running_loops
from garnish_tui.attempts import locks
from garnish_tui.base.errors import EXPECTED, Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.catalog.overview import Overview
from garnish_tui.board.catalog.rows import Row
from garnish_tui.board.verdicts.pool import Busy, Pool
from garnish_tui.loop.night import Halt, Night
from garnish_tui.loop.vetting import ROUND_SECONDS, SkipChanges, Vetting
from garnish_tui.process.awake import staying_awake
from garnish_tui.process.job import Job

_FOLDER_POLL_SECONDS = 0.5
_MOST_TRIES = 2  # At a quest that stays ready though nothing about it changes.


@dataclass
class Scheduler:
    """It never lands a quest or changes a status."""

    board: Board
    pool: Pool
    vetting: Vetting
    # It may leave the loop running when it returns.
    run_loop: Callable[[Row, Path, Job, Night | None], None]
    on_warning: Callable[[str], None]
    on_take: Callable[[Row], None] = lambda row: None
    on_room: Callable[[], None] = lambda: None  # A quest has left its hands.
    on_caught_up: Callable[[Row], None] = lambda row: None  # It moved, and needed no agent.
    shares_jobs: bool = False  # Whether the work of other processes counts against its jobs.
    night: Night | None = field(default=None, init=False)  # None while the queue is off.
    halt: Halt | None = field(default=None, init=False)
    _tasks: dict[str, Future[None]] = field(default_factory=dict, init=False)
    _tries: Counter[str] = field(default_factory=Counter, init=False)
    _has_warned_of_cost: bool = field(default=False, init=False)
    _is_closed: bool = field(default=False, init=False)

    def switch(self, night: Night | None) -> None:
        """A new night tries everything again: what was skipped, and loops that wait at a limit."""
        self.vetting.start_over(night.began if night else 0.0)
        self._tries = Counter()
        self._has_warned_of_cost = False
        self.halt = None
        self.night = night
        for session in running_loops(self.board.home) if night else ():
            if session.loop and session.loop.waiting(time.time()):
                Mailbox(self.board.home, session.id).try_now()

    def in_hand(self) -> set[str]:
        """The keys of the quests that it works on. A fault in that work is raised here."""
        for key in [key for key, task in self._tasks.items() if task.done()]:
            self._tasks.pop(key).result()
        return set(self._tasks)

    def fill(
        self, night: Night | None, overview: Overview, ready: list[Row], jobs: float
    ) -> set[str]:
        """Take quests in order until it has ``jobs``. Returns those that it took or means to."""
        in_hand = self.in_hand()
        roster = read_roster(self.board.home)
        self._review_night(roster)
        if self.halt and self.halt.cause != "limit":
            return set()
        running = running_loops(self.board.home) if self.shares_jobs else []
        busy = in_hand | {session.quest for session in running}
        rows = [row for row in ready if row.key not in busy]
        rows.sort(key=lambda row: _is_trouble_again(roster, row))
        wanted = {row.key for row in rows}
        deadline = time.monotonic() + ROUND_SECONDS
        skips: SkipChanges = {}
        for row in rows:
            has_room = len(busy) < jobs and not self.halt
            if self._is_ending(night) or (not has_room and time.monotonic() > deadline):
                break
            if self.vetting.is_skipped(row, skips, takes=True):
                wanted.remove(row.key)
            elif has_room and locks.is_taken(self.board.home, "work", row.key):
                wanted.remove(row.key)
                if self.shares_jobs:
                    busy.add(row.key)
            elif has_room:
                self.vetting.store(skips)  # Its start may fail, and that skip must come last.
                if self._submit(row, night):
                    busy.add(row.key)
        active = set(overview.rows.listing("active", "priority").keys)
        self.vetting.store(skips | dict.fromkeys(overview.skips.keys() - active))
        return wanted

    def close(self) -> None:
        """Take nothing more, and call off what it has in hand."""
        self._is_closed = True
        self._cancel()

    def _cancel(self) -> None:
        for key in [*self._tasks]:
            self.pool.cancel(key)

    def join(self) -> None:
        """Wait until it has nothing in hand."""
        wait(self._tasks.values())
        self.in_hand()

    def _review_night(self, roster: Roster) -> None:
        if not (night := self.night):
            return
        self.halt = self._halt_in(roster)
        if night.out_of_time(time.time()):
            self._cancel()  # A loop would end by itself, but a set-up would not.
        if not self._has_warned_of_cost and (warning := night.warning(roster.sessions)):
            self._has_warned_of_cost = True
            self.on_warning(warning)

    def _halt_in(self, roster: Roster) -> Halt | None:
        night = self.night
        agent = self.vetting.agent()
        return night.halt(roster, agent.name if agent else "", time.time()) if night else None

    def _submit(self, row: Row, night: Night | None) -> bool:
        take = partial(self._take, row, night)
        try:
            task = self._tasks[row.key] = self.pool.start(row.key, take)
        except Busy:
            return False
        task.add_done_callback(lambda _: self.on_room())
        return True

    def _take(self, row: Row, night: Night | None, job: Job) -> None:
        with locks.try_turn(self.board.home, "work", row.key) as is_ours:
            try:
                # Another queue may have taken it, or even finished it.
                if is_ours and self._may_go_on(row, night) and self._is_ready(row):
                    self._work(row, night, job)
            except EXPECTED as error:
                # It is no fault of the quest's if the queue ended, or someone else got there.
                if not self._is_ending(night) and self._is_ready(row):
                    self.vetting.note_failure(row, error)

    def _work(self, row: Row, night: Night | None, job: Job) -> None:
        from garnish_tui.attempts.start import start
        from garnish_tui.loop.stacked import catch_up

        self.vetting.check(row)
        self.on_take(row)
        with staying_awake():
            workspace, warnings = start(self.board, row.key, job=job)
        for warning in warnings:
            self.on_warning(f"{row.title}: {warning}")
        if not self._may_go_on(row, night):
            return
        version = locks.short_hash((row.key, row.changed, workspace.base, workspace.parents))
        self._tries[version] += 1
        if self._tries[version] > _MOST_TRIES:
            raise Refusal("two tries left it unfinished, as when its loop is killed")
        # A blocker may land meanwhile. That asks for another move, and not for an agent.
        while catch_up(self.board, row.key, job):
            if not self._is_ready(row):
                self.on_caught_up(row)
                return
        self._loop_in_turn(row, night, workspace.folder, job)

    def _is_ready(self, row: Row) -> bool:
        from garnish_tui.loop.ready import is_ready

        return is_ready(self.board, row.key)

    def _is_ending(self, night: Night | None) -> bool:
        is_closed = self._is_closed or self.pool.is_closed
        return is_closed or bool(night and night.out_of_time(time.time()))

    def _may_go_on(self, row: Row, night: Night | None) -> bool:
        """Much can happen during a set-up. ``night`` is the one that took the quest."""
        roster = read_roster(self.board.home)
        is_taken = roster.has_live_session(row.key, row.id)
        is_over = night is not self.night or self._is_ending(night)
        return not (is_over or is_taken or self._halt_in(roster))

    def _loop_in_turn(self, row: Row, night: Night | None, folder: str, job: Job) -> None:
        """Quests that are worked in place can share a folder, and must take turns in it."""
        home = self.board.home
        with locks.turn(home, "work-in", folder, job.cancel):
            while any(each.cwd == folder and each.quest != row.key for each in running_loops(home)):
                job.cancel.wait(_FOLDER_POLL_SECONDS)
                job.raise_if_cancelled()
            if self._may_go_on(row, night):
                self.run_loop(row, Path(folder), job, night)


def _is_trouble_again(roster: Roster, row: Row) -> bool:
    """Such quests go last. Two that always fail their agent would else stop every queue."""
    return sum(bool(s.loop and s.loop.trouble) for s in roster.on(row.key, row.id)) > 1
