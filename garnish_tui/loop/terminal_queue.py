"""The queue of ``garnish work``. Its loops run in this process, and end with it."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import NamedTuple

from garnish_tui.agents.commands import AgentCommand
from garnish_tui.base.errors import explain
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import listing, views
from garnish_tui.board.catalog.needs_you import NeedsYou
from garnish_tui.board.catalog.rows import Row
from garnish_tui.board.verdicts.pool import Pool
from garnish_tui.loop import driver, ready, turn
from garnish_tui.loop.decide import STOPPED, Decision, Stop
from garnish_tui.loop.notify import Notifier
from garnish_tui.loop.scheduler import Scheduler
from garnish_tui.process.job import Job
from quests_store.grades import GRADES, Grade

_POLL_SECONDS = 2.0


class Outcome(NamedTuple):
    quest_id: str
    title: str
    stop: Stop | None
    proven: bool
    summary: str
    grade: Grade  # But for its toggles.


@dataclass
class TerminalQueue:
    board: Board
    command: AgentCommand
    job: Job
    on_news: Callable[[Row, str], None]
    on_warning: Callable[[str], None]
    _outcomes: dict[str, Outcome] = field(default_factory=dict, init=False)

    def run(self, jobs: int, *, trusts_setup: bool) -> list[Outcome]:
        """Until nothing is ready and nothing runs. Each quest has its last outcome."""
        self.board.person_only("work through the queue")
        notifier = Notifier(self.board)
        has_room = Event()
        with closing(Pool(size=jobs, parent=self.job)) as pool:
            scheduler = Scheduler(
                self.board,
                pool,
                self._loop,
                on_refusal=self._refused,
                on_warning=lambda row, warning: self.on_warning(f"{row.id}: {warning}"),
                on_take=self._taken,
                on_room=has_room.set,
                on_caught_up=self._caught_up,
                trusts_setup=trusts_setup,
            )
            while not self.job.cancel.is_set():
                has_room.clear()
                in_hand = scheduler.in_hand()
                overview = listing.overview(self.board)
                rows = ready.ready_rows(overview)
                scheduler.notice_blockers(overview, rows)
                ours = in_hand | {row.key for row in rows if scheduler.is_untried(row)}
                scheduler.fill(rows, jobs)
                # What else a quest needs is only known once its agent has finished.
                needs = NeedsYou().needs(overview)
                notifier.review(n for n in needs if n.key not in ours or n.kind == "blocked")
                notifier.send(lambda error: self.on_warning(explain(error)))
                if not ours:
                    break
                has_room.wait(_POLL_SECONDS)
            scheduler.join()
        return [self._outcomes[key] for key in scheduler.tried if key in self._outcomes]

    def _taken(self, row: Row) -> None:
        self.on_news(row, "resumed" if row.key in self._outcomes else "started")

    def _loop(self, row: Row, folder: Path, job: Job) -> None:
        end = driver.run_loop(
            self.board,
            row.key,
            self.command,
            turn.limits_for(self.board),
            job,
            folder=folder,
            on_turn=lambda decision: self.on_news(row, f"sent back: {decision.summary}"),
        )
        self._ended(row, end, views.view(self.board, row.key).standing.without_toggles.grade)

    def _caught_up(self, row: Row) -> None:
        grade = views.view(self.board, row.key).standing.without_toggles.grade
        summary = f"{GRADES[grade].label}: moved onto its blockers' latest work"
        self._ended(row, Decision("findings" if grade == "unproven" else "green", summary), grade)

    def _refused(self, row: Row, error: Exception) -> None:
        end = STOPPED if self.job.cancel.is_set() else Decision("refused", explain(error))
        self._ended(row, end, "unproven")

    def _ended(self, row: Row, end: Decision, grade: Grade) -> None:
        proven = grade != "unproven"
        self._outcomes[row.key] = Outcome(row.id, row.title, end.stop, proven, end.summary, grade)
        self.on_news(row, f"{end.stop}: {end.summary}")
