"""``garnish quest``: Questmaster's commands, with its flags and JSON keys."""

import click

from garnish_tui.cli import output
from garnish_tui.cli.lazy_commands import LazyCommands
from garnish_tui.cli.options import Group

SUBCOMMANDS = {
    "abandon": "quest.changes:abandon",
    "accept": "quest.proof:accept",
    "apply": "quest.writing:apply",
    "approve": "quest.status:approve",
    "ask": "quest.comment:ask",
    "attach": "quest.attach:attach",
    "board": "board",
    "brief": "quest.attach:brief",
    "challenge": "quest.challenge",
    "check": "quest.gates:check",
    "comment": "quest.comment",
    "delete": "quest.status:delete",
    "detach": "quest.attach:detach",
    "diff": "quest.changes:diff",
    "done": "quest.status:done",
    "edit": "quest.writing:edit",
    "gate-toggle": "quest.gates:gate_toggle",
    "history": "quest.history:history",
    "kind": "quest.writing:set_kind",
    "land": "quest.changes:land",
    "loop": "quest.loop",
    "ls": "quest.reading:ls",
    "new": "quest.writing:new",
    "next": "quest.attach:next_quest",
    "open": "quest.reading:open_page",
    "prove": "quest.proof:prove",
    "recheck": "quest.receipts:recheck",
    "restore": "quest.history:restore",
    "revert": "quest.revert",
    "start": "quest.changes:start",
    "validate": "quest.reading:validate",
    "verify": "quest.receipts:verify",
    "view": "quest.reading:view",
    "withdraw": "quest.status:withdraw",
}


@click.pass_context
def _without_subcommand(context: click.Context) -> None:
    if context.invoked_subcommand is None:
        from garnish_tui.cli.learn.progress import show_next_quest

        show_next_quest(output.text_width())


command = Group(
    "quest",
    help="Draft, read, check and comment on quests. Alone, it shows the next pack quest.",
    callback=_without_subcommand,
    invoke_without_command=True,
    commands=LazyCommands(SUBCOMMANDS),
)
