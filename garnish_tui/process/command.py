"""The one way to start a program: a gate, a set-up, an agent or a helper."""

import os
import selectors
import time
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from garnish_tui.base.git import HOOK_VARIABLES
from garnish_tui.process.job import POLL_SECONDS, Job
from garnish_tui.process.output import Output
from garnish_tui.process.supervised import Supervisor, supervised

DRAIN_SECONDS = 1.0  # The longest that output is read for after its program has ended.
_FLOOD_SECONDS = 0.004


@dataclass(frozen=True)
class Command:
    argv: Sequence[str]
    folder: Path
    # These add to our own, and None takes one away.
    variables: Mapping[str, str | None] = field(default_factory=dict)

    def start(self, files: Sequence[int]) -> AbstractContextManager[Supervisor]:
        """Start it with these three files as its stdin, stdout and stderr.

        Leaving the block without its exit code ends all that it started, and so does our death.
        """
        merged = {**os.environ, **dict.fromkeys(HOOK_VARIABLES), **self.variables}
        environment = {name: value for name, value in merged.items() if value is not None}
        return supervised(self.argv, self.folder, environment, files)

    def run(
        self,
        job: Job,
        stdout: Output | None = None,
        stderr: Output | None = None,
        stdin: IO[bytes] | None = None,
    ) -> int:
        """The exit code. ``stdout`` defaults to the job's output, and ``stderr`` to ``stdout``.

        A cancelled job ends every process that the program started, and raises ``Unfinished``.
        If the program ends by itself, only its group ends with it.
        """
        job.raise_if_cancelled()
        with ExitStack() as ours, selectors.DefaultSelector() as streams:
            with ExitStack() as theirs:

                def pipe_to(output: Output) -> int:
                    reading, writing = os.pipe()
                    ours.callback(os.close, reading)
                    theirs.callback(os.close, writing)
                    streams.register(reading, selectors.EVENT_READ, output)
                    return writing

                source = stdin or theirs.enter_context(Path(os.devnull).open("rb"))
                out = pipe_to(stdout or job.output)
                errors = pipe_to(stderr) if stderr else out
                program = ours.enter_context(self.start([source.fileno(), out, errors]))
            streams.register(program.connection, selectors.EVENT_READ)
            while program.connection not in _pump(streams, POLL_SECONDS):
                job.raise_if_cancelled()
            streams.unregister(program.connection)
            code = program.exit_code()
            drained = time.monotonic() + DRAIN_SECONDS
            while _pump(streams, 0) and time.monotonic() < drained:
                pass
        return code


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
