"""Running a program within a time limit, and collecting its output."""

import os
import selectors
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from threading import Event
from typing import IO

from garnish_tui.base.git import HOOK_VARIABLES
from garnish_tui.process.output import Output
from garnish_tui.process.supervised import Unfinished as Unfinished
from garnish_tui.process.supervised import supervised

DRAIN_SECONDS = 1.0  # The longest that output is read for after its program has ended.
_POLL_SECONDS = 0.05
_FLOOD_SECONDS = 0.004


def run(
    argv: Sequence[str],
    *,
    folder: Path,
    seconds: float,
    cancel: Event,
    stdout: Output,
    stderr: Output | None = None,
    stdin: IO[bytes] | None = None,
    environment: Mapping[str, str | None] | None = None,
) -> int:
    """The exit code. Without ``stderr`` the two streams merge.

    ``environment`` adds to ours, and None takes a variable away. A time-out or a cancel ends
    every process that the program started. If it ends by itself, only its group ends with it.
    """
    variables = environment_with(environment or {})
    with ExitStack() as ours, selectors.DefaultSelector() as streams:
        with ExitStack() as theirs:
            files = [(stdin or theirs.enter_context(Path(os.devnull).open("rb"))).fileno()]
            for output in (stdout, stderr) if stderr else (stdout,):
                reading, writing = os.pipe()
                ours.callback(os.close, reading)
                theirs.callback(os.close, writing)
                streams.register(reading, selectors.EVENT_READ, output)
                files.append(writing)
            files = files if stderr else [*files, files[1]]
            program = ours.enter_context(supervised(argv, folder, variables, files))
        deadline = time.monotonic() + seconds
        streams.register(program.connection, selectors.EVENT_READ)
        while program.connection not in _pump(streams, _POLL_SECONDS):
            if cancel.is_set():
                raise Unfinished("cancelled")
            if time.monotonic() > deadline:
                raise Unfinished(f"timed out after {seconds:g} s")
        streams.unregister(program.connection)
        code = program.exit_code()
        drained = time.monotonic() + DRAIN_SECONDS
        while _pump(streams, 0) and time.monotonic() < drained:
            pass
    return code


def environment_with(changes: Mapping[str, str | None]) -> dict[str, str]:
    merged = {**os.environ, **dict.fromkeys(HOOK_VARIABLES), **changes}
    return {name: value for name, value in merged.items() if value is not None}


def ending(code: int) -> str:
    return f"exit {code}" if code >= 0 else f"killed by signal {-code}"


def read_chunk(pipe: int, output: Output) -> bool:
    """Feed the output once. False means that the pipe has ended."""
    if not (chunk := os.read(pipe, 65536)):
        return False
    output.feed(chunk)
    if output.clipped:  # Slow a flood, which would occupy two cores.
        time.sleep(_FLOOD_SECONDS)
    return True


def _pump(streams: selectors.BaseSelector, wait: float) -> list[object]:
    """Feed each output from its pipe, and return every file that was ready."""
    ready = [stream for stream, _ in streams.select(wait)]
    for stream in ready:
        if stream.data is not None and not read_chunk(stream.fd, stream.data):
            streams.unregister(stream.fileobj)
    return [stream.fileobj for stream in ready]
