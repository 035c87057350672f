"""Commands that put an agent on a quest."""

import click

from garnish_tui.agents.caller import SESSION_VARIABLE
from garnish_tui.agents.sessions import read_session
from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.cli import output
from garnish_tui.cli.options import (
    Command,
    chosen_format,
    current_board,
    optional_quest_argument,
    quest_argument,
)
from garnish_tui.loop import attachment, briefing, ready
from quests_store.errors import QuestError

session_option = click.option(
    "--session", metavar="SESSION", help=f"The agent's session. By default ${SESSION_VARIABLE}."
)


@click.command(cls=Command)
@optional_quest_argument
@click.option("--authoring", is_flag=True, help="Explain how to write a quest instead.")
def brief(name: str | None, authoring: bool) -> None:
    """Print what an agent needs to work on a quest.

    Without ID, the quest is that of the calling session. The brief is text even when piped.
    """
    if authoring and name is not None:
        raise click.UsageError("Give ID or --authoring, not both.")
    if authoring:
        data = {"brief": briefing.authoring_brief()}
    else:
        board = current_board()
        name = _attached_quest(board) if name is None else name
        data = {"quest_id": board.load(name).id, "brief": briefing.working_brief(board, name)}
    if chosen_format() == "json":
        output.print_json(data)
    else:
        output.print_text(data["brief"])


@click.command(cls=Command)
@quest_argument
@session_option
def attach(name: str, session: str | None) -> None:
    """Put a session on an active quest."""
    board = current_board()
    attached = attachment.attach(board, name, _session(board, session))
    quest_id = board.load(name).id
    output.report(
        {"quest_id": quest_id, "session_id": attached.id}, f"{attached.id} is on {quest_id}."
    )


@click.command(cls=Command)
@session_option
def detach(session: str | None) -> None:
    """Take a session off its quest."""
    board = current_board()
    was = attachment.detach(board, _session(board, session))
    try:
        quest_id = board.load(was.quest).id
    except QuestError:
        quest_id = was.quest
    output.report({"quest_id": quest_id, "session_id": was.id}, f"{was.id} has left {quest_id}.")


@click.command("next", cls=Command)
@click.option("--attach", "claim", is_flag=True, help="Take it, so that no one else is given it.")
@session_option
def next_quest(claim: bool, session: str | None) -> None:
    """Name the most urgent quest that is ready for an agent.

    Exits with 1 if there is none.
    """
    if session is not None and not claim:
        raise click.UsageError("--session needs --attach.")
    board = current_board()
    session_id = _session(board, session) if claim else ""
    if (row := ready.next_quest(board, session_id)) is None:
        raise Refusal("no quest is ready: none is active and in need of an agent")
    output.report(
        {"quest_id": row.id, "title": row.title} | ({"session_id": session_id} if claim else {}),
        f"{session_id} is on {row.id}: {row.title}" if claim else f"{row.id}: {row.title}",
    )


def _session(board: Board, named: str | None) -> str:
    session_id = board.caller.session if named is None and board.caller else named
    if not session_id or not session_id.strip():
        raise click.UsageError(f"Name a session with --session, or set {SESSION_VARIABLE}.")
    return session_id


def _attached_quest(board: Board) -> str:
    if not board.caller or not board.caller.session:
        raise click.UsageError("Give a quest's ID, or --authoring.")
    session = read_session(board.home, board.caller.session)
    if session is None or not session.quest:
        raise Refusal("this session is on no quest: give an ID, or run `garnish quest attach ID`")
    return session.quest
