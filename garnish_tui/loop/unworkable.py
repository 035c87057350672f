"""Telling at approval what the queue would only find in the night."""

from garnish_tui.attempts.setup import UntrustedSetup, require_trust
from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.board.board import Board
from garnish_tui.board.project_file import parse_project_file
from garnish_tui.board.verdicts.judged_folder import project_folder
from garnish_tui.board.workspaces import read_project_file
from garnish_tui.git.checkouts import checkout_of, common_folder
from garnish_tui.loop.driver import check_gates


def why_unworkable(board: Board, key: str) -> str:
    """Why no agent could work an active quest, if that is so. It makes the queue's own checks."""
    try:
        is_started = check_gates(board, key).workspace.is_started
        if not is_started and (top := checkout_of(project_folder(board, key))):
            commands = parse_project_file(read_project_file(top)).commands
            require_trust(board.home, common_folder(top), commands)
    except UntrustedSetup:
        return "its project's set-up is not trusted yet: start one quest yourself to read it"
    except EXPECTED as error:
        return (
            explain(error).removeprefix("cannot start a loop: ").replace(f"{key} has ", "it has ")
        )
    return ""
