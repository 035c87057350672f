"""Completes pack quests in the background, by rerunning their checks when files or logs change."""

import hashlib
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from garnish_tui.base import background, paths
from garnish_tui.base.file_stamp import Stamp, file_stamp, stamp_of
from garnish_tui.base.records import updating
from garnish_tui.board.board import Board
from garnish_tui.learn.campaign import folders
from garnish_tui.learn.campaign.packs.library import library_stamp
from garnish_tui.learn.campaign.packs.model import Pack, PackId
from garnish_tui.learn.play import record_progress
from garnish_tui.learn.play.campaign_state import Campaign, runs_commands
from garnish_tui.learn.play.run_checks import checked_folder, evidence_path

POLL_SECONDS = 0.4
WALK_SHARE = 0.01  # The share of one core for scanning files. A large folder is scanned less often.
IDLE_SHARE = 0.001  # The share of one core to use while no pack is being played.
_LONGEST_REST = 3.0
_CLOSING_SECONDS = 3.0
_UNWATCHED = {"node_modules", "__pycache__", ".venv", ".mypy_cache", ".pytest_cache", ".ruff_cache"}


class _Fingerprint(NamedTuple):
    logs: str  # A digest of the logs and the packs, which no check writes to.
    files: str


class AutoChecker:
    def __init__(self, board: Board) -> None:
        self.campaign: Campaign | None = None
        self._board = board
        self._on_change: Callable[[], None] = lambda: None
        self._engaged = False
        self._lock = Lock()
        self._worker = background.Worker("checking packs", self._step)
        self._stop = self._worker.stopping
        self._read_at: object = None
        self._last_checked: dict[PackId, _Fingerprint] = {}
        self._walk_due: dict[PackId, float] = {}

    @property
    def failures(self) -> list[str]:
        """A line to show while the checks are failing to run. Empty otherwise."""
        return background.failures(self._worker)

    @property
    def trouble(self) -> str:
        """The reason alone, to show in place of a campaign that cannot be read."""
        return self._worker.failure

    def start(self, on_change: Callable[[], None]) -> None:
        """``on_change`` is called from another thread when ``campaign`` or ``failures`` changes."""
        self._on_change = on_change
        self._worker.start(self._board.home, on_change)

    def engage(self) -> None:
        """Also check the packs that are not yet begun, because the learner is viewing them."""
        self._engaged = True
        self._worker.wake()

    def refresh(self) -> None:
        """Reread the progress log now, without ``on_change``. Checks that are due follow."""
        with self._lock:
            self.campaign = record_progress.read_campaign(self._board)
        self._worker.wake()

    def close(self) -> None:
        self._worker.stop()
        self._worker.join(_CLOSING_SECONDS)

    def _step(self) -> float:
        started = time.thread_time()
        if self._poll():
            return POLL_SECONDS
        return max(POLL_SECONDS, min((time.thread_time() - started) / IDLE_SHARE, _LONGEST_REST))

    def _poll(self) -> bool:
        """Rerun the checks of each pack whose inputs changed. False if no pack is being played."""
        home = self._board.home
        logs = self._logs()
        if (now := (logs, file_stamp(evidence_path(home)), _home_stamps(home))) != self._read_at:
            self._publish()
            self._read_at = now
        if (campaign := self.campaign) is None:
            return False
        with_open_quests = dict.fromkeys(quest.pack for quest in campaign.open_quests)
        packs = (campaign.library.by_id[pack_id] for pack_id in with_open_quests)
        played = [p for p in packs if p.id not in campaign.paused and self._begun(campaign, p)]
        for pack in played:
            if not self._stop.is_set() and self._changed(campaign, pack, logs):
                self._check_pack(campaign, pack)
                self._publish()
        return bool(played)

    def _publish(self) -> None:
        """Reread the campaign each time, so that a slow check cannot publish an outdated one."""
        with self._lock:
            before, self.campaign = self.campaign, record_progress.read_campaign(self._board)
            changed = before != self.campaign
        if changed and not self._stop.is_set():
            self._on_change()

    def _begun(self, campaign: Campaign, pack: Pack) -> bool:
        """A pack that needs an agent always counts as begun, since it is paused until ``init``."""
        state = campaign.state
        if self._engaged or pack.needs_agent or pack.id in state.folders:
            return True
        played = {*state.completed, *state.hints, *(quest for quest, _ in state.answers)}
        return any(quest.id in played for quest in pack.quests)

    def _changed(self, campaign: Campaign, pack: Pack, logs: str) -> bool:
        last_checked, started = self._last_checked.get(pack.id), time.monotonic()
        if last_checked is None or last_checked.logs != logs:
            return True
        if started < self._walk_due.get(pack.id, 0):
            return False
        spent = time.thread_time()
        files = self._files(campaign, pack)
        self._walk_due[pack.id] = started + (time.thread_time() - spent) / WALK_SHARE
        return files != last_checked.files

    def _check_pack(self, campaign: Campaign, pack: Pack) -> None:
        """Run a pack's checks, unless another process has run them on the same inputs.

        Processes take turns and share the fingerprint. Otherwise each would rerun the checks after
        the other's writes.
        """
        shared = evidence_path(self._board.home).with_name(f"judged-{pack.id}.json")
        with updating(shared, durable=False) as record:
            fingerprint = _Fingerprint(self._logs(), self._files(campaign, pack))
            if pack.id not in self._last_checked or record.get("signal") != list(fingerprint):
                fingerprint = self._verify_until_stable(campaign, pack, fingerprint)
            self._last_checked[pack.id] = fingerprint
            if not self._stop.is_set():
                record["signal"] = fingerprint

    def _verify_until_stable(
        self, campaign: Campaign, pack: Pack, fingerprint: _Fingerprint
    ) -> _Fingerprint:
        """Rerun once if files changed during the run.

        If they change again, assume that the checks wrote them, and rerun only those that have no
        commands.
        """
        for _ in range(2):
            self._verify({pack.id})
            if (files := self._files(campaign, pack)) == fingerprint.files:
                return fingerprint
            fingerprint = fingerprint._replace(files=files)
        self._verify({quest.id for quest in pack.quests if not runs_commands(quest)})
        return fingerprint

    def _verify(self, only: set[str]) -> None:
        record_progress.verify(
            self._board, cancel=self._stop, only=only, on_progress=lambda _: self._publish()
        )

    def _logs(self) -> str:
        home = self._board.home
        logs = file_stamp(paths.progress_log(home)), file_stamp(paths.agent_event_log(home))
        return _digest([logs, library_stamp(home), folders.setup(home)])

    def _files(self, campaign: Campaign, pack: Pack) -> str:
        home = self._board.home.absolute()
        agent, folder = paths.agent_dir(home), checked_folder(home, campaign, pack)
        roots = {folder, agent} - {home}
        skipped = {home, agent / "garnish", agent / "sessions", folder / ".git" / "objects"}
        found = [each for root in roots for each in _walk(str(root), set(map(str, skipped)))]
        return _digest([_home_stamps(home), sorted(found)])


def _home_stamps(home: Path) -> list[tuple[str, Stamp]]:
    """Quests and runs are saved by renaming, which the stamp of their folder shows."""
    with suppress(OSError):
        entries = (path for path in home.iterdir() if path.name not in ("cache", "sessions"))
        return sorted((path.name, file_stamp(path)) for path in entries)
    return []


def _walk(root: str, skipped: set[str]) -> Iterator[tuple[str, Stamp]]:
    waiting = [root]
    while waiting:
        with suppress(OSError), os.scandir(waiting.pop()) as entries:
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    yield entry.path, stamp_of(entry.stat(follow_symlinks=False))
                elif entry.path not in skipped:
                    yield entry.path, ()
                    if entry.name not in _UNWATCHED:
                        waiting.append(entry.path)


def _digest(facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()
