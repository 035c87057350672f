"""Running a quest's auto gates."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from threading import Event

from garnish_tui.board import runs
from garnish_tui.board.board import Board
from garnish_tui.board.runs import Run
from garnish_tui.gates.check import BadCheck, Site, run_check
from garnish_tui.gates.grammar import parse_check
from garnish_tui.gates.output import Output
from garnish_tui.gates.verdict import Verdict


@dataclass
class Progress:
    """A check under way. It lives in memory only, so a killed runner leaves no trace of it."""

    cancel: Event = field(default_factory=Event)
    gate: str = ""  # Empty while the check waits for its turn.
    waiting: tuple[str, ...] = ()
    started: datetime | None = None
    output: Output = field(default_factory=Output)


def check(
    board: Board,
    name: str,
    *,
    folder: Path | None = None,
    progress: Progress | None = None,
    on_run: Callable[[Run], None] | None = None,
) -> list[Run]:
    """Run the auto gates in order, recording each verdict as it comes."""
    quest, progress = board.load(name), progress or Progress()
    folder = folder or board.cwd
    gates = [gate for gate in quest.gates if gate.type == "auto"]
    finished = []
    for position, gate in enumerate(gates):
        if progress.cancel.is_set():
            break
        progress.output, progress.started = Output(), board.clock()
        progress.gate = gate.name
        progress.waiting = tuple(later.name for later in gates[position + 1 :])
        try:
            site = Site(folder, cancel=progress.cancel, output=progress.output)
            verdict = run_check(parse_check(gate.check), site)
        except BadCheck as error:
            verdict = Verdict("error", str(error))
        ran_at = board.clock().astimezone(UTC).isoformat().replace("+00:00", "Z")
        finished.append(Run(gate.name, gate.check, verdict, ran_at, str(folder)))
        runs.record(board.home, quest.id, finished[-1])
        if on_run:
            on_run(finished[-1])
    return finished
