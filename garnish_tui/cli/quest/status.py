"""Commands that move a quest through its life."""

import click

from garnish_tui.base.errors import Refusal
from garnish_tui.board import quests
from garnish_tui.cli import output
from garnish_tui.cli.options import Command, current_board, quest_argument
from garnish_tui.cli.terminal import agrees
from quests_store.model import Quest


@click.command(cls=Command)
@quest_argument
def approve(name: str) -> None:
    """Make a quest active."""
    _report(quests.approve(current_board(), name).quest, "is active")


@click.command(cls=Command)
@quest_argument
def withdraw(name: str) -> None:
    """Make a quest a draft again."""
    _report(quests.withdraw(current_board(), name).quest, "is a draft")


@click.command(cls=Command)
@quest_argument
def done(name: str) -> None:
    """Turn a quest in."""
    _report(quests.turn_in(current_board(), name).quest, "is turned in")


@click.command(cls=Command)
@quest_argument
def delete(name: str) -> None:
    """Delete a quest. Its history is kept."""
    board = current_board()
    quest = board.load(name)
    if not agrees(f"Delete {quest.id}, “{quest.title}”?"):
        raise Refusal(f"{quest.id} was not deleted")
    quests.delete(board, name)
    output.report({"quest_id": quest.id, "deleted": True}, f"Deleted {quest.id}.")


def _report(quest: Quest, state: str) -> None:
    output.report({"quest_id": quest.id, "status": quest.status}, f"{quest.id} {state}.")
