"""The lab's process, and the limits on its memory and time."""

import mmap
import socket
import subprocess
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread

from garnish_tui.base.own_command import own_command

MOST_BYTES = 2**30
_HAS_PROC = Path("/proc/self/statm").exists()
_CHECK_SECONDS = 0.05 if _HAS_PROC else 0.25


class LabProcess:
    """A thread watches it, because a command line runs no event loop between two lines.

    Memory is measured rather than capped with ``setrlimit``, which would count the large stack
    that bashkit reserves for each core.
    """

    def __init__(self, end: socket.socket) -> None:
        self.fault = "it crashed"  # Why it has ended, if it has.
        self._checks = 0
        self._deadline: float | None = None
        self._ending = Event()
        self._process = subprocess.Popen(
            [*own_command("garnish_tui.learn.labs.child.server"), str(end.fileno())],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[end.fileno()],
            start_new_session=True,  # The terminal's Ctrl-C is for Garnish, which passes it on.
        )
        Thread(target=self._watch, name="watching the lab", daemon=True).start()

    def allow(self, seconds: float | None) -> None:
        """End the process after this long, or with None, never.

        Time is counted in checks, so that it stands still while Garnish is suspended.
        """
        self._deadline = None if seconds is None else self._checks + seconds / _CHECK_SECONDS

    def end(self) -> None:
        self._ending.set()
        with self._process:
            self._process.kill()

    def _watch(self) -> None:
        try:
            while not self._ending.wait(_CHECK_SECONDS) and self._process.poll() is None:
                self._checks += 1
                if _resident_bytes(self._process.pid) > MOST_BYTES:
                    self.fault = "it ran out of memory"
                    return
                if (deadline := self._deadline) is not None and self._checks > deadline:
                    self.fault = "a command would not stop"
                    return
        finally:
            self._process.kill()


def _resident_bytes(pid: int) -> int:
    with suppress(OSError, ValueError, IndexError):  # It has just ended.
        if _HAS_PROC:
            return int(Path(f"/proc/{pid}/statm").read_bytes().split()[1]) * mmap.PAGESIZE
        listed = subprocess.run(["ps", "-o", "rss=", "-p", str(pid)], capture_output=True)
        return int(listed.stdout) * 1024
    return 0
