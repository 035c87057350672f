"""A program's output, in bounded memory."""

import re

from garnish_tui.base.text import without_escapes

HEAD_BYTES = 16 * 1024
TAIL_BYTES = 48 * 1024

# From the line that explains a failure down to the line that merely reports one.
_TELLING = [
    re.compile(pattern)
    for pattern in (
        r"^E {3}\S|^[\w.]*(Error|Exception): \S",
        r"^\S+\.\w+:\d+(:\d+)?:? +(?!warning|note|in )\S",
        r"(?i)^(error|fatal|panic)\b.*[:!] \S|\b(expected|want(ed)?)\b.+|not found|no such file",
        r"(?i)^(?!make(\[\d+\])?: )(?!.*\b0 (fail|error)).*\b(fail(ed|ure)?|error)\b",
        r"^(?!make(\[\d+\])?: )",
    )
]


class Output:
    """Keeps the head and the tail. One thread may feed it while others read."""

    def __init__(self, head: int = HEAD_BYTES, tail: int = TAIL_BYTES) -> None:
        self._limits = head, tail
        self._head = self._tail = b""
        self.size = 0

    def feed(self, chunk: bytes) -> None:
        head, tail = self._limits
        room = head - len(self._head)
        self._head += chunk[:room]
        self._tail = (self._tail + chunk[room:])[-tail:]
        self.size += len(chunk)

    @property
    def clipped(self) -> bool:
        return self.size > sum(self._limits)

    def text(self) -> str:
        dropped = self.size - sum(self._limits)
        gap = f"\n… {dropped:,} bytes left out …\n".encode() if self.clipped else b""
        return (self._head + gap + self._tail).decode(errors="replace")

    def ends(self) -> tuple[str, str]:
        """The head and the tail of clipped output, without the note between them."""
        return self._head.decode(errors="ignore"), self._tail.decode(errors="ignore")

    def last_line(self) -> str:
        end = (self._head[-500:] + self._tail[-500:])[-500:].decode(errors="replace")
        return without_escapes(end).strip().rpartition("\n")[2].strip()


class Tee(Output):
    """One stream, kept apart and also passed on to the output that people watch."""

    def __init__(self, shown: Output, head: int, tail: int) -> None:
        super().__init__(head, tail)
        self._shown = shown

    def feed(self, chunk: bytes) -> None:
        super().feed(chunk)
        self._shown.feed(chunk)


def was_clipped(output: str) -> bool:
    """Whether this text of an ``Output`` lacks its middle."""
    return " bytes left out …\n" in output


def telling_line(output: str) -> str:
    """The line that best says why a command failed."""
    lines = [line.strip()[:300] for line in without_escapes(output).split("\n") if line.strip()]
    for pattern in _TELLING[:-1]:
        if found := next(filter(pattern.search, lines), None):
            return found.removeprefix("E   ").strip()
    return next(filter(_TELLING[-1].search, reversed(lines)), lines[-1] if lines else "")
