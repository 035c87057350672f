"""``garnish quest``: Questmaster's commands, with its flags and JSON keys."""

import click

from garnish_tui.cli import board, output
from garnish_tui.cli.options import Group
from garnish_tui.cli.quest import (
    attach,
    changes,
    comment,
    gates,
    history,
    loop,
    proof,
    reading,
    receipts,
    status,
    writing,
)


@click.pass_context
def _without_subcommand(context: click.Context) -> None:
    if context.invoked_subcommand is None:
        from garnish_tui.cli.campaign import show_next_quest

        show_next_quest(output.text_width())


command = Group(
    "quest",
    help="Draft, read, check and comment on quests. Alone, it shows the next pack quest.",
    callback=_without_subcommand,
    invoke_without_command=True,
    commands=[
        board.command,
        comment.ask,
        comment.command,
        attach.attach,
        attach.brief,
        attach.detach,
        attach.next_quest,
        changes.abandon,
        changes.diff,
        changes.land,
        changes.start,
        gates.check,
        gates.gate_toggle,
        history.history,
        history.restore,
        loop.command,
        proof.accept,
        proof.prove,
        receipts.verify,
        receipts.recheck,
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
