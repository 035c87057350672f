"""A program in a real pseudo-terminal, and the screen that it draws there."""

import os
import re
import select
import subprocess
import termios
import time

import pyte

from tests.support.cli import GARNISH

ENTER, ESCAPE = "\r", "\x1b"
# pyte does not know the kitty keyboard protocol, and would draw its requests as text.
_KITTY = re.compile(rb"\x1b\[[<>=][\d;]*u")


class Terminal:
    """Use it in a ``with`` block, which ends the program if it is still running."""

    def __init__(self, command=GARNISH, size=(160, 48), **options):
        self.output = bytearray()  # All that the program wrote, escape sequences included.
        self._screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self._screen)
        self._fd, far_end = os.openpty()
        self.resize(*size)
        # Not the inherited one: readline puts COLUMNS and LINES there behind Python's back.
        options.setdefault("env", os.environ)
        try:
            self.process = subprocess.Popen(
                command, preexec_fn=lambda: os.login_tty(far_end), **options
            )
        finally:
            os.close(far_end)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.close()
        self.process.wait()

    @property
    def screen(self):
        cells, columns = self._screen.buffer, range(self._screen.columns)
        rows = ("".join(cells[y][x].data for x in columns) for y in range(self._screen.lines))
        return "\n".join(row.rstrip() for row in rows)

    @property
    def is_cooked(self):
        """Whether typing is echoed and read by the line, as a shell leaves it for a program."""
        cooked = termios.ECHO | termios.ICANON
        return termios.tcgetattr(self._fd)[3] & cooked == cooked

    def cell(self, x, y):
        return self._screen.buffer[y][x]

    def send(self, *keys):
        os.write(self._fd, "".join(keys).encode(errors="surrogateescape"))

    def resize(self, width, height):
        self._screen.resize(height, width)
        termios.tcsetwinsize(self._fd, (height, width))

    def close(self):
        """Hang up, as closing the window does."""
        if self._fd is not None:
            os.close(self._fd)
            self._fd = None

    def until(self, condition, seconds=30):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, f"never came true; the screen is\n{self.screen}"
            self._read()
        return result

    def sees(self, *texts):
        self.until(lambda: all(text in self.screen for text in texts))

    def stops_seeing(self, text):
        self.until(lambda: text not in self.screen)

    def exit_code(self):
        """Wait for the program to end, and take in its last output."""
        self.until(lambda: self.process.poll() is not None)
        while self._read():
            pass
        return self.process.returncode

    def _read(self):
        if not select.select([] if self._fd is None else [self._fd], [], [], 0.01)[0]:
            return False
        try:
            written = os.read(self._fd, 65536)
        except OSError:  # How Linux says that the far end has closed.
            return False
        self.output += written
        self._stream.feed(_KITTY.sub(b"", written))
        return bool(written)
