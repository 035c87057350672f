"""Turning a quest in without landing it."""

from garnish_tui.base.git import git
from garnish_tui.board.board import Board
from garnish_tui.board.edit import finish
from garnish_tui.board.verdicts.run_gates import Progress
from garnish_tui.board.workspaces import change_workspace, read_workspace
from garnish_tui.changes.locks import short_hash
from garnish_tui.changes.snapshot import take_snapshot
from quests_store.folder import Change


def turn_in(
    board: Board, name: str, *, force: bool = False, progress: Progress | None = None
) -> Change:
    """A started quest keeps its workspace, and is not landed until its target has the work."""
    board.person_only("turn a quest in")
    key = board.key(name)
    workspace = read_workspace(board.home, key)
    if not workspace.lands or board.load(key).status == "done":
        return finish.turn_in(board, key, force=force, progress=progress)
    snapshot = take_snapshot(board.home, workspace)
    change = finish.turn_in(board, key, force=force, progress=progress)
    commit = snapshot.commit()
    git(snapshot.top, "update-ref", f"refs/garnish/{short_hash(key)}", commit)  # Keeps it from gc.
    change_workspace(board.home, key, turned_in=commit)
    return change
