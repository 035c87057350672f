"""Starting a program under a supervisor, which can end its whole process tree."""

import atexit
import os
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from garnish_tui.process import supervisor
from garnish_tui.process.job import Unfinished

_MOST_IDLE = 4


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
    ) -> None:
        words = [*map(os.fsencode, argv)]
        variables = {os.fsencode(name): os.fsencode(value) for name, value in environment.items()}
        self.is_busy = True
        with _unless_lost():
            supervisor.send(
                self.connection, words, os.fsencode(folder.absolute()), variables, files=files
            )
            (fault,), _ = supervisor.receive(self.connection)
        if fault:
            self.is_busy = False
            raise Unfinished(f"cannot start {fault}")

    def exit_code(self) -> int:
        """Wait for the program to end. Daemons that it left, outside its group, live on."""
        with _unless_lost():
            (code, left_daemons), _ = supervisor.receive(self.connection)
            if left_daemons:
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


@contextmanager
def supervised(
    argv: Sequence[str], folder: Path, environment: Mapping[str, str], files: Sequence[int]
) -> Iterator[Supervisor]:
    """Only ``Command.start`` calls this."""
    try:
        chosen = _idle_supervisor() or Supervisor()
    except OSError as error:
        raise Unfinished(f"cannot start {error.filename or argv[0]}: {error.strerror}") from None
    try:
        chosen.start(argv, folder, environment, files)
        yield chosen
    finally:
        if chosen.is_usable and len(_idle) < _MOST_IDLE:
            _idle.append(chosen)
        else:
            chosen.close()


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
