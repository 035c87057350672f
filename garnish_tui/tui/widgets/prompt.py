"""A line typed into a bar, for searches. It is no widget, so results follow in the same frame."""

from dataclasses import dataclass

from garnish_tui.base.text import one_line
from garnish_tui.layout.lines import Line


@dataclass
class Prompt:
    text: str = ""
    is_open: bool = False

    def take(self, key: str) -> bool:
        """False for a key that is not about the text. Enter keeps the text and Esc clears it."""
        match key:
            case "enter":
                self.is_open = False
            case "escape" | "ctrl+c":
                self.text, self.is_open = "", False
            case "backspace":
                self.text, self.is_open = self.text[:-1], bool(self.text)
            case "ctrl+w":
                self.text = self.text[: self.text.rstrip().rfind(" ") + 1]
            case "ctrl+u":
                self.text = ""
            case _ if len(key) == 1 or key == "space":
                self.paste(" " if key == "space" else key)
            case _:
                return False
        return True

    def paste(self, text: str) -> None:
        self.text += one_line(text)

    def line(self) -> Line:
        return [(" /", "accent bold"), (self.text, ""), (" ", "reverse" if self.is_open else "")]
