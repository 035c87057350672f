"""A notice across the screen that stays until its cause is gone."""

from garnish_tui.layout.lines import Line
from garnish_tui.tui.widgets.canvas import Canvas, Painted


class Banner(Canvas):
    """It is as tall as its lines, and takes no room without any."""

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._lines: list[Line] = []
        self.display = False

    def show(self, lines: list[Line]) -> None:
        if lines != self._lines:
            self._lines = lines
            self.display, self.styles.height = bool(lines), len(lines)
            self.refresh()

    def paint(self, height: int) -> list[Painted]:
        lines = self._lines
        return [Painted(lines[y] if y < len(lines) else [], "surface") for y in range(height)]
