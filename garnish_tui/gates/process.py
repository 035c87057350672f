"""Running a program so that nothing it starts outlives the run."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event
from typing import IO

from garnish_tui.base.git import HOOK_VARIABLES
from garnish_tui.gates.output import Output

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 1.0
_FLOOD_SECONDS = 0.004


class Unfinished(Exception):
    """The program did not run to its end: it could not start, timed out or was cancelled."""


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

    ``environment`` adds to ours, and None takes a variable away.
    """
    variables = {**os.environ, **dict.fromkeys(HOOK_VARIABLES), **(environment or {})}
    try:
        child = subprocess.Popen(
            argv,
            cwd=folder,
            env={name: value for name, value in variables.items() if value is not None},
            stdin=stdin or subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if stderr else subprocess.STDOUT,
            start_new_session=True,
        )
    except OSError as error:
        raise Unfinished(f"cannot start {error.filename or argv[0]}: {error.strerror}") from None
    except ValueError as error:
        raise Unfinished(f"cannot start {argv[0]!r}: {error}") from None
    deadline = time.monotonic() + seconds
    with child, selectors.DefaultSelector() as streams:
        for pipe, output in ((child.stdout, stdout), (child.stderr, stderr)):
            if pipe:
                streams.register(pipe, selectors.EVENT_READ, output)
        with _group_of(child):
            while child.poll() is None:
                if cancel.is_set():
                    raise Unfinished("cancelled")
                if time.monotonic() > deadline:
                    raise Unfinished(f"timed out after {seconds:g} s")
                _pump(streams, _POLL_SECONDS if streams.get_map() else 0.002)
        drained = time.monotonic() + _GRACE_SECONDS
        while _pump(streams, 0) and time.monotonic() < drained:
            pass
    return child.returncode


def ending(code: int) -> str:
    return f"exit {code}" if code >= 0 else f"killed by signal {-code}"


def _pump(streams: selectors.BaseSelector, wait: float) -> bool:
    ready = streams.select(wait)
    for stream, _ in ready:
        if chunk := os.read(stream.fd, 65536):
            stream.data.feed(chunk)
            if stream.data.clipped:  # Slow a flood, which would occupy two cores.
                time.sleep(_FLOOD_SECONDS)
        else:
            streams.unregister(stream.fileobj)
    return bool(ready)


@contextmanager
def guarded(group: int) -> Iterator[None]:
    """Kill a process group on the way out, even if we are killed outright.

    The guard waits on a pipe that only we hold, so it acts as soon as we are gone.
    """
    with subprocess.Popen(
        ["/bin/sh", "-c", 'read _; kill -s KILL -- "-$0"', str(group)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ):
        yield


@contextmanager
def _group_of(child: subprocess.Popen[bytes]) -> Iterator[None]:
    """Give the child's group a moment to end by itself before the guard kills it."""
    with guarded(child.pid):
        try:
            yield
        finally:
            with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                os.killpg(child.pid, signal.SIGTERM)
                child.wait(_GRACE_SECONDS)
