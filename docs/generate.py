"""Writes the key and command references from the tables that the program itself reads."""

from collections.abc import Iterator
from pathlib import Path

import click

from garnish_tui.cli.hook import USAGE
from garnish_tui.cli.root import COMMANDS, garnish
from garnish_tui.tui.actions import ANYWHERE, GROUPS
from garnish_tui.tui.dialog_actions import DIALOGS, READER, DialogAction

_NOTICE = "<!-- `make docs` writes this page. -->"
_TABLE = "| Keys | Does |\n|---|---|"
_SHARED = ("home", "text", "json")


def _keys() -> Iterator[str]:
    yield "`?` shows these on the board. Where actions share a key, the cursor decides which runs."
    yield "[Settings](settings.md#keys) can change them, by the action's id."
    for group, actions in GROUPS.items():
        yield f"\n## {group}\n\n| Keys | Does | In | Id |\n|---|---|---|---|"
        for action in actions:
            panes = "any pane" if action.panes == ANYWHERE else ", ".join(action.panes)
            yield f"| {_as_code(action.keys)} | {action.help} | {panes} | `{action.id}` |"
    yield "\n## Dialogs\n\nThese keys are fixed. Each dialog shows its main ones along its bottom."
    # The keys that scroll are the same in most dialogs, so they are listed once.
    usual = dict.fromkeys(_row(row) for row in READER if row.name != "close")
    yield f"\n### Moving and scrolling\n\n{_TABLE}"
    yield from usual
    for dialog, rows in DIALOGS.items():
        lines = [*map(_row, rows)]
        has_usual = usual.keys() <= set(lines)
        yield f"\n### {dialog}\n"
        yield from ["It has the keys for moving and scrolling, and these.\n"] * has_usual
        yield _TABLE
        yield from (line for line in lines if not (has_usual and line in usual))


def _row(action: DialogAction) -> str:
    return f"| {_as_code(action.keys)} | {action.help} |"


def _as_code(keys: str) -> str:
    return " ".join(f"`{key}`" for key in keys.split())


def contexts(context: click.Context | None = None) -> Iterator[click.Context]:
    """One for each command, parents first."""
    # click keeps each command's help option as it was first made, so the settings must be real.
    context = context or click.Context(garnish, info_name="garnish", **garnish.context_settings)
    yield context
    if isinstance(group := context.command, click.Group):
        for name in group.list_commands(context):
            if (command := group.get_command(context, name)) and not command.hidden:
                yield from contexts(click.Context(command, context, name))


def _commands() -> Iterator[str]:
    yield "Every command takes `--home FOLDER`, `--text`, `--json` and `--help`."
    for context in contexts():
        command = context.command
        words = [word for word in command.collect_usage_pieces(context) if word != "[OPTIONS]"]
        yield f"\n## `{' '.join([context.command_path, *words])}`"
        for paragraph in (command.help or "").split("\n\n"):
            yield f"\n{' '.join(paragraph.split())}"
        options = [p.get_help_record(context) for p in command.params if p.name not in _SHARED]
        if described := [record for record in options if record and record[1]]:
            yield ""
            yield from (f"- `{flags}`: {' '.join(about.split())}" for flags, about in described)
    yield f"\n## `{USAGE}`\n\n{COMMANDS['hook'][1]}"


def pages() -> dict[Path, str]:
    return {
        Path(__file__).parent / "reference" / f"{title.lower()}.md": "\n".join(
            [f"# {title}\n\n{_NOTICE}\n", *lines, ""]
        )
        for title, lines in (("Keys", _keys()), ("Commands", _commands()))
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
