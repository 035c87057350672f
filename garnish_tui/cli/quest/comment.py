"""``garnish quest comment``."""

from collections.abc import Callable
from textwrap import indent

import click

from garnish_tui.base.text import inert, one_line
from garnish_tui.board.edit import comments
from garnish_tui.cli import completion, output
from garnish_tui.cli.options import Group, current_board, quest_argument
from garnish_tui.cli.sources import read_text
from quests_store.comments import find
from quests_store.model import Comment, Quest
from quests_store.timestamps import parse_time

command = Group("comment", help="List, add, edit, resolve, reopen and delete comments.")

comment_argument = click.argument(
    "comment_id", metavar="COMMENT", shell_complete=completion.comment_ids
)


def body_options(callback: Callable[..., None]) -> Callable[..., None]:
    inline = click.option("--body", help="The comment's text.")
    from_file = click.option("--body-file", metavar="PATH", help="A file of it; - is stdin.")
    return inline(from_file(callback))


@command.command("list")
@quest_argument
@click.option("--open", "only_open", is_flag=True, help="Leave out resolved comments.")
def list_comments(name: str, only_open: bool) -> None:
    """List a quest's comments."""
    quest = current_board().load(name)
    shown = [comment for comment in quest.comments if comment.status == "open" or not only_open]
    if output.wants_text():
        none = "No open comments." if only_open else "No comments."
        output.print_text("\n\n".join(map(_as_text, shown)) or none)
    else:
        output.print_json({"quest_id": quest.id, "comments": [c.to_dict() for c in shown]})


@command.command()
@quest_argument
@click.option(
    "--anchor",
    required=True,
    metavar="ANCHOR",
    shell_complete=completion.anchor_names,
    help="quest, gate:NAME, related:ID, block:ID or block:ID#item:N, with N from 0.",
)
@body_options
def add(name: str, anchor: str, body: str | None, body_file: str | None) -> None:
    """Comment on a quest or on a part of it."""
    quest = comments.add(current_board(), name, anchor, _body(body, body_file)).quest
    comment = quest.comments[-1]
    output.report(
        {
            "quest_id": quest.id,
            "comment_id": comment.id,
            "anchor": comment.anchor.to_dict(),
            "status": comment.status,
            "comment": comment.to_dict(),
        },
        f"Added {comment.id} on {comment.anchor}.",
    )


@command.command()
@quest_argument
@comment_argument
@body_options
def edit(name: str, comment_id: str, body: str | None, body_file: str | None) -> None:
    """Replace a comment's text."""
    change = comments.edit(current_board(), name, comment_id, _body(body, body_file))
    _report(change.quest, comment_id, "Edited")


@command.command()
@quest_argument
@comment_argument
def resolve(name: str, comment_id: str) -> None:
    """Mark a comment as dealt with."""
    _report(comments.resolve(current_board(), name, comment_id).quest, comment_id, "Resolved")


@command.command()
@quest_argument
@comment_argument
def reopen(name: str, comment_id: str) -> None:
    """Open a resolved comment again."""
    _report(comments.reopen(current_board(), name, comment_id).quest, comment_id, "Reopened")


@command.command()
@quest_argument
@comment_argument
def delete(name: str, comment_id: str) -> None:
    """Delete a comment."""
    quest = comments.delete(current_board(), name, comment_id).quest
    output.report(
        {"quest_id": quest.id, "comment_id": comment_id, "deleted": True}, f"Deleted {comment_id}."
    )


def _body(inline: str | None, file: str | None) -> str:
    if inline is not None and file is None:
        return inline
    if file is not None and inline is None:
        return read_text(file)
    raise click.UsageError("Give exactly one of --body and --body-file.")


def _report(quest: Quest, comment_id: str, verb: str) -> None:
    comment = find(quest, comment_id)
    output.report(
        {
            "quest_id": quest.id,
            "comment_id": comment.id,
            "status": comment.status,
            "comment": comment.to_dict(),
        },
        f"{verb} {comment.id}.",
    )


def _as_text(comment: Comment) -> str:
    made = parse_time(comment.created_at)
    when = f"{made.astimezone():%Y-%m-%d %H:%M}" if made else comment.created_at
    facts = (comment.id, comment.status, str(comment.anchor), comment.author, when)
    return f"{one_line(' · '.join(filter(None, facts)))}\n{indent(inert(comment.body), '    ')}"
