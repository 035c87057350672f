"""Working through the ready quests, several at once: start, loop and proof for each."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from threading import Event
from typing import NamedTuple

from garnish_tui.agents.commands import AgentCommand
from garnish_tui.attempts import locks
from garnish_tui.attempts.setup import UntrustedSetup, grant_trust
from garnish_tui.attempts.start import start
from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import listing, views
from garnish_tui.board.catalog.needs_you import NeedsYou
from garnish_tui.board.catalog.rows import Row
from garnish_tui.board.workspaces import Workspace, read_workspace
from garnish_tui.loop import driver, loop, queue
from garnish_tui.loop.loop import Judgement
from garnish_tui.loop.notify import Notifier
from garnish_tui.process.job import Cancel, Job

_POLL_SECONDS = 2.0


class Outcome(NamedTuple):
    quest_id: str
    title: str
    stop: str  # A loop's, or ``refused`` if none could begin.
    proven: bool
    summary: str


@dataclass
class Work:
    """One run of the queue. It never lands a quest or changes a status."""

    board: Board
    command: AgentCommand
    jobs: int
    stop: Event
    trusts_setup: bool = False
    on_news: Callable[[Row, str], None] = lambda row, news: None
    on_warning: Callable[[str], None] = lambda warning: None
    _outcomes: dict[str, Outcome] = field(default_factory=dict, init=False)

    def run(self) -> list[Outcome]:
        """Until nothing is ready and nothing runs. Each quest has its last outcome."""
        self.board.person_only("work through the queue")
        running: dict[Future[None], str] = {}
        # A quest that cannot even start stays ready, so only a change earns it another try.
        tried: dict[str, float] = {}
        notifier = Notifier(self.board)
        with ThreadPoolExecutor(self.jobs) as pool:
            try:
                while not self.stop.is_set():
                    overview = listing.overview(self.board)
                    waiting = [
                        row
                        for row, reason in queue.survey(self.board, overview)
                        if not (reason or row.key in running.values())
                        and tried.get(row.key) != row.changed
                    ]
                    ours = {*running.values(), *(row.key for row in waiting)}
                    for row in waiting[: self.jobs - len(running)]:
                        tried[row.key] = row.changed
                        running[pool.submit(self._take, row)] = row.key
                    # What else a quest needs is only known once its agent has finished.
                    needs = NeedsYou().needs(overview)
                    needs = [n for n in needs if n.key not in ours or n.kind == "blocked"]
                    notifier.review(needs)
                    notifier.send(lambda error: self.on_warning(explain(error)))
                    if not running:
                        break
                    for task in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                        del running[task]
                        task.result()
            finally:
                self.stop.set()  # No agent may outlive a failure here.
        return [self._outcomes[key] for key in tried if key in self._outcomes]

    def _take(self, row: Row) -> None:
        with locks.try_turn(self.board.home, "work", row.key) as is_ours:
            # Another run of the queue may have taken it, or even finished it.
            if not (is_ours and row.key in queue.ready_quests(self.board)):
                return
            self.on_news(row, "resumed" if row.key in self._outcomes else "started")
            try:
                end = self._start_and_loop(row)
                proven = views.view(self.board, row.key).proof_state == "proven"
            except EXPECTED as error:
                refused = Judgement("refused", summary=explain(error))
                end, proven = loop.STOPPED if self.stop.is_set() else refused, False
        self._outcomes[row.key] = Outcome(row.id, row.title, end.stop, proven, end.summary)
        self.on_news(row, f"{end.stop}: {end.summary}")

    def _start_and_loop(self, row: Row) -> Judgement:
        if not read_workspace(self.board.home, row.key).is_started:
            driver.check_ready(self.board, row.key)  # So that no workspace is made in vain.
        workspace = self._start(row)
        # Quests that are worked in place can share a folder, and must take turns in it.
        with locks.turn(self.board.home, "work-in", workspace.folder, self.stop):
            return driver.run_loop(
                self.board,
                row.key,
                self.command,
                loop.limits_for(self.board),
                stop=self.stop,
                on_turn=lambda judgement: self.on_news(row, f"sent back: {judgement.summary}"),
            )

    def _start(self, row: Row) -> Workspace:
        try:
            started = start(self.board, row.key, job=Job(Cancel(self.stop)))
        except UntrustedSetup as untrusted:
            if not self.trusts_setup:
                raise
            grant_trust(self.board, untrusted)
            started = start(self.board, row.key, job=Job(Cancel(self.stop)))
        for warning in started.warnings:
            self.on_warning(f"{row.id}: {warning}")
        return started.workspace
