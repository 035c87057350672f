"""A small program that runs commands for Garnish, one at a time, and can end all that they start.

It is a process of its own so that it can act when Garnish is killed outright, and because only
an ancestor can adopt a command's orphans. Its connection closing is the order to end them. It
runs as a script, with the standard library alone. It stays outside the sandbox: it loads the
sandbox's library once, and each confined command applies it between fork and exec.
"""


# Importing pathlib would delay the first gate.
# ruff: noqa: PTH110, PTH112, PTH123, PTH208

import marshal
import os
import select
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from types import ModuleType

GRACE_SECONDS = 1.0  # Between SIGTERM and SIGKILL.
GIVE_UP_SECONDS = 5.0  # Another user's process, or one stuck in the kernel, cannot be killed.
_DETACH_SECONDS = 0.05
_STEP_SECONDS = 0.005
_HEADER_BYTES = 4
_PR_CAPBSET_DROP = 24
_PR_SET_CHILD_SUBREAPER = 36
_CAP_SYS_ADMIN = 21
_CAP_PERFMON = 38
_CONFINE_TRIES = 20

Grants = tuple[str, list[str], list[str]]  # The library's file, and the paths to read and to write.


def send(connection: socket.socket, *message: object, files: Sequence[int] = ()) -> None:
    body = marshal.dumps(message)  # type: ignore[arg-type]
    header = len(body).to_bytes(_HEADER_BYTES)
    if files:
        socket.send_fds(connection, [header], files)
    connection.sendall(body if files else header + body)


def receive(connection: socket.socket) -> tuple[tuple, list[int]]:  # type: ignore[type-arg]
    """A message and the files sent with it. Raises EOFError once the other side is gone."""
    try:
        header, files, _, _ = socket.recv_fds(connection, _HEADER_BYTES, 4)
        size, body = int.from_bytes(header), b""
        while len(body) < size and (chunk := connection.recv(size - len(body))):
            body += chunk
    except ConnectionError:
        raise EOFError from None
    return marshal.loads(body), files


class AdoptedTree:
    """A command's processes on Linux, where each orphan among them becomes our child.

    Ending our children until there are none thus ends them all. A child's id cannot be reused
    before we reap it, so no signal reaches a stranger.
    """

    def __init__(self) -> None:
        self.environment: dict[bytes, bytes] = {}

    def members(self, leader: int) -> set[int]:
        children = set()
        for name in filter(str.isdigit, os.listdir("/proc")):
            with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as stat:
                if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                    children.add(int(name))
        return children


class ListedTree:
    """A command's processes elsewhere, as ``ps`` shows them.

    They are those in its session, those that inherited its variable, and their descendants.
    """

    def __init__(self) -> None:
        self._variable = f"GARNISH_RUN_{os.urandom(8).hex()}".encode()
        self.environment = {self._variable: b"1"}
        self._known: set[tuple[int, bytes]] = set()  # The start time tells a reused id apart.

    def members(self, leader: int) -> set[int]:
        listing = ["/bin/ps", "axeww", "-o", "pid=,ppid=,stat=,lstart=,command="]
        lines = subprocess.run(listing, capture_output=True, env={}, check=False).stdout
        parents, started, found = {}, {}, set()
        for line in lines.splitlines():
            with suppress(ValueError, OSError):
                number, parent, state, *rest = line.split(maxsplit=8)
                if state.startswith(b"Z"):
                    continue
                pid = int(number)
                parents[pid], started[pid] = int(parent), b" ".join(rest[:5])
                known = (pid, started[pid]) in self._known
                if known or self._variable in line or os.getsid(pid) == leader:
                    found.add(pid)
        while more := {pid for pid, parent in parents.items() if parent in found} - found:
            found |= more
        self._known |= {(pid, started[pid]) for pid in found}
        return found


def serve(connection: socket.socket, adopts: bool) -> None:
    signals, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    while True:
        _wait(connection, signals)
        if _is_readable(connection):
            order, files = receive(connection)
            _run(connection, signals, AdoptedTree() if adopts else ListedTree(), order, files)
            for lock in files[3:]:  # It is held for as long as the command runs.
                os.close(lock)


def _run(
    connection: socket.socket,
    signals: int,
    tree: AdoptedTree | ListedTree,
    order: tuple,  # type: ignore[type-arg]
    files: list[int],
) -> None:
    argv, folder, environment, grants = order
    try:
        child = subprocess.Popen(
            argv,
            cwd=folder,
            env=environment | tree.environment,
            stdin=files[0],
            stdout=files[1],
            stderr=files[2],
            start_new_session=True,
            preexec_fn=_confiner(*grants) if grants else None,
        )
    except (ImportError, subprocess.SubprocessError) as error:
        why = error if isinstance(error, ImportError) else "the system refused it"
        send(connection, f"the sandbox: {why}")
        return
    except OSError as error:
        send(connection, f"{os.fsdecode(error.filename or argv[0])}: {error.strerror}")
        return
    except ValueError as error:
        send(connection, f"{os.fsdecode(argv[0])!r}: {error}")
        return
    finally:
        for file in files[:3]:
            os.close(file)
    try:
        send(connection, "")
        while child.returncode is None:
            _wait(connection, signals)
            if _is_readable(connection):
                raise EOFError
            _reap(child)
        _end_group(child)
        left_daemons = _reap(child)
        send(connection, child.returncode, left_daemons)
        if left_daemons:
            receive(connection)  # Garnish confirms that it saw the command end by itself.
    except BaseException:
        _end_tree(child, tree)
        raise
    if left_daemons:
        sys.exit()  # The system adopts them, so they are no part of the next command's tree.


