"""The queue of ``garnish work``. Its loops run in this process, and end with it."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event
from typing import NamedTuple

from garnish_tui.agents.commands import AgentCommand
from garnish_tui.agents.skips import read_skips
from garnish_tui.base.errors import explain
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import listing, views
from garnish_tui.board.catalog.needs_you import NeedsYou
from garnish_tui.board.catalog.overview import Overview
from garnish_tui.board.catalog.rows import Row
from garnish_tui.board.verdicts.pool import Pool
from garnish_tui.loop import driver, ready, turn
from garnish_tui.loop.decide import Decision, Stop
from garnish_tui.loop.night import Halt, Night
from garnish_tui.loop.notify import Notifier
from garnish_tui.loop.scheduler import Scheduler
from garnish_tui.loop.vetting import Vetting
from garnish_tui.process.awake import staying_awake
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
    night: Night
    job: Job
    on_news: Callable[[str], None]
    on_warning: Callable[[str], None]
    halt: Halt | None = field(default=None, init=False)
    # In the order in which the quests were first ready.
    _outcomes: dict[str, Outcome | None] = field(default_factory=dict, init=False)

    def run(self, jobs: int, *, trusts_setup: bool) -> list[Outcome]:
        """Until nothing runs, and nothing is left to take. Each quest has its last outcome."""
        self.board.person_only("work through the queue")
        notifier = Notifier(self.board)
        has_room = Event()
        with staying_awake(), closing(Pool(size=jobs, parent=self.job)) as pool:
            scheduler = Scheduler(
                self.board,
                pool,
                Vetting(self.board, lambda: self.command, self._skipped, trusts_setup),
                self._loop,
                on_warning=self.on_warning,
                on_take=self._taken,
                on_room=has_room.set,
                on_caught_up=self._caught_up,
            )
            scheduler.switch(self.night)
            while not self.job.cancel.is_set():
                has_room.clear()
                ours = scheduler.in_hand()
                overview = listing.overview(self.board)
                rows = [row for row in ready.ready_rows(overview) if row.key not in ours]
                for row in rows:
                    self._outcomes.setdefault(row.key)
                ours |= scheduler.fill(self.night, overview, rows, jobs)
                self._note_halt(scheduler.halt, notifier)
                self._notify(notifier, overview, ours)
                # The quest of a loop that has just been killed is about to be ready.
                live = filter(overview.roster.is_live, overview.roster.sessions)
                if not (ours or any(session.is_dying() for session in live)):
                    break
                has_room.wait(_POLL_SECONDS)
            scheduler.join()
        return [*filter(None, self._outcomes.values())]

    def _note_halt(self, halt: Halt | None, notifier: Notifier) -> None:
        if halt and halt.cause != (self.halt and self.halt.cause):
            self.on_news(f"No new quest is taken: {halt.reason}")
            notifier.note_halt(halt)
        self.halt = halt

    def _notify(self, notifier: Notifier, overview: Overview, ours: set[str]) -> None:
        needs = NeedsYou().needs(replace(overview, skips=read_skips(self.board.home)))
        # What else a quest needs is only known once its agent has finished.
        notifier.review(need for need in needs if need.key not in ours or need.kind == "blocked")
        notifier.send(lambda error: self.on_warning(explain(error)))

    def _taken(self, row: Row) -> None:
        earlier = self._outcomes.get(row.key)
        self._tell(row, "resumed" if earlier and earlier.stop != "refused" else "started")

    def _loop(self, row: Row, folder: Path, job: Job, night: Night | None) -> None:
        end = driver.run_loop(
            self.board,
            row.key,
            self.command,
            turn.limits_for(self.board),
            job,
            folder=folder,
            night=night,
            on_turn=lambda decision: self._tell(row, f"sent back: {decision.summary}"),
            on_notice=lambda notice: self._tell(row, notice),
        )
        self._ended(row, end, views.view(self.board, row.key).standing.without_toggles.grade)

    def _skipped(self, row: Row, reason: str) -> None:
        self._ended(row, Decision("refused", reason), "unproven")

    def _caught_up(self, row: Row) -> None:
        grade = views.view(self.board, row.key).standing.without_toggles.grade
        summary = f"{GRADES[grade].label}: moved onto its blockers' latest work"
        self._ended(row, Decision("findings" if grade == "unproven" else "green", summary), grade)

    def _ended(self, row: Row, end: Decision, grade: Grade) -> None:
        proven = grade != "unproven"
        self._outcomes[row.key] = Outcome(row.id, row.title, end.stop, proven, end.summary, grade)
        self._tell(row, f"{end.stop}: {end.summary}")

    def _tell(self, row: Row, news: str) -> None:
        self.on_news(f"{row.title}: {news}")
