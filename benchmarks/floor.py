"""The baseline, or "floor": an empty Textual app whose one label changes on a key press."""

from textual.app import App, ComposeResult
from textual.widgets import Label


class Floor(App[None]):
    keys = 0

    def compose(self) -> ComposeResult:
        yield Label("Goal 0.")

    def on_key(self) -> None:
        self.keys += 1
        self.query_one(Label).update(f"Goal {self.keys}.")


if __name__ == "__main__":
    Floor().run()
