"""The small part of vi that missions need. It handles its own keys, without a table."""

from collections.abc import Iterable

from textual.widget import Widget

from garnish_tui.tui.dialogs.dialog import Dialog
from garnish_tui.tui.dialogs.form import TextAreaField, editable
from garnish_tui.tui.keyboard_layouts import by_position

_NORMAL = {"i": "insert", "x": "delete", "dd": "delete line", ":wq": "save", ":q!": "discard"}
_MOVES = {
    **dict.fromkeys(("h", "left"), "cursor_left"),
    **dict.fromkeys(("j", "down", "enter"), "cursor_down"),
    **dict.fromkeys(("k", "up"), "cursor_up"),
    **dict.fromkeys(("l", "right"), "cursor_right"),
    **dict.fromkeys(("0", "I"), "cursor_line_start"),
    **dict.fromkeys(("$", "A", "o"), "cursor_line_end"),
    "a": "cursor_right",
    "w": "cursor_word_right",
    "b": "cursor_word_left",
    "x": "delete_right",
    "D": "delete_to_end_of_line",
    "dd": "delete_line",
    "u": "undo",
}


class Vi(Dialog[str]):
    """Answers with the text last written, or None if it never was."""

    DEFAULT_CSS = """
    Vi #box TextArea, Vi #box TextArea:focus { height: 1fr; border: none; padding: 0 1; }
    """

    def __init__(self, path: str, text: str) -> None:
        super().__init__(f"vi {path}", "large")
        self.bar.offer(_NORMAL)
        self._area = TextAreaField(editable(text), show_line_numbers=True)
        self._area.cursor_blink = False
        self._opened = self._area.text
        self._written: str | None = None
        self._inserting, self._pending = False, ""

    def contents(self) -> Iterable[Widget]:
        yield self._area

    def on_mount(self) -> None:
        self.set_focus(self._area)

    async def apply_key(self, key: str) -> bool:
        area = self._area
        key = key if self._inserting else by_position(key)
        if key in ("escape", "ctrl+c"):
            if self._inserting and area.cursor_location[1]:
                area.action_cursor_left()
            self._inserting, self._pending = False, ""
        elif key == "ctrl+s":
            self._command("wq")
        elif self._inserting:
            typed = {"space": " ", "enter": "\n", "tab": "\t"}.get(key, key)
            if len(typed) > 1:
                return False
            area.insert(typed)
        elif self._pending.startswith(":"):
            if key == "enter":
                return self._command(self._pending[1:])
            self._pending = self._pending[:-1] if key == "backspace" else self._pending + key
        else:
            self._normal(self._pending + key)
        waiting = {self._pending: ""} if self._pending else _NORMAL
        self.bar.offer({"escape": "stop inserting"} if self._inserting else waiting)
        return True

    def _normal(self, keys: str) -> None:
        area = self._area
        self._pending = keys if keys in (":", "d", "g") else ""
        stays_on_line = keys in ("x", "a", "l") and area.cursor_at_end_of_line
        if keys in _MOVES and not stays_on_line:
            getattr(area, f"action_{_MOVES[keys]}")()
        if keys == "$" and area.cursor_location[1]:
            area.action_cursor_left()
        elif keys in ("gg", "G"):
            area.move_cursor((0 if keys == "gg" else area.text.rstrip("\n").count("\n"), 0))
        elif keys == "o":
            area.insert("\n")
        self._inserting = keys in ("i", "I", "a", "A", "o")

    def _command(self, command: str) -> bool:
        text, self._pending = self._area.text, ""
        if command in ("w", "wq", "x", "wq!"):
            self._opened, self._written = text, text and text.removesuffix("\n") + "\n"
        if command in ("wq", "x", "wq!", "q!") or (command == "q" and text == self._opened):
            self.close(self._written)
        said = {"w": "written", "q": "there are changes: :wq saves, :q! discards"}
        self.bar.offer({f":{command}": said.get(command, "is not a command here")})
        return True
