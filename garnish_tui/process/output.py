"""A program's output, in bounded memory."""

from garnish_tui.base.text import without_escapes

HEAD_BYTES = 16 * 1024
TAIL_BYTES = 48 * 1024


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
