"""Recording the runs of one check as they come.

Each write rewrites the runs of all the quest's gates. So a quest with many gates records them in
batches, and the time of a check does not grow with the square of their number.
"""

from contextlib import suppress
from pathlib import Path
from threading import Lock, Timer

from garnish_tui.base.errors import EXPECTED
from garnish_tui.board.verdicts import run_log
from garnish_tui.board.verdicts.run_log import Run

BATCHES = 20  # With no more gates than this, each run is written at once.
LONGEST_WAIT_SECONDS = 1.0  # A verdict must not wait for a slow gate that comes after it.


class RunRecorder:
    def __init__(self, home: Path, quest_id: str, gates: int) -> None:
        self._home, self._quest_id, self._batch = home, quest_id, gates / BATCHES
        self._waiting: list[Run] = []
        self._timer: Timer | None = None
        self._lock = Lock()

    def add(self, run: Run) -> None:
        with self._lock:
            self._waiting.append(run)
            if len(self._waiting) >= self._batch:
                self._write()
            elif self._timer is None:
                self._timer = Timer(LONGEST_WAIT_SECONDS, self._write_late)
                self._timer.start()

    def close(self) -> None:
        with self._lock:
            self._write()

    def _write_late(self) -> None:
        # After a failure the runs still wait, and the caller's next write reports it.
        with self._lock, suppress(*EXPECTED):
            self._write()

    def _write(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        run_log.record(self._home, self._quest_id, *self._waiting)
        self._waiting.clear()
