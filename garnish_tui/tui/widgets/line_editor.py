"""Editing one line of text, for the mission console and for searches.

These are not widgets, so what a key changes is drawn in the same frame.
"""

from bisect import bisect_left

from rich.cells import cell_len

from garnish_tui.base.text import one_line
from garnish_tui.layout.lines import Line, width_of

KEPT_LINES = 100
_PROMPT = (" /", "accent bold")
_SEARCH_KEYS = (
    *("space", "backspace", "delete", "left", "right", "home", "end"),
    *("ctrl+a", "ctrl+e", "ctrl+k", "ctrl+u", "ctrl+w"),
)


class LineEditor:
    """A line with a cursor, a history and the usual shell keys."""

    def __init__(self) -> None:
        self.before = self.after = ""  # The text on either side of the cursor.
        self._history: list[str] = []
        self._recalled, self._unsent = 0, ""

    @property
    def text(self) -> str:
        return self.before + self.after

    def insert(self, text: str) -> None:
        self.before += one_line(text)

    def process_key(self, key: str) -> bool:
        """Return False if the key is not an editing key."""
        before, after = self.before, self.after
        match key:
            case "backspace":
                self.before = before[:-1]
            case "delete" | "ctrl+d":
                self.after = after[1:]
            case "left" | "ctrl+b":
                self.before, self.after = before[:-1], before[-1:] + after
            case "right" | "ctrl+f":
                self.before, self.after = before + after[:1], after[1:]
            case "home" | "ctrl+a":
                self.before, self.after = "", before + after
            case "end" | "ctrl+e":
                self.before, self.after = before + after, ""
            case "ctrl+u":
                self.before = ""
            case "ctrl+k":
                self.after = ""
            case "ctrl+w":
                self.before = before[: before.rstrip().rfind(" ") + 1]
            case "up" | "down":
                self._recall(1 if key == "up" else -1)
            case _ if len(key) == 1 or key == "space":
                self.insert(" " if key == "space" else key)
            case _:
                return False
        return True

    def cut(self, *, remember: bool) -> str:
        """Empty the line and return its text, which ``remember`` adds to the history."""
        text, self.before, self.after, self._recalled = self.text, "", "", 0
        if remember and text.strip() and [text] != self._history[-1:]:
            self._history = [*self._history, text][-KEPT_LINES:]
        return text

    def line(self) -> Line:
        # A no-break space, since wrapping drops a plain one at the end of a line.
        under = self.after[:1].strip() or "\xa0"
        return [(self.before, "title"), (under, "reverse"), (self.after[1:], "title")]

    def _recall(self, step: int) -> None:
        if not self._recalled:
            self._unsent = self.text
        self._recalled = max(0, min(self._recalled + step, len(self._history)))
        self.before = self._history[-self._recalled] if self._recalled else self._unsent
        self.after = ""


class SearchInput(LineEditor):
    """A search. It leaves up, down and the paging keys free to move through the results."""

    def __init__(self, *, is_open: bool = False) -> None:
        super().__init__()
        self.is_open = is_open

    def process_key(self, key: str) -> bool:
        """Enter closes the input and keeps the text. Esc closes it and clears the text."""
        if key == "enter" or (key == "backspace" and not self.text):
            self.before, self.after, self.is_open = self.text, "", False
        elif key in ("escape", "ctrl+c"):
            self.before, self.after, self.is_open = "", "", False
        elif len(key) == 1 or key in _SEARCH_KEYS:
            super().process_key(key)
        else:
            return False
        return True

    def bar_line(self, width: int) -> Line:
        """The text scrolls so that clipping it to the width leaves the cursor in view."""
        if not self.is_open:
            return [_PROMPT, (f"{self.text} ", "")]
        (before, role), cursor, after = self.line()
        ellipsis = bool(after[0])
        before = _end_of(before, width - width_of([_PROMPT, cursor]) - ellipsis)
        return [_PROMPT, (before, role), cursor, after]


def _end_of(text: str, width: int) -> str:
    if cell_len(text) <= width:
        return text
    start = bisect_left(range(len(text)), True, key=lambda n: cell_len(text[n:]) < width)
    return f"…{text[start:]}"
