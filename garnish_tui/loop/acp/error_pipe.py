"""Where an ACP agent's stderr goes. Only its end is ever wanted, to explain a failure."""

import os
from threading import Thread

from garnish_tui.process.command import DRAIN_SECONDS, read_chunk
from garnish_tui.process.output import Output

_KEPT_BYTES = 4096


class ErrorPipe:
    """A thread drains it, since the agent's event loop does not run between two turns."""

    def __init__(self) -> None:
        reading, writing = os.pipe()
        self.write_end = os.fdopen(writing, "wb")  # Close it once the agent has its own copy.
        self._said = Output(0, _KEPT_BYTES)
        self._reader = Thread(target=self._drain, args=[reading], name="agent stderr", daemon=True)
        self._reader.start()

    def last_line(self) -> str:
        """Call it once the agent has ended. The wait is bounded, as a daemon may hold the pipe."""
        self._reader.join(DRAIN_SECONDS)
        return self._said.last_line()

    def _drain(self, reading: int) -> None:
        while read_chunk(reading, self._said):
            pass
        os.close(reading)