def _confiner(library: str, readable: list[str], writable: list[str]) -> Callable[[], None]:
    nono = _load(library)
    if not nono.is_supported():
        raise ImportError(nono.support_info().details)
    modes = ((readable, nono.AccessMode.READ), (writable, nono.AccessMode.READ_WRITE))

    def apply() -> None:
        allowed = nono.CapabilitySet()
        for paths, mode in modes:
            for path in paths:
                with suppress(OSError, ValueError, RuntimeError):  # It is gone, or not ours to see.
                    (allowed.allow_path if os.path.isdir(path) else allowed.allow_file)(path, mode)
        nono.apply(allowed)

    def confine() -> None:
        if os.geteuid() == 0:  # With either, root reads Garnish's variables in /proc.
            _prctl(_PR_CAPBSET_DROP, _CAP_SYS_ADMIN)
            _prctl(_PR_CAPBSET_DROP, _CAP_PERFMON)
        # The library fails if a path goes while it works, as those in /tmp do.
        for _ in range(_CONFINE_TRIES):
            with suppress(OSError, RuntimeError):
                return apply()
        return apply()

    return confine


@cache
def _load(library: str) -> ModuleType:
    from importlib.machinery import ExtensionFileLoader, ModuleSpec

    loader = ExtensionFileLoader("nono_py._nono_py", library)
    module = loader.create_module(ModuleSpec(loader.name, loader, origin=library))
    loader.exec_module(module)
    return module


def _wait(connection: socket.socket, signals: int) -> None:
    """Until there is a message, or a child has ended."""
    waiting = select.poll()
    for file in (connection.fileno(), signals):
        waiting.register(file, select.POLLIN)
    if signals in dict(waiting.poll()) and signal.SIGTERM in os.read(signals, 4096):
        sys.exit()


def _is_readable(connection: socket.socket) -> bool:
    waiting = select.poll()
    waiting.register(connection, select.POLLIN)
    return bool(waiting.poll(0))


def _reap(child: subprocess.Popen[bytes]) -> bool:
    """Collect the children that have ended, and say whether any is still running."""
    try:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == child.pid and child.returncode is None:
                child.returncode = os.waitstatus_to_exitcode(ended[1])
    except ChildProcessError:
        return False
    return True


def _end_group(child: subprocess.Popen[bytes]) -> None:
    """End what is left in the command's group, after a moment for a daemon to leave it."""
    deadline = time.monotonic() + _DETACH_SECONDS
    with suppress(ProcessLookupError, PermissionError):
        while time.monotonic() < deadline:
            os.killpg(child.pid, 0)  # Once the group is empty, its id is not ours to signal.
            time.sleep(_STEP_SECONDS)
            _reap(child)
        os.killpg(child.pid, signal.SIGTERM)
        os.killpg(child.pid, signal.SIGKILL)


def _end_tree(child: subprocess.Popen[bytes], tree: AdoptedTree | ListedTree) -> None:
    started, asked = time.monotonic(), set[int]()
    while (waited := time.monotonic() - started) < GIVE_UP_SECONDS:
        try:
            members = tree.members(child.pid)
        except OSError:  # Processes cannot be listed here, but the command's group is known.
            members = {child.pid} if child.returncode is None else set()
        if waited < GRACE_SECONDS:
            _signal(members - asked, signal.SIGTERM, asked)
        else:
            _signal(members, signal.SIGKILL, set())
        if not _reap(child) and not members:
            return
        time.sleep(_STEP_SECONDS * 4)


def _signal(pids: set[int], number: int, reached: set[int]) -> None:
    """Signal each process once, with the group that it leads. ``reached`` gains their ids.

    Many programs take a second SIGTERM as an order to skip their cleaning up.
    """
    groups = {}
    for pid in pids:
        with suppress(OSError):
            groups[pid] = os.getpgid(pid)
    leaders = {pid for pid, group in groups.items() if pid == group}
    for pid, group in groups.items():
        with suppress(OSError):
            if pid in leaders:
                os.killpg(pid, number)
            elif group not in leaders and group not in reached:
                os.kill(pid, number)
    reached |= pids


def _adopt_orphans() -> bool:
    return os.path.exists("/proc/self/stat") and _prctl(_PR_SET_CHILD_SUBREAPER, 1)


def _prctl(option: int, value: int) -> bool:
    if sys.platform != "linux":
        return False
    try:
        import ctypes

        arguments = map(ctypes.c_ulong, (value, 0, 0, 0))
        return bool(ctypes.CDLL(None).prctl(option, *arguments) == 0)
    except (ImportError, OSError, AttributeError):
        return False


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):
        serve(socket.socket(fileno=int(sys.argv[-1])), _adopt_orphans())
