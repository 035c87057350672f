"""Time a program in a real pseudo-terminal, by waiting for expected text in its output."""

import os
import re
import select
import subprocess
import termios
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter
from typing import Self

SIZE = (48, 160)
PATIENCE = 300


class Running:
    """A program whose raw output is searched. Emulating a terminal would distort the times."""

    def __init__(self, command: Sequence[str]) -> None:
        self._fd, far_end = os.openpty()
        termios.tcsetwinsize(self._fd, SIZE)
        self.restart()
        self._process = subprocess.Popen(command, preexec_fn=lambda: os.login_tty(far_end))
        os.close(far_end)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()
        os.close(self._fd)

    def restart(self) -> None:
        """Count time and output from now."""
        self.written, self._started = b"", perf_counter()

    def press(self, key: str) -> None:
        self.restart()
        self.type(key)

    def type(self, keys: str) -> None:
        os.write(self._fd, keys.encode())

    def shows(self, *patterns: str) -> float:
        """Wait until the output matches every pattern. Return the seconds since `restart`."""
        while not all(re.search(pattern.encode(), self.written) for pattern in patterns):
            if perf_counter() - self._started > PATIENCE:
                raise TimeoutError(f"never showed {patterns}: {self.written[-2000:]!r}")
            self._read(1)
        return perf_counter() - self._started

    def rest(self, seconds: float) -> None:
        until = perf_counter() + seconds
        while (left := until - perf_counter()) > 0:
            self._read(left)

    @property
    def megabytes(self) -> float:
        return int(self._proc("statm").split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20

    @property
    def cpu_seconds(self) -> float:
        """The CPU time of all the program's threads, and of its children that have ended."""
        ticks = self._proc("stat").rpartition(")")[2].split()[11:15]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

    def _proc(self, name: str) -> str:
        return Path(f"/proc/{self._process.pid}/{name}").read_text()

    def _read(self, seconds: float) -> None:
        if select.select([self._fd], [], [], seconds)[0]:
            try:
                self.written += os.read(self._fd, 1 << 16)
            except OSError:
                last_words = self.written[-4000:].decode(errors="replace")
                raise RuntimeError(f"it ended with {self._process.wait()}: {last_words}") from None


def seconds_to_run(command: Sequence[str], stdin: str = "") -> float:
    started = perf_counter()
    done = subprocess.run(command, input=stdin, capture_output=True, text=True)
    if done.returncode or done.stderr:
        raise RuntimeError(f"{command} failed: {done.stderr}")
    return perf_counter() - started
