"""What is kept of a bench's runs: their results by all that they depend on, and their times."""

from collections.abc import Sequence
from pathlib import Path

from garnish_tui.attempts.included import included_files
from garnish_tui.attempts.locks import short_hash
from garnish_tui.base import disk_cache, paths
from garnish_tui.base.file_stamp import file_stamp
from garnish_tui.board.board import Board
from garnish_tui.board.confinement import why_unconfined
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.git.checkouts import common_folder
from garnish_tui.git.history import tree_of
from garnish_tui.git.run import try_git
from garnish_tui.proof.checkout import Origin
from quests_store.model import Gate

_FORMAT = 3  # Raise it when runs that were kept before must no longer count.
_BASE = "GARNISH_BASE"


class KeptRuns:
    """The place of one suite's runs on one tree. Any quest that asks the same finds them."""

    def __init__(
        self,
        board: Board,
        origin: Origin,
        commit: str,
        gates: Sequence[Gate],
        subfolder: str,
        set_up_for: str,
        only: Sequence[str] | None = None,
    ) -> None:
        self._origin = origin
        self._gates = gates
        self._checks = [gate.check.strip() for gate in gates]
        self._tree = tree_of(origin.repository, commit)
        source = origin.source or origin.repository
        included = [(name, file_stamp(source / name)) for name in included_files(source)]
        files = (self._tree, origin.setup_of(set_up_for), subfolder, included, only)
        sandbox = why_unconfined(board) or origin.project.sandbox.line
        # A gate's run depends on the gates before it too.
        leading = (self._checks[: n + 1] for n in range(len(gates)))
        stamps = [f"{_FORMAT} {files} {sandbox} {checks}" for checks in leading]
        self._places = [(paths.cache(board.home, "old-runs", short_hash(s)), s) for s in stamps]

    def place_for(self, about: str) -> tuple[Path, str]:
        """For something else that depends on all that these runs do."""
        file, stamp = self._places[-1]
        stamp += f" {about}"
        return file.with_name(short_hash(stamp)), stamp

    def load(self) -> list[Run] | None:
        records = [disk_cache.load(*place) for place in self._places]
        if not all(records):
            return None
        if any(record["base"] != self._origin.base for record in records) and self._reads_base():
            return None
        return [*map(Run.from_record, (gate.name for gate in self._gates), records)]

    def save(self, runs: Sequence[Run], *, reds_too: bool = False) -> None:
        """Only a red that has repeated may be kept."""
        for place, run in zip(self._places, runs, strict=True):
            if run.verdict.status == "pass" or (reds_too and run.verdict.status == "fail"):
                more = {"tests": run.tests, "base": self._origin.base}
                disk_cache.save(*place, run.to_record() | more)

    def _reads_base(self) -> bool:
        """Gates are told the base. It can matter only where something names that variable."""
        if any(_BASE in text for text in (*self._checks, self._origin.project.setup)):
            return True
        return try_git(self._origin.repository, "grep", "-qF", _BASE, self._tree).code != 1


class LastTime:
    """How long one kind of run took in this repository."""

    def __init__(self, board: Board, origin: Origin, kind: object) -> None:
        self._stamp = f"{common_folder(origin.repository)} {kind}"
        self._file = paths.cache(board.home, "run-times", short_hash(self._stamp))

    def load(self) -> float:
        return float(disk_cache.load(self._file, self._stamp) or 0)

    def save(self, runs: Sequence[Run]) -> None:
        disk_cache.save(self._file, self._stamp, sum(run.verdict.seconds for run in runs))
