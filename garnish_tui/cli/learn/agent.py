"""``garnish learn``."""

import click

from garnish_tui.agents.adapter import NAMES
from garnish_tui.cli import output
from garnish_tui.cli.options import Command, current_board
from garnish_tui.cli.terminal import on_stop
from garnish_tui.learn.agents.course_adapter import DEFAULT_COURSE_AGENT

agent_option = click.option(
    "--agent",
    type=click.Choice(NAMES, case_sensitive=False),
    default=DEFAULT_COURSE_AGENT,
    show_default=True,
    help="The agent to learn with.",
)

_HELP = f"""Start the learner's agent in the sandbox, with what you have unlocked so far.

What follows -- goes to the agent, as in `garnish learn -- --continue`. The exit code is the
agent's. Inside {DEFAULT_COURSE_AGENT.title()}, /quest shows what to do next.
"""


@click.command("learn", cls=Command, help=_HELP)
@agent_option
@click.argument("arguments", nargs=-1, metavar="[-- AGENT_ARGUMENTS]")
@click.pass_context
def command(context: click.Context, agent: str, arguments: tuple[str, ...]) -> None:
    from garnish_tui.learn.course.launch import LearnSession

    session = LearnSession(current_board(), agent, output.note)
    with on_stop(lambda code: session.stop(code - 128)):
        context.exit(session.run(arguments))
