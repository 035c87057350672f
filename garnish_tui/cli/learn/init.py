"""``garnish init``."""

import os
import sys
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import click

from garnish_tui.base import paths
from garnish_tui.base.errors import Refusal
from garnish_tui.base.home import abbreviate
from garnish_tui.base.text import one_line
from garnish_tui.cli import output
from garnish_tui.cli.learn import agent as learn_command
from garnish_tui.cli.options import Command, current_board
from garnish_tui.cli.terminal import can_ask
from garnish_tui.learn.agents.course_adapter import DEFAULT_COURSE_AGENT, course_adapters
from quests_store.text_files import decode_text

Answer = TypeVar("Answer")


@click.command("init", cls=Command)
@learn_command.agent_option
@click.option("--no-launch", is_flag=True, help="Set up, and do not start the agent.")
@click.pass_context
def command(context: click.Context, agent: str, no_launch: bool) -> None:
    """Set up an agent to learn with, and a repository to practise in.

    It asks for the provider, a level to skip to, and the sandbox's folder. The answers can be
    piped, one a line; a blank or missing one takes the default. Running it again repairs the
    set-up, and keeps your progress and your work.
    """
    from garnish_tui.learn.campaign.folders import sandbox
    from garnish_tui.learn.course import init

    board = current_board()
    init.check_machine(board, agent)
    choices = init.Choices(
        _ask(
            "Provider: anthropic, openai or other:KEY_VARIABLE",
            str(init.current_provider(board.home) or "anthropic"),
            init.read_provider,
        ),
        _ask("Skip ahead: n, all or a level", "n", partial(init.read_skip, board)),
        _ask("Sandbox", abbreviate(sandbox(board.home)), partial(init.read_sandbox, board)),
    )
    init.set_up(board, agent, choices, output.note)
    if not os.environ.get(variable := choices.provider.variable):
        output.warn(f"{variable} is not set: export your key in it, or use /login in the agent")
    start = "garnish learn" if agent == DEFAULT_COURSE_AGENT else f"garnish learn --agent {agent}"
    facts: dict[str, object] = {
        "agent": agent,
        "agent_dir": str(paths.agent_dir(board.home)),
        "sandbox": str(choices.sandbox),
        "key_variable": variable,
    }
    for adapter in course_adapters().values():
        facts |= adapter.install_report(board.home)
    output.report(facts, f"Ready. `{start}` starts the agent in {abbreviate(choices.sandbox)}.")
    if not no_launch and can_ask() and sys.stdout.isatty():
        context.invoke(learn_command.command, agent=agent)


def _ask(question: str, default: str, read: Callable[[str], Answer]) -> Answer:
    if not can_ask():
        line = decode_text(sys.stdin.buffer.readline(), "replace")
        return read(line.strip() or default)
    while True:
        try:
            return read(click.prompt(question, one_line(default), err=True).strip() or default)
        except Refusal as refusal:
            output.error(str(refusal))
