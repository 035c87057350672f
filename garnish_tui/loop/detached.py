"""Running ``garnish quest loop`` as a process that outlives the one that starts it."""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import IO

from garnish_tui.agents.adapter import NAMES, adapter_for
from garnish_tui.agents.running_loops import is_driven
from garnish_tui.agents.sessions import own_sessions
from garnish_tui.base.errors import Refusal
from garnish_tui.base.own_command import own_command
from garnish_tui.board.board import Board
from garnish_tui.loop.decide import Decision
from garnish_tui.loop.night import Night
from garnish_tui.process.job import POLL_SECONDS, Job

_TAIL_BYTES = 16 * 1024


def start_detached(
    board: Board,
    key: str,
    folder: Path,
    job: Job,
    on_end: Callable[[Decision], None],
    night: Night | None = None,
) -> None:
    """Returns once the loop has a session, and raises ``Refusal`` if it ends without one.

    ``on_end`` is called from another thread, if this process is still there.
    """
    board.person_only("start a loop")
    earlier = _loops_on(board, key)
    # A file, unlike a pipe, can still be written after this process has gone. Nobody would
    # trim it, so the loop is quiet.
    result = tempfile.TemporaryFile()  # noqa: SIM115
    errors = tempfile.TemporaryFile()  # noqa: SIM115
    garnish = [*own_command(), f"--home={board.home.absolute()}"]
    options = [f"--cwd={folder}", *(["--night", *map(str, night)] if night else [])]
    # It is no `Command`, since a supervisor would end it together with this process.
    process = subprocess.Popen(
        [*garnish, "quest", "loop", "--json", "--quiet", *options, "--", key],
        stdin=subprocess.DEVNULL,
        stdout=result,
        stderr=errors,
        cwd=folder,
        env=_persons_environment(),
        start_new_session=True,
    )

    def ending() -> Decision:
        with result, errors:
            return _ending(process.wait(), _tail(result), _tail(errors))

    while True:
        has_ended = process.poll() is not None
        if _loops_on(board, key) - earlier:
            break
        if has_ended:
            raise Refusal(ending().summary)
        if job.cancel.wait(POLL_SECONDS):
            process.terminate()
            ending()
            raise Refusal("the loop was cancelled")
    Thread(target=lambda: on_end(ending()), name="loop", daemon=True).start()


def _loops_on(board: Board, key: str) -> set[str]:
    return {each.id for each in own_sessions(board.home) if is_driven(each) and each.quest == key}


def _persons_environment() -> dict[str, str]:
    """A terminal can inherit an agent's marker, which would count in a detached process."""
    markers = {marker[0] for name in NAMES if (marker := adapter_for(name).MARKER)}
    return {name: value for name, value in os.environ.items() if name not in markers}


def _tail(file: IO[bytes]) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
    return file.read().decode(errors="replace")


def _ending(exit_code: int, result: str, errors: str) -> Decision:
    with suppress(ValueError, KeyError):
        report = json.loads(result)
        return Decision(report["stop"], report["summary"])
    if exit_code < 0 or not errors.strip():
        return Decision("failed", f"the loop's process ended unexpectedly (exit {exit_code})")
    return Decision("failed", errors.strip().splitlines()[-1].removeprefix("Error: "))
