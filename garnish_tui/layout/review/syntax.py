"""Highlighting a file a little at a time, and only as far as it is looked at."""

from collections.abc import Iterator, Sequence
from itertools import islice
from threading import Lock

from garnish_tui.layout.code import file_spans
from garnish_tui.layout.lines import Line, plain

_LONGEST_LINE = 1_000  # Some lexers take very long over a long line.
_MOST_LINES = 30_000


class Syntax:
    """It starts from the top, since a line may be inside a string that began far above."""

    def __init__(self, path: str, lines: Sequence[str]) -> None:
        self._path, self._lines = path, lines[:_MOST_LINES]
        self._done: list[Line] = []
        self._rest, self._lock = self._highlight(), Lock()

    def has_reached(self, number: int) -> bool:
        return not len(self._done) < number <= len(self._lines)

    def advance(self, lines: int) -> None:
        """This is slow, so call it off the UI thread."""
        with self._lock:
            more = list(islice(self._rest, lines))
            self._done += more or [[]] * len(self._lines)

    def spans(self, number: int, text: str) -> Line:
        """The text of that line, plain until it is reached. No lexer can alter what is shown."""
        spans = self._done[number - 1] if number <= len(self._done) else []
        known = plain(spans)
        return [*spans, (text[len(known) :], "")] if text.startswith(known) else [(text, "")]

    def _highlight(self) -> Iterator[Line]:
        kept = (line.rstrip("\r\n") if len(line) <= _LONGEST_LINE else "" for line in self._lines)
        line: Line = []
        for text, role in file_spans(self._path, "\n".join(kept) + "\n"):
            *ended, rest = text.split("\n")
            for piece in ended:
                yield [*line, (piece, role)]
                line = []
            if line and line[-1][1] == role:
                rest = line.pop()[0] + rest
            line.append((rest, role))
