"""``garnish quest comment``."""

from collections.abc import Callable
from textwrap import indent
from typing import TYPE_CHECKING

import click

from garnish_tui.base.sources import read_text
from garnish_tui.base.text import inert, one_line
from garnish_tui.board.edit import comments
from garnish_tui.board.ids import whole_comment_id
from garnish_tui.cli import completion, output
from garnish_tui.cli.options import Command, Group, current_board, quest_argument, quest_folder
from quests_store.comments import code_of, excerpt, find
from quests_store.model import Comment, Quest
from quests_store.questions import answered, is_question, is_unsent, open_comments, reply_to
from quests_store.timestamps import parse_time

if TYPE_CHECKING:
    from garnish_tui.review.code_comments import Located

_QUOTED_LINES = 6

command = Group("comment", help="List, add, reply to, edit, resolve, reopen and delete comments.")


def _spell_out(context: click.Context, _: click.Parameter, typed: str) -> str:
    if context.resilient_parsing:
        return typed
    return whole_comment_id(quest_folder(context), context.params["name"], typed)


comment_argument = click.argument(
    "comment_id", metavar="COMMENT", callback=_spell_out, shell_complete=completion.comment_ids
)


def body_options(callback: Callable[..., None]) -> Callable[..., None]:
    inline = click.option("--body", help="The comment's text.")
    from_file = click.option("--body-file", metavar="PATH", help="A file of it; - is stdin.")
    return inline(from_file(callback))


@command.command("list")
@quest_argument
@click.option("--open", "only_open", is_flag=True, help="Leave out resolved and answered ones.")
def list_comments(name: str, only_open: bool) -> None:
    """List a quest's comments."""
    from garnish_tui.review.code_comments import locate_now

    board = current_board()
    quest = board.load(name)
    shown = open_comments(quest) if only_open else quest.comments
    if output.wants_text():
        none = "No open comments." if only_open else "No comments."
        located = locate_now(board, name, shown)
        settled = answered(quest)
        texts = (_as_text(c, located.get(c.id), c.id in settled) for c in shown)
        output.print_text("\n\n".join(texts) or none)
    else:
        output.print_json({"quest_id": quest.id, "comments": [c.to_dict() for c in shown]})


@command.command()
@quest_argument
@click.option(
    "--anchor",
    metavar="ANCHOR",
    shell_complete=completion.anchor_names,
    help="quest, gate:NAME, related:ID, block:ID or block:ID#item:N, with N from 0.",
)
@click.option(
    "--at", metavar="PATH:LINE[-END]", help="Lines of a file in its workspace, instead of --anchor."
)
@body_options
def add(
    name: str, anchor: str | None, at: str | None, body: str | None, body_file: str | None
) -> None:
    """Comment on a quest, on a part of it, or on its code."""
    from garnish_tui.review.code_comments import add_comment

    if anchor is None and at is None:
        raise click.UsageError("Give --anchor, or --at for a comment on code.")
    text = _body(body, body_file)
    quest = add_comment(
        current_board(), name, text, "quest" if anchor is None else anchor, at
    ).quest
    comment = quest.comments[-1]
    output.report(
        {
            "quest_id": quest.id,
            "comment_id": comment.id,
            "anchor": comment.anchor.to_dict(),
            "status": comment.status,
            "comment": comment.to_dict(),
        },
        one_line(f"Added {comment.id} on {code_of(comment) or comment.anchor}."),
    )


@click.command(cls=Command)
@quest_argument
@body_options
def ask(name: str, body: str | None, body_file: str | None) -> None:
    """Ask a person a question, or say that a gate is wrong.

    The loop stops when this turn ends. The answer is in the next brief.
    """
    quest = comments.ask(current_board(), name, _body(body, body_file)).quest
    _report(quest, quest.comments[-1].id, "Asked")


@command.command()
@quest_argument
@comment_argument
@body_options
def reply(name: str, comment_id: str, body: str | None, body_file: str | None) -> None:
    """Reply to a comment. A person's reply answers a question."""
    quest = comments.reply(current_board(), name, comment_id, _body(body, body_file)).quest
    _report(quest, quest.comments[-1].id, "Replied with")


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
    """Mark a comment and its thread as dealt with."""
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


def _as_text(comment: Comment, located: "Located | None", is_answered: bool) -> str:
    made = parse_time(comment.created_at)
    when = f"{made.astimezone():%Y-%m-%d %H:%M}" if made else comment.created_at
    code = located.code if located else code_of(comment)
    facts = (
        comment.id,
        "answered" if is_answered and comment.status == "open" else comment.status,
        "unsent" if is_unsent(comment) else "",
        "question" if is_question(comment) else "",
        f"reply to {parent}" if (parent := reply_to(comment)) else "",
        str(located or code or comment.anchor),
        comment.author,
        when,
    )
    text = "\n".join([*(excerpt(code, _QUOTED_LINES) if code else ()), comment.body])
    return f"{one_line(' · '.join(filter(None, facts)))}\n{indent(inert(text), '    ')}"
