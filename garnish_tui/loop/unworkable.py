"""Telling at approval what the queue would only find in the night."""

from contextlib import suppress

from garnish_tui.attempts.setup import UntrustedSetup
from garnish_tui.attempts.start import check_start
from garnish_tui.base.errors import EXPECTED
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import listing
from garnish_tui.loop.driver import check_gates
from garnish_tui.loop.ready import ready_rows
from garnish_tui.loop.vetting import reason_for


def why_unworkable(board: Board, key: str) -> str:
    """Why no agent could work an active quest, if that is so. It makes the queue's own checks."""
    try:
        check_gates(board, key)
        check_start(board, key)
    except UntrustedSetup:
        return "its project's set-up is not trusted yet: start one quest yourself to read it"
    except EXPECTED as error:
        return reason_for(error).replace(f"{key} has ", "it has ")
    return ""


def untrusted_setups(board: Board) -> dict[str, UntrustedSetup]:
    """By project, what would make the queue skip all of its ready quests."""
    a_quest_of = {row.project: row.key for row in ready_rows(listing.overview(board))}
    untrusted = {}
    for project, key in a_quest_of.items():
        with suppress(*EXPECTED):  # The queue tells of any other cause.
            try:
                check_start(board, key)
            except UntrustedSetup as refusal:
                untrusted[project] = refusal
    return untrusted
