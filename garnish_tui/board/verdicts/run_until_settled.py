"""Getting a settled verdict from every auto gate, within a deadline."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from threading import Event, Thread
from typing import TypeVar

from garnish_tui.board.board import Board
from garnish_tui.board.verdicts import run_gates
from garnish_tui.board.verdicts.freshness import code_in
from garnish_tui.board.verdicts.gate_state import GateState, gate_states
from garnish_tui.board.verdicts.judged_folder import folder_or_here
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.process.job import Job

CI_POLL_SECONDS = 15.0
_TICK_SECONDS = 0.05
_WIND_DOWN_SECONDS = 3.0  # For a cancelled gate's processes to end.

Result = TypeVar("Result")


def settle(
    board: Board,
    name: str,
    folder: Path | None,
    job: Job,
    cancel: Event,
    deadline: float | None,
    keep_waiting: Callable[[], bool],
) -> list[GateState] | None:
    """None if it was cancelled or the deadline came. ``keep_waiting`` is asked while CI runs."""
    return before_deadline(
        lambda: _settled(board, name, folder, job, keep_waiting), job, cancel, deadline
    )


def before_deadline(
    task: Callable[[], Result], job: Job, cancel: Event, deadline: float | None
) -> Result | None:
    """None if it was cancelled or the deadline came. The job is stopped through ``job``."""
    outcome: Future[Result] = Future()

    def work() -> None:
        try:
            outcome.set_result(task())
        except Exception as error:
            outcome.set_exception(error)

    left = math.inf if deadline is None else max(0.0, deadline - time.monotonic())
    margin = min(_WIND_DOWN_SECONDS, left / 2)
    give_up = time.monotonic() + left - margin
    # A daemon, so that a check which ignores its cancellation cannot hold up a hook's exit.
    Thread(target=work, daemon=True).start()
    while not cancel.is_set() and time.monotonic() < give_up:
        if wait([outcome], _TICK_SECONDS).done:
            return None if job.cancel.is_set() else outcome.result()
    job.cancel.set()
    wait([outcome], margin * 0.7)
    return None


def _settled(
    board: Board,
    name: str,
    folder: Path | None,
    job: Job,
    keep_waiting: Callable[[], bool],
) -> list[GateState]:
    latest: dict[str, Run] = {}
    where = (folder or folder_or_here(board, name)).resolve()

    def run(names: set[str] | None) -> list[GateState]:
        runs = run_gates.check(
            board,
            name,
            folder=where,
            only=lambda gate: names is None or gate.name in names,
            job=job,
        )
        latest.update((each.gate, each) for each in runs)
        gates = [gate for gate in board.load(name).gates if gate.type == "auto"]
        return gate_states(gates, latest, code_in(board.home, where))

    gates = run(None)
    while True:
        # One gate may have outdated another, as a formatter does: that earns a second run.
        if outdated := {gate.gate.name for gate in gates if _is_outdated(gate)}:
            gates = run(outdated)
        pending = {gate.gate.name for gate in gates if gate.state == "pending"}
        if not pending or any(gate.state not in ("pass", "pending") for gate in gates):
            return gates
        if not keep_waiting() or job.cancel.wait(CI_POLL_SECONDS):
            return gates
        gates = run(pending)


def _is_outdated(gate: GateState) -> bool:
    return gate.run is None or (gate.state == "stale" and gate.run.verdict.status == "pass")
