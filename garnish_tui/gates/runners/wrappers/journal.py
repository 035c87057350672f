"""What a wrapper is asked, and the file in which it answers: one line of JSON for each test."""

import json
import os
import signal
import sys
import tempfile
from pathlib import Path
from typing import NoReturn, TextIO

ASKED = "asked.json"
END = "end\n"  # The last line of a run that did not stop early.


class Journal:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        asked = json.loads(Path(folder, ASKED).read_bytes())
        self.top = Path(asked["top"])
        self.only: list[str] | None = asked["only"]
        self.stopped = False
        self._file: TextIO | None = None

    def add(self, name: str, outcome: str, message: str = "", file: Path | None = None) -> None:
        self._write(json.dumps([name, outcome, message.strip()[:200], str(file or "")]) + "\n")

    def end(self) -> None:
        self._write("" if self.stopped else END)

    def _write(self, text: str) -> None:
        if self._file is None:
            self._file = os.fdopen(tempfile.mkstemp(".jsonl", dir=self._folder)[0], "w")
        self._file.write(text)
        self._file.flush()


def show(text: str, stream: TextIO = sys.stdout) -> None:
    """A reader such as ``grep -q`` may leave early, and the tests must still be counted."""
    try:
        stream.buffer.write(text.encode(errors="replace"))
        stream.buffer.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def hand_over(program: str, arguments: list[str]) -> NoReturn:
    """It runs no tests itself, but may start the program again, as ``cargo xtask test`` does."""
    os.environ.pop("GARNISH_RUN", None)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that is inherited.
    os.execv(program, [program, *arguments])


def leave(code: int) -> None:
    """End as the real program did. A shell tells a signal as 128 and its number."""
    sys.exit(code if code >= 0 else 128 - code)
