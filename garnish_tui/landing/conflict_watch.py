"""Notices, for an open board, when a change comes to conflict with its target or stops doing so."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from garnish_tui.base.background import Worker, failures
from garnish_tui.base.errors import EXPECTED
from garnish_tui.base.file_stamp import file_stamp
from garnish_tui.base.text import listed
from garnish_tui.board.attempt import Attempt, current_attempt
from garnish_tui.board.catalog.live import LiveCatalog
from garnish_tui.board.workspaces import Workspace
from garnish_tui.git.history import apply_difference, is_ancestor, resolve

POLL_SECONDS = 3.0
_SHARE = 0.1  # Of one core, while an agent keeps changing the files.
_CONFLICT = "it conflicts with "


class ConflictWatch:
    """It starts git only for a quest whose target or files have moved."""

    def __init__(self, home: Path, catalog: LiveCatalog) -> None:
        self.worker = Worker("looking for conflicts", self._look)
        self._home, self._catalog = home, catalog
        self._judged: dict[str, object] = {}  # By key, what was last held against its target.
        self._rest_until = 0.0

    @property
    def failures(self) -> list[str]:
        return failures(self.worker)

    def start(self, on_change: Callable[[], object]) -> None:
        self.worker.start(self._home, on_change)

    def close(self) -> None:
        self.worker.stop()
        self.worker.join(2)

    def _look(self) -> float | None:
        began, overview = time.monotonic(), self._catalog.overview
        if began < self._rest_until:
            return self._rest_until - began
        waiting = {
            key: attempt.workspace
            for key, attempt in overview.attempts.items()
            if attempt.is_unlanded and attempt.workspace.state == "ready"
            if not attempt.workspace.parents  # It meets the target once its blockers have landed.
        }
        for key, workspace in waiting.items():
            code = overview.code.get(key)
            state = _target_stamp(workspace), code and code.digest, workspace.base
            if self._judged.get(key) != state and not self.worker.stopping.is_set():
                with suppress(*EXPECTED):  # Landing names such a fault, and so does ``doctor``.
                    self._judged[key] = state
                    if not self._judge(key):
                        del self._judged[key]
        self._rest_until = began + (time.monotonic() - began) / _SHARE
        return POLL_SECONDS if waiting else None

    def _judge(self, key: str) -> bool:
        """False if it has to wait, as for a landing."""
        from garnish_tui.attempts import locks

        attempt = current_attempt(self._home, key)
        workspace, landing = attempt.workspace, attempt.landing
        is_noted = landing.obstacle.startswith(_CONFLICT)
        tip = resolve(workspace.repository, f"refs/heads/{workspace.target}")
        if not tip or landing.journal.commit or (tip == workspace.base and not is_noted):
            return True
        reason = _conflict(attempt, tip)
        if (reason, tip) == (landing.obstacle, landing.obstacle_at) or not (reason or is_noted):
            return True
        is_pr = attempt.project.land == "pr"
        if is_noted and is_pr and not is_ancestor(workspace.repository, landing.obstacle_at, tip):
            return True  # It was found on the remote's target, which is ahead.
        with locks.try_turn(self._home, "quest", key) as is_ours:
            if not is_ours or current_attempt(self._home, key) != attempt:
                return False
            attempt.with_landing(obstacle=reason, obstacle_at=tip, refused_code="")
        self._catalog.refresh({key})
        return True


def _target_stamp(workspace: Workspace) -> object:
    """Git keeps a branch in one of these files."""
    names = f"refs/heads/{workspace.target}", "packed-refs", "reftable/tables.list"
    return [file_stamp(Path(workspace.common, name)) for name in names]


def _conflict(attempt: Attempt, tip: str) -> str:
    """Empty if there is none. What git makes to find out goes to a scratch folder."""
    from garnish_tui.attempts.snapshot import private_store, require_checkout, take_snapshot

    workspace = attempt.workspace
    with TemporaryDirectory(prefix="garnish-merge-") as scratch:
        store = private_store(Path(scratch), require_checkout(workspace))
        snapshot = take_snapshot(attempt.home, workspace, store)
        merged = apply_difference(snapshot.repository, snapshot.base, snapshot.tree, tip, store)
    files = merged.conflicts
    where = f"in {listed(files, 20)}" if files else "over a folder that was moved"
    return "" if merged.is_clean else f"{_CONFLICT}{workspace.target} {where}"
