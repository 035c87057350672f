"""The ``garnish`` command: its subcommands, and how errors become exit codes."""

import os
import sys
from pathlib import Path

import click

from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.cli import output
from garnish_tui.cli.lazy_commands import LazyCommands
from garnish_tui.cli.options import Group

# Each entry is where the command is defined, and its help line. So --help imports no command.
_WORKING = {
    "board": ("board", "Open the board (the default)."),
    "quest": ("quest", "Draft, read, check and comment on quests."),
    "prove": ("prove", "Say what the change in this checkout proves. It needs no quest."),
    "work": ("work", "Put agents on the ready quests until none is left."),
    "report": ("report", "Say what the agents did, what it cost, and what needs you."),
    "connect": ("connect", "Set this project up for a coding agent."),
    "import": ("importing", "Bring in quests from a tracker, or progress from OpsQuest."),
    "sync": ("sync", "Share the board with other machines through git."),
    "demo": ("demo", "Try the board on sample quests and a small real project."),
    "doctor": ("doctor", "Look for faults, and say how to repair each."),
    "mcp": ("mcp", "Serve the quests to an agent over MCP."),
    "hook": ("", "Answer an agent's hook event. `connect` sets this up."),  # Run by main.
    "schema": ("schema", "Print the JSON Schema of a file format."),
}
_LEARNING = {
    "mission": ("learn.mission", "Play hands-on missions in a throwaway lab."),
    "init": ("learn.init", "Set up an agent to learn with."),
    "learn": ("learn.agent", "Start that agent in the practice repository."),
    "status": ("learn.progress:status", "Check the pack quests and show your progress."),
    "unlock": ("learn.progress:unlock", "Skip ahead to a level, or open everything."),
    "cheat": ("learn.progress:unlock", "Another name for unlock."),
    "pack": ("learn.pack", "Write, add and list packs of quests that check themselves."),
}
COMMANDS = _WORKING | _LEARNING
_COMMANDS = LazyCommands({name: place for name, (place, _) in COMMANDS.items() if place})


class RootGroup(Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, commands in ("Commands", _WORKING), ("Commands for learning", _LEARNING):
            with formatter.section(heading):
                formatter.write_dl([(name, about) for name, (_, about) in commands.items()])


@click.group(
    cls=RootGroup,
    commands=_COMMANDS,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="garnish-tui", message="garnish %(version)s")
@click.pass_context
def garnish(context: click.Context) -> None:
    """A quest board on which done is proven.

    Commands print text on a terminal and JSON when piped. They exit with 0 for success, 1 for a
    refusal or an unmet gate, and 2 for wrong usage.
    """
    if context.invoked_subcommand is None:
        context.invoke(_COMMANDS["board"])


def run(arguments: list[str]) -> int:
    for stream in ("stdin", "stdout", "stderr"):
        if getattr(sys, stream) is None:  # Closed by the caller, as with >&-.
            setattr(sys, stream, Path(os.devnull).open("r+"))  # noqa: SIM115
    try:
        return garnish.main(arguments, "garnish", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        hint = f" See `{context.command_path} --help`." if context else ""
        output.error(f"{error.format_message()}{hint}")
        return error.exit_code
    except click.Abort:
        return 130
    except EXPECTED as error:
        output.error(explain(error))
        return 1
    except UnicodeEncodeError as error:
        if (encoding := sys.getfilesystemencoding()) == "utf-8":
            raise
        output.error(f"this locale's {encoding} cannot spell {error.object}: set PYTHONUTF8=1")
        return 1
