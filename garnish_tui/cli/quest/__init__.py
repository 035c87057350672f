"""``garnish quest``: Questmaster's commands, with its flags and JSON keys."""

from garnish_tui.cli import board
from garnish_tui.cli.options import Group
from garnish_tui.cli.quest import comment, crew, gates, history, loop, reading, status, writing

command = Group(
    "quest",
    help="Draft, read, check and comment on quests.",
    commands=[
        board.command,
        comment.command,
        crew.attach,
        crew.brief,
        crew.detach,
        crew.next_quest,
        gates.check,
        gates.gate_toggle,
        history.history,
        history.restore,
        loop.command,
        reading.ls,
        reading.open_page,
        reading.validate,
        reading.view,
        status.approve,
        status.delete,
        status.done,
        status.withdraw,
        writing.apply,
        writing.edit,
        writing.new,
    ],
)
