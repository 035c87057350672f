"""An ACP agent's output: the lines of the protocol, and all else that it prints."""

import asyncio
import os
from threading import Lock, Thread
from typing import Any

from garnish_tui.base.text import ESCAPE
from garnish_tui.process.command import DRAIN_SECONDS, read_chunk
from garnish_tui.process.output import Output

LONGEST_MESSAGE_MIB = 32
_KEPT_BYTES = 16 * 1024
_SHOWN_BYTES = 32 * 1024  # In each turn, or a flood would push the talk out of the transcript.


class Stderr(Output):
    """A thread drains it, since no event loop runs between two turns."""

    def __init__(self) -> None:
        super().__init__(0, _KEPT_BYTES)
        reading, writing = os.pipe()
        self.write_end = os.fdopen(writing, "wb")  # Close it once the agent has its own copy.
        self._lock = Lock()
        self._unshown = b""
        self._earlier = 0  # Its size at the end of the last turn.
        self._reader = Thread(target=self._drain, args=[reading], name="agent stderr", daemon=True)
        self._reader.start()

    def feed(self, chunk: bytes) -> None:
        with self._lock:
            room = _SHOWN_BYTES - (self.size - self._earlier)
            if room >= 0:
                self._unshown += chunk[:room]
                if len(chunk) > room:
                    self._unshown += b"\n[The rest is left out.]\n"
            super().feed(chunk)

    def take_unshown(self) -> bytes:
        with self._lock:
            unshown, self._unshown = self._unshown, b""
        return unshown

    def end_turn(self) -> None:
        self._earlier = self.size

    def read_to_the_end(self) -> None:
        """Call it once the agent has ended. The wait is bounded, as a daemon may hold the pipe."""
        self._reader.join(DRAIN_SECONDS)

    def last_words(self) -> str:
        """Those since the last turn."""
        new = self.size - self._earlier
        return self._tail[-new:].decode(errors="replace") if new else ""

    def _drain(self, reading: int) -> None:
        while read_chunk(reading, self):
            pass
        os.close(reading)


class Messages(asyncio.StreamReader):
    """The SDK would keep a line of any length, and drop one that begins with an escape."""

    def __init__(self, stderr: Stderr) -> None:
        super().__init__(limit=LONGEST_MESSAGE_MIB * 1024 * 1024)
        self._stderr = stderr
        self.is_flooded = False

    async def readuntil(self, separator: Any = b"\n") -> bytes:
        while True:
            try:
                line = await super().readuntil(separator)
            except asyncio.LimitOverrunError:
                self.is_flooded = True
                return b""  # To the SDK this is the end of the output.
            if b"\x1b" in line:
                line = ESCAPE.sub("", line.decode(errors="replace")).encode()
            if line.lstrip().startswith(b"{"):
                return line
            self._stderr.feed(line)  # It is meant for a person, as a request to log in is.
