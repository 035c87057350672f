"""``garnish prove``: what the change in this checkout proves, with no quest."""

from textwrap import indent
from typing import TYPE_CHECKING

import click

from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.edit.new_quest import typed_kind
from garnish_tui.cli import output
from garnish_tui.cli.options import Command, chosen_format, current_board
from garnish_tui.cli.quest.changes import run_job
from garnish_tui.cli.quest.proof import print_results
from garnish_tui.cli.terminal import agrees, can_ask
from quests_store.model import KINDS

if TYPE_CHECKING:
    from garnish_tui.proof.branch import Branch


@click.command("prove", cls=Command)
@click.option("--base", metavar="REF", help="Prove what came after this, not the default branch.")
@click.option(
    "--gate",
    "gates",
    multiple=True,
    metavar="COMMAND",
    help="A command that must pass. By default, the project's tests. May be repeated.",
)
@click.option(
    "--kind",
    metavar="KIND",
    help=f"One of {', '.join(KINDS)}. A fix or a feature must turn something green, and so must "
    "a change of no kind.",
)
@click.option("--trust", is_flag=True, help="Trust the project's commands as they are now.")
@click.option("--markdown", is_flag=True, help="Print Markdown for a pull request.")
def command(
    base: str | None, gates: tuple[str, ...], kind: str | None, trust: bool, markdown: bool
) -> None:
    """Say what this checkout's change proves. Exits with 1 if it is unproven.

    It needs no quest. The change is all since the branch left the default branch, uncommitted work
    too. Your files and your repository are left as they are.
    """
    from garnish_tui.layout import branch as layout
    from garnish_tui.proof.branch import prove_branch, read_branch

    if markdown and chosen_format() == "json":
        raise click.UsageError("--markdown prints text, so it cannot go with --json")
    kind = kind and typed_kind(kind)
    board = current_board()
    branch = read_branch(board, base, gates)
    if output.wants_text():
        output.note("\n".join(layout.plan_lines(branch)))
    _ask_for_trust(board, branch, granted=trust)
    proved = run_job(board, lambda job: prove_branch(board, branch, kind or "", job))
    suggested = "" if kind else branch.suggested_kind()
    notes = [*layout.notes(branch, proved.proof, kind or "", suggested)]
    if markdown:
        output.print_text(layout.markdown(branch, proved, kind or "", notes))
    else:
        if output.wants_text():
            print_results(proved)
        facts = {"base": branch.fork.commit, "suggested_kind": suggested, "notes": notes}
        data = {"quest_id": "", **proved.to_json(), **facts}
        output.report(data, layout.verdict(proved.proof), *notes)
    click.get_current_context().exit(int(not proved.proof.is_proven))


def _ask_for_trust(board: Board, branch: "Branch", *, granted: bool) -> None:
    from garnish_tui.attempts.setup import UntrustedSetup, grant_trust
    from garnish_tui.proof.branch import require_trust_in

    try:
        require_trust_in(board, branch)
    except UntrustedSetup as untrusted:
        if not granted and can_ask() and not board.caller:
            output.note("These commands would run as you, on a copy of the project:")
            output.note("\n".join(indent(command, "  ") for command in untrusted.commands))
            granted = agrees("Trust them?")
        if not granted:
            commands = ", ".join(f"`{command}`" for command in untrusted.commands)
            way_out = "a person must read them and run this with --trust"
            raise Refusal(f"these commands are not trusted: {commands}: {way_out}") from None
        grant_trust(board, untrusted)
