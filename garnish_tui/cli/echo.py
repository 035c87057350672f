"""Showing another program's output as it arrives."""

import codecs

from garnish_tui.base.text import without_escapes
from garnish_tui.cli import output
from garnish_tui.process.output import Output

_LONGEST_LINE = 8192


class Echo(Output):
    """Copies a program's output to stderr, line by line and without escape sequences."""

    def __init__(self) -> None:
        super().__init__()
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._rest = ""

    def feed(self, chunk: bytes) -> None:
        super().feed(chunk)
        *lines, self._rest = (self._rest + self._decoder.decode(chunk)).split("\n")
        if lines:
            output.note("\n".join(f"│ {without_escapes(line)}" for line in lines))
        if len(self._rest) > _LONGEST_LINE:
            self.flush()

    def flush(self) -> None:
        if self._rest:
            output.note(f"│ {without_escapes(self._rest)}")
        self._rest = ""
