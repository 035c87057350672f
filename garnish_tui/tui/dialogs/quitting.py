"""The question of what becomes of running agents when the board closes."""

from garnish_tui.layout.lines import Line
from garnish_tui.tui import dialog_actions
from garnish_tui.tui.dialogs.reader import Confirm


class Quitting(Confirm):
    """Answers whether to stop the agents. Closing it keeps the board open."""

    ACTIONS = dialog_actions.QUITTING

    def __init__(self, paragraphs: list[Line]) -> None:
        super().__init__("Agents are still at work", paragraphs, "stop them and quit")
