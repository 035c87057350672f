"""The one way to start a program: a gate, a set-up, an agent or a helper."""

import atexit
import fcntl
import os
import selectors
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from garnish_tui.base.errors import explain
from garnish_tui.git.run import HOOK_VARIABLES
from garnish_tui.process import supervisor
from garnish_tui.process.command_log import note_command
from garnish_tui.process.job import POLL_SECONDS, Job, Unfinished
from garnish_tui.process.output import Output
from garnish_tui.process.sandbox import Policy

DRAIN_SECONDS = 1.0  # The longest that output is read for after its program has ended.
_FLOOD_SECONDS = 0.004
_MOST_IDLE = 4

_held: ContextVar[Sequence[int]] = ContextVar("held", default=())


@dataclass(frozen=True)
class Command:
    argv: Sequence[str]
    folder: Path
    # These add to our own, and None takes one away.
    variables: Mapping[str, str | None] = field(default_factory=dict)
    policy: Policy | None = None  # Without one it is not confined.
    log: Path | None = None  # Where to note that it ran.

    @contextmanager
    def start(self, files: Sequence[int]) -> Iterator["Supervisor"]:
        """Start it with these three files as its stdin, stdout and stderr.

        Leaving the block without its exit code ends all that it started, and so does our death.
        """
        if self.policy is None:
            with self._supervised(files, os.environ, None) as program:
                yield program
            return
        with TemporaryDirectory(prefix="garnish-", ignore_cleanup_errors=True) as name:
            inherited = self.policy.environment(Path(name))
            with self._supervised(files, inherited, self.policy.grants(Path(name))) as program:
                yield program

    @contextmanager
    def _supervised(
        self, files: Sequence[int], inherited: Mapping[str, str], grants: supervisor.Grants | None
    ) -> Iterator["Supervisor"]:
        merged = {**inherited, **dict.fromkeys(HOOK_VARIABLES), **self.variables}
        environment = {name: value for name, value in merged.items() if value is not None}
        if self.log:
            note_command(self.log, self.argv, self.folder, environment, confined=bool(grants))
        try:
            chosen = _idle_supervisor() or Supervisor()
        except OSError as error:
            raise Unfinished(f"cannot start {self.argv[0]}: {explain(error)}") from None
        try:
            chosen.start(self.argv, self.folder, environment, [*files, *_held.get()], grants)
            yield chosen
        finally:
            if chosen.is_usable and len(_idle) < _MOST_IDLE:
                _idle.append(chosen)
            else:
                chosen.close()

    def run(
        self,
        job: Job,
        stdout: Output | None = None,
        stderr: Output | None = None,
        stdin: IO[bytes] | None = None,
        daemons: ExitStack | None = None,
    ) -> int:
        """The exit code. ``stdout`` defaults to the job's output, and ``stderr`` to ``stdout``.

        A cancelled job ends every process that the program started, and raises ``Unfinished``.
        If the program ends by itself, only its group ends with it. Its other processes live on,
        or else end when ``daemons`` is closed.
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
            code = program.exit_code(frees_daemons=daemons is None)
            drained = time.monotonic() + DRAIN_SECONDS
            while _pump(streams, 0) and time.monotonic() < drained:
                pass
            if daemons is not None and program.is_busy:
                daemons.push(ours.pop_all())
        return code


@contextmanager
def holding(path: Path) -> Iterator[None]:
    """Lock a file. If we are killed, it stays locked until the block's commands are gone too."""
    with path.open("ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        token = _held.set([lock.fileno()])
        try:
            yield
        finally:
            _held.reset(token)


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


class Supervisor:
    """Our side of a supervisor. ``connection`` turns readable when its program has ended."""

    def __init__(self) -> None:
        self.connection, theirs = socket.socketpair()
        self.is_busy = False
        # Its command line names neither our package nor our virtual environment, so it is still
        # there to clean up after `pkill -9 -f garnish`.
        python = os.path.realpath(sys.executable)
        with theirs, Path(supervisor.__file__).open("rb") as script:
            self._process = subprocess.Popen(
                [python, "-I", "-S", "-", "gate-supervisor", str(theirs.fileno())],
                cwd="/",
                stdin=script,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )

    @property
    def is_usable(self) -> bool:
        return not self.is_busy and self._process.poll() is None

    def start(
        self,
        argv: Sequence[str],
        folder: Path,
        environment: Mapping[str, str],
        files: Sequence[int],
        grants: supervisor.Grants | None = None,
    ) -> None:
        words = [*map(os.fsencode, argv)]
        variables = {os.fsencode(name): os.fsencode(value) for name, value in environment.items()}
        self.is_busy = True
        with _unless_lost():
            supervisor.send(
                self.connection,
                words,
                os.fsencode(folder.absolute()),
                variables,
                grants,
                files=files,
            )
            (fault,), _ = supervisor.receive(self.connection)
        if fault:
            self.is_busy = False
            raise Unfinished(f"cannot start {fault}")

    def exit_code(self, *, frees_daemons: bool = True) -> int:
        """Wait for the program to end. Freed daemons, outside its group, outlive ``close``."""
        with _unless_lost():
            (code, left_daemons), _ = supervisor.receive(self.connection)
            if left_daemons and frees_daemons:
                supervisor.send(self.connection)
        self.is_busy = left_daemons
        return int(code)

    def close(self) -> None:
        """End the supervisor, and the whole tree of a program that is still running."""
        with self.connection, suppress(OSError):
            self.connection.shutdown(socket.SHUT_RDWR)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(supervisor.GIVE_UP_SECONDS + 1)


# A supervisor takes far longer to start than a small command, so it is used again.
_idle: list[Supervisor] = []
os.register_at_fork(after_in_child=_idle.clear)


def _idle_supervisor() -> Supervisor | None:
    with suppress(IndexError):
        while not (candidate := _idle.pop()).is_usable:
            candidate.close()
        return candidate
    return None


@atexit.register
def _close_idle() -> None:
    while idle := _idle_supervisor():
        idle.close()


@contextmanager
def _unless_lost() -> Iterator[None]:
    try:
        yield
    except (EOFError, ConnectionError):
        raise Unfinished("the process that supervised it was killed") from None
