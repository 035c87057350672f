"""Running a quest's gates on a commit, in a clean checkout."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from garnish_tui.base.checkouts import subfolder_of
from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.verdicts.run_gates import Progress, run_trusted
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.board.workspaces import Workspace
from garnish_tui.changes.clean_checkout import clean_checkout
from garnish_tui.changes.snapshot import require_checkout
from quests_store.model import Gate


def run_on_commit(
    board: Board,
    key: str,
    workspace: Workspace,
    commit: str,
    gates: Sequence[Gate],
    progress: Progress,
) -> list[Run]:
    if not gates:
        return []
    quest, runs = board.load(key), []
    with clean_checkout(board, require_checkout(workspace), workspace, commit, progress) as clean:
        folder = clean.top / subfolder_of(Path(workspace.folder))
        for position, gate in enumerate(gates):
            progress.begin_gate(gate, gates[position + 1 :], board.clock())
            _, run = run_trusted(board, key, quest, gate, folder, clean.variables, progress)
            if progress.cancel.is_set():
                raise Refusal("cancelled")
            runs.append(replace(run, tree=f"commit {commit}", commit=commit[:7]))
    return runs
