"""The queue: giving each ready quest a workspace and then a loop, a few at a time.

``garnish work`` and an open board use the same scheduler, and differ in how they run a loop. The
board's first paint waits for this module, so what takes a quest is imported late.
"""

import math
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from garnish_tui.agents.running_loops import running_loops
from garnish_tui.attempts import locks
from garnish_tui.base.errors import EXPECTED
from garnish_tui.board.board import Board
from garnish_tui.board.catalog.overview import Overview
from garnish_tui.board.catalog.rows import Row
from garnish_tui.board.dependencies import look_up
from garnish_tui.board.verdicts.pool import Busy, Pool
from garnish_tui.process.job import Job

if TYPE_CHECKING:
    from garnish_tui.board.workspaces import Workspace

_FOLDER_POLL_SECONDS = 0.5


@dataclass
class Scheduler:
    """It never lands a quest or changes a status."""

    board: Board
    pool: Pool
    run_loop: Callable[[Row, Path, Job], None]  # It may leave the loop running when it returns.
    on_refusal: Callable[[Row, Exception], None]
    on_warning: Callable[[Row, str], None]
    on_take: Callable[[Row], None] = lambda row: None
    on_room: Callable[[], None] = lambda: None  # A quest has left its hands.
    on_caught_up: Callable[[Row], None] = lambda row: None  # It moved, and needed no agent.
    trusts_setup: bool = False
    # When each quest that was taken had last changed. One that cannot even start stays ready, so
    # only a change earns another try.
    tried: dict[str, float] = field(default_factory=dict)
    _tasks: dict[str, Future[None]] = field(default_factory=dict, init=False)
    _stacks: dict[str, list[str]] = field(default_factory=dict, init=False)

    def notice_blockers(self, overview: Overview, ready: Iterable[Row]) -> None:
        """A blocker that has changed or landed earns another try too."""
        for row in ready:
            stacked = (each.key for each in overview.dependencies(row) if each.is_stacked)
            trees = [overview.attempts[key].proof.tree for key in stacked]
            if row.key in self.tried and self._stacks.get(row.key, trees) != trees:
                self.tried[row.key] = -math.inf
            self._stacks[row.key] = trees

    def in_hand(self) -> set[str]:
        """The keys of the quests that it works on. A fault in that work is raised here."""
        for key in [key for key, task in self._tasks.items() if task.done()]:
            self._tasks.pop(key).result()
        return set(self._tasks)

    def is_untried(self, row: Row) -> bool:
        return self.tried.get(row.key) != row.changed

    def fill(self, ready: Iterable[Row], jobs: float, elsewhere: Collection[str] = ()) -> None:
        """Take quests in order, until it has ``jobs`` with those that are worked ``elsewhere``."""
        busy = {*self.in_hand(), *elsewhere}
        for row in ready:
            if len(busy) >= jobs:
                return
            if row.key in busy or not self.is_untried(row):
                continue
            try:
                task = self.pool.start(row.key, partial(self._take, row))
            except Busy:
                continue
            self._tasks[row.key] = task
            self.tried[row.key] = row.changed
            busy.add(row.key)
            task.add_done_callback(lambda _: self.on_room())

    def cancel(self) -> None:
        for key in self._tasks:
            self.pool.cancel(key)

    def join(self) -> None:
        """Wait until it has nothing in hand."""
        wait(self._tasks.values())
        self.in_hand()

    def _take(self, row: Row, job: Job) -> None:
        from garnish_tui.loop.ready import ready_quests
        from garnish_tui.loop.stacked import catch_up

        try:
            with locks.try_turn(self.board.home, "work", row.key) as is_ours:
                # Another queue may have taken it, or even finished it.
                if is_ours and row.key in ready_quests(self.board):
                    self.on_take(row)
                    folder = self._start(row, job).folder
                    is_proved = catch_up(self.board, row.key, job)
                    if is_proved and row.key not in ready_quests(self.board):
                        self.on_caught_up(row)
                    else:
                        self._loop_in_turn(row, folder, job)
        except EXPECTED as error:
            if not look_up(self.board.folder, row.key).is_finished:  # As when a stack lands.
                self.on_refusal(row, error)

    def _start(self, row: Row, job: Job) -> "Workspace":
        from garnish_tui.attempts.setup import UntrustedSetup, grant_trust
        from garnish_tui.attempts.start import start
        from garnish_tui.loop.driver import check_gates

        check_gates(self.board, row.key)  # So that no workspace is made in vain.
        try:
            started = start(self.board, row.key, job=job)
        except UntrustedSetup as untrusted:
            if not self.trusts_setup:
                raise
            grant_trust(self.board, untrusted)
            started = start(self.board, row.key, job=job)
        for warning in started.warnings:
            self.on_warning(row, warning)
        return started.workspace

    def _loop_in_turn(self, row: Row, folder: str, job: Job) -> None:
        """Quests that are worked in place can share a folder, and must take turns in it."""
        home = self.board.home
        with locks.turn(home, "work-in", folder, job.cancel):
            while any(each.cwd == folder and each.quest != row.key for each in running_loops(home)):
                job.cancel.wait(_FOLDER_POLL_SECONDS)
                job.raise_if_cancelled()
            self.run_loop(row, Path(folder), job)
