"""Which ready quests a queue must skip, told without a workspace or a set-up.

The board's first paint waits for this module, so the checks are imported late.
"""

import shutil
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from garnish_tui.agents.commands import AgentCommand
from garnish_tui.agents.skips import Skip, note_skips, read_skips
from garnish_tui.attempts import locks
from garnish_tui.base.errors import EXPECTED, Refusal, explain
from garnish_tui.board.attempt import read_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.catalog.rows import Row

ROUND_SECONDS = 0.5  # What one round may spend on it, unless there is room for a quest.
_VET_AGAIN_SECONDS = 4.0  # With many skips it is longer, to keep to one a second.

# A round gathers them, since each write is of the whole file.
SkipChanges = dict[str, Skip | None]


class _Vetted(NamedTuple):
    changed: float = 0.0  # As in its row.
    at: float = 0.0
    refusal: str = ""


@dataclass
class Vetting:
    board: Board
    agent: Callable[[], AgentCommand | None]
    on_skip: Callable[[Row, str], None]
    trusts_setup: bool = False
    _began: float = field(default=0.0, init=False)
    _vetted: dict[str, _Vetted] = field(default_factory=dict, init=False)

    def start_over(self, began: float) -> None:
        """A start that failed before ``began`` gets another try."""
        self._vetted = {}
        self._began = began

    def is_skipped(self, row: Row, changes: SkipChanges, *, takes: bool) -> bool:
        """Adds to ``changes`` what its skip needs."""
        skips = read_skips(self.board.home)
        skip = skips.get(row.key)
        known = self._vetted.get(row.key)
        if known and known.changed == row.changed:
            is_recent = time.time() - known.at < max(_VET_AGAIN_SECONDS, len(skips))
            if is_recent or not (known.refusal or skip):
                return bool(known.refusal)
        try:
            circumstances = self.check(row, takes=takes)
        except EXPECTED as error:
            changes |= self._skip(row, reason_for(error), is_news=takes)
            return True
        has_failed_so = skip and (skip.changed, skip.tried_in) == (row.changed, circumstances)
        if skip and has_failed_so and skip.at >= self._began:
            self._vetted[row.key] = _Vetted(row.changed, time.time(), skip.reason)
            return True
        self._vetted[row.key] = _Vetted(row.changed, time.time(), "")
        if skip:
            changes[row.key] = None
        return False

    def check(self, row: Row, *, takes: bool = True) -> str:
        """Raises what a start would be refused with. Returns a digest of what a start goes by."""
        from garnish_tui.attempts.setup import UntrustedSetup, grant_trust
        from garnish_tui.attempts.start import check_start
        from garnish_tui.loop.driver import check_gates

        if takes:
            _check_agent(self.agent())
        seen = check_gates(self.board, row.key)
        try:
            project_file = check_start(self.board, row.key)
        except UntrustedSetup as untrusted:
            if not self.trusts_setup:
                raise
            grant_trust(self.board, untrusted)
            project_file = check_start(self.board, row.key)
        blockers = (read_attempt(self.board.home, d.key) for d in seen.dependencies if d.is_stacked)
        trees = [blocker.proof.tree for blocker in blockers]
        return locks.short_hash((seen.workspace.state, project_file, trees))

    def look_again(self, skipped: Iterable[Row]) -> None:
        """For a queue that is off: take away the skips whose cause is gone."""
        deadline = time.monotonic() + ROUND_SECONDS
        changes: SkipChanges = {}
        for row in sorted(skipped, key=lambda row: self._vetted.get(row.key, _Vetted()).at):
            if time.monotonic() > deadline:
                break
            self.is_skipped(row, changes, takes=False)
        self.store(changes)

    def note_failure(self, row: Row, error: Exception) -> None:
        """Skip a quest whose start has failed."""
        try:
            circumstances = self.check(row, takes=False)
        except EXPECTED:
            circumstances = ""  # A later check will tell when the cause is gone.
        self.store(self._skip(row, reason_for(error), circumstances))

    def store(self, changes: SkipChanges) -> None:
        note_skips(self.board.home, changes)
        changes.clear()

    def _skip(
        self, row: Row, reason: str, tried_in: str = "", *, is_news: bool = True
    ) -> SkipChanges:
        known = self._vetted.get(row.key)
        self._vetted[row.key] = _Vetted(row.changed, time.time(), reason)
        skip = Skip(reason, row.changed, time.time(), tried_in)
        stored = read_skips(self.board.home).get(row.key, Skip())
        is_new = not (known and known.refusal == reason)
        if is_news and is_new:
            self.on_skip(row, reason)
        is_changed = is_new or tried_in or stored._replace(at=skip.at) != skip
        return {row.key: skip} if is_changed else {}


def reason_for(error: Exception) -> str:
    return explain(error).removeprefix("cannot start a loop: ")


def _check_agent(agent: AgentCommand | None) -> None:
    if agent is None:
        raise Refusal("no agent is set")
    program = agent.argv[0]
    is_in_workspace = "/" in program and not Path(program).is_absolute()
    if not (is_in_workspace or shutil.which(program)):
        raise Refusal(f"the agent's program {program} is not installed, or not on the PATH")
