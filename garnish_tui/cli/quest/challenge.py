"""``garnish quest challenge``: have a second agent look for a failing test."""

import click

from garnish_tui.agents.commands import configured_challenger
from garnish_tui.base.text import listed, one_line
from garnish_tui.cli import output
from garnish_tui.cli.echo import Echo
from garnish_tui.cli.options import Command, current_board, quest_argument
from garnish_tui.cli.quest.changes import run_job, trust_option
from garnish_tui.cli.quest.gates import ask_for_trust
from garnish_tui.cli.quest.loop import acp_option, agent_option, chosen_agent


@click.command("challenge", cls=Command)
@quest_argument
@click.argument("argv", metavar="[-- COMMAND...]", nargs=-1)
@acp_option
@agent_option
@trust_option
def command(name: str, argv: tuple[str, ...], acp: bool, agent: str | None, trust: bool) -> None:
    """Have a second agent look for a test that the change fails. Exits with 1 if it finds one.

    It works in a throwaway copy, and only the tests that it adds count. The default is the
    `challenger` of config.yml, or else the loop's agent.
    """
    from garnish_tui.loop.challenge import challenge

    board = current_board()
    board.person_only("start a challenger")
    quest_id = board.load(name).id
    usual = None if argv or agent else configured_challenger(board.config)
    chosen = (
        usual._replace(acp=usual.acp or acp) if usual else chosen_agent(board, argv, acp, agent)
    )
    ask_for_trust(board, name, lambda gate: True, granted=trust)
    echo = Echo()
    end = run_job(board, lambda job: challenge(board, name, chosen, job, echo.feed), trust=trust)
    echo.flush()
    is_challenged = end.result == "challenged"
    words = f"{quest_id}: {end.summary}."
    if is_challenged:
        words += (
            f" See {listed(end.paths)}. `garnish quest loop {quest_id}` gives the worker the "
            f"tests, and `garnish quest accept {quest_id} challenged --why TEXT` rules them wrong."
        )
    output.report(
        {"quest_id": quest_id, "challenged": is_challenged, **end._asdict()}, one_line(words)
    )
    click.get_current_context().exit(int(is_challenged))
