"""Where an ACP agent's stderr goes. Only its end is ever wanted, to explain a failure."""

import fcntl
import os
import tempfile

from garnish_tui.gates.output import Output

MOST_BYTES = 1024 * 1024
_KEPT_BYTES = 4096


class ErrorFile:
    """A file, since nobody would drain a pipe between two turns."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        fcntl.fcntl(self._file, fcntl.F_SETFL, os.O_APPEND)  # So that trimming leaves no hole.

    def fileno(self) -> int:
        return self._file.fileno()

    def close(self) -> None:
        self._file.close()

    def trim(self) -> None:
        if not self._file.closed and self._size() > MOST_BYTES:
            end = self._end()
            self._file.truncate(0)
            self._file.write(end)

    def last_line(self) -> str:
        said = Output(0, _KEPT_BYTES)
        said.feed(self._end())
        return said.last_line()

    def _size(self) -> int:
        return os.fstat(self.fileno()).st_size

    def _end(self) -> bytes:
        return os.pread(self.fileno(), _KEPT_BYTES, max(0, self._size() - _KEPT_BYTES))
