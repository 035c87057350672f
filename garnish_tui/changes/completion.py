"""Completing a landing. It is recorded before the target moves, so that a kill loses nothing."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from garnish_tui.base.records import field
from garnish_tui.board.board import Board
from garnish_tui.board.edit import finish
from garnish_tui.board.verdicts import run_gates, run_log
from garnish_tui.board.verdicts.gate_state import GateState
from garnish_tui.board.verdicts.run_gates import Progress
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.board.workspaces import change_workspace, read_workspace
from garnish_tui.changes import remove
from garnish_tui.changes.plan import Plan
from quests_store.model import Quest


class Landed(NamedTuple):
    quest: Quest
    commit: str
    target: str
    warnings: Sequence[str] = ()
    pull_request: str = ""
    is_waiting: bool = False  # The pull request is not merged yet.

    def describe(self) -> str:
        if self.is_waiting:
            state = "is not landed" if self.quest.status == "done" else "stays active"
            return f"{self.quest.id} {state} until {self.pull_request} is merged."
        unproven = ", unproven" if self.quest.extra.get("override") else ""
        return f"Landed {self.quest.id} on {self.target} as {self.commit[:7]}{unproven}."


def begin_landing(board: Board, key: str, plan: Plan, commit: str, states: list[GateState]) -> None:
    runs = [state.run for state in states if state.run and run_gates.judges_files(state.gate)]
    landing = {
        "commit": commit,
        "is_remote": plan.method == "merged",
        "change": plan.snapshot.commit(),
        "tree": plan.snapshot.tree,
        "unmet": [state.describe() for state in states if not state.holds],
        "runs": {run.gate: replace(run, commit=commit[:7]).to_record() for run in runs},
    }
    change_workspace(board.home, key, landing=landing, obstacle="")


def complete_landing(board: Board, key: str, progress: Progress) -> Landed:
    """The target holds the change: turn the quest in, and remove its workspace."""
    workspace, quest = read_workspace(board.home, key), board.load(key)
    landing, latest = dict(workspace.landing), run_log.latest(board.home, quest.id)
    for gate, stored in field(landing, "runs", {}).items():
        if isinstance(stored, dict) and (run := Run.from_record(gate, stored)) != latest.get(gate):
            run_log.record(board.home, quest.id, run)
    unmet, commit = [str(gate) for gate in field(landing, "unmet", [])], landing["commit"]
    note = f"landed on {workspace.target}"
    quest = board.change(key, lambda quest: finish.as_done(board, quest, unmet), note=note).quest
    change_workspace(board.home, key, turned_in=commit, pull_request="")
    warnings = remove.remove_landed(board, key, field(landing, "tree", ""), progress)
    return Landed(quest, commit, workspace.target, warnings, workspace.pull_request)
