"""A shell's line of input, with a cursor and a history."""

from garnish_tui.base.text import one_line
from garnish_tui.layout.lines import Line

KEPT_LINES = 100


class CommandLine:
    def __init__(self) -> None:
        self.before = self.after = ""  # The text on either side of the cursor.
        self._history: list[str] = []
        self._recalled, self._unsent = 0, ""

    def take(self, key: str) -> bool:
        """False for a key that is not about the text."""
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
                self.before += " " if key == "space" else one_line(key)
            case _:
                return False
        return True

    def cut(self, *, remember: bool) -> str:
        text, self.before, self.after, self._recalled = self.before + self.after, "", "", 0
        if remember and text.strip() and [text] != self._history[-1:]:
            self._history = [*self._history, text][-KEPT_LINES:]
        return text

    def line(self) -> Line:
        # A no-break space, since wrapping drops a plain one at the end of a line.
        under = self.after[:1].strip() or "\xa0"
        return [(self.before, "title"), (under, "reverse"), (self.after[1:], "title")]

    def _recall(self, step: int) -> None:
        if not self._recalled:
            self._unsent = self.before + self.after
        self._recalled = max(0, min(self._recalled + step, len(self._history)))
        self.before = self._history[-self._recalled] if self._recalled else self._unsent
        self.after = ""
