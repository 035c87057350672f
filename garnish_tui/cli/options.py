"""The options that every command takes, at any level of the command line."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from garnish_tui.cli import completion
from garnish_tui.cli.home_option import chosen_home, remember_home

if TYPE_CHECKING:
    from garnish_tui.board.board import Board
    from quests_store.folder import QuestFolder

Decorator = Callable[[Callable[..., None]], Callable[..., None]]

_FORMAT = "garnish.format"
_FOLDER: dict[str, Any] = {"metavar": "FOLDER", "shell_complete": completion.folders}


class Command(click.Command):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for flag, about, callback, shape in (
            ("--home", "Where the quests are kept.", remember_home, _FOLDER),
            ("--text", "Print text, even when piped.", _remember_format, {"is_flag": True}),
            ("--json", "Print JSON, even on a terminal.", _remember_format, {"is_flag": True}),
        ):
            settings: dict[str, Any] = {"help": about, "callback": callback, **shape}
            self.params.append(click.Option([flag], expose_value=False, **settings))


class Group(Command, click.Group):
    command_class = Command
    group_class = type


def _id_argument(metavar: str, *, required: bool = True, or_deleted: bool = False) -> Decorator:
    def spell_out(context: click.Context, _: click.Parameter, typed: str | None) -> str | None:
        if typed is None or context.resilient_parsing:
            return typed
        from garnish_tui.board.ids import whole_quest_id

        return whole_quest_id(quest_folder(context), typed, or_deleted=or_deleted)

    return click.argument(
        "name",
        metavar=metavar,
        required=required,
        callback=spell_out,
        shell_complete=completion.quest_ids,
    )


quest_argument = _id_argument("ID")
optional_quest_argument = _id_argument("[ID]", required=False)
past_quest_argument = _id_argument("ID", or_deleted=True)


def quest_folder(context: click.Context) -> "QuestFolder":
    from garnish_tui.base.home import find_home
    from quests_store.folder import QuestFolder

    return QuestFolder(find_home(chosen_home(context)))


def current_board() -> "Board":
    from garnish_tui.agents.caller import calling_agent
    from garnish_tui.base.home import find_home
    from garnish_tui.board.board import Board

    home = find_home(chosen_home(click.get_current_context()))
    return Board(home, caller=calling_agent())


def chosen_format() -> str | None:
    """``text`` or ``json``, if the user asked for one."""
    return click.get_current_context().meta.get(_FORMAT)


def _remember_format(context: click.Context, flag: click.Parameter, given: bool) -> None:
    if given and context.meta.setdefault(_FORMAT, flag.name) != flag.name:
        raise click.UsageError("Give --text or --json, not both.", context)
