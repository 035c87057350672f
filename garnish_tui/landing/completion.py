"""Completing a landing. It is recorded before the target moves, so that a kill loses nothing."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from garnish_tui.attempts import remove
from garnish_tui.base.records import field
from garnish_tui.board.board import Board
from garnish_tui.board.edit import finish
from garnish_tui.board.receipt import receipt_of
from garnish_tui.board.verdicts import run_gates, run_log
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.board.workspaces import change_workspace, read_workspace
from garnish_tui.landing.judge import Judged
from garnish_tui.landing.plan import Plan
from garnish_tui.landing.turn_in import overridden_of
from garnish_tui.process.job import Job
from garnish_tui.proof import receipts
from quests_store.model import Quest, Receipt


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


def begin_landing(board: Board, key: str, plan: Plan, commit: str, judged: Judged) -> None:
    states, proof = judged
    unmet = [state.describe() for state in states if not state.holds]
    receipt = receipts.proof_receipt(plan.workspace, proof, states)
    runs = [state.run for state in states if state.run and run_gates.judges_files(state.gate)]
    landing = {
        "commit": commit,
        "is_remote": plan.method == "merged",
        "change": plan.snapshot.commit(),
        "tree": plan.snapshot.tree,
        "unmet": [*unmet, *overridden_of(proof, plan.workspace)],
        "receipt": receipts.on_commit(receipt, plan.snapshot.top, commit).to_dict(),
        "runs": {run.gate: replace(run, commit=commit[:7]).to_record() for run in runs},
    }
    change_workspace(board.home, key, landing=landing, obstacle="")


def complete_landing(board: Board, key: str, job: Job) -> Landed:
    """The target holds the change: turn the quest in, and remove its workspace."""
    workspace, quest = read_workspace(board.home, key), board.load(key)
    landing, latest = dict(workspace.landing), run_log.latest(board.home, quest.id)
    records = field(landing, "runs", {}).items()
    runs = (Run.from_record(gate, record) for gate, record in records if isinstance(record, dict))
    run_log.record(board.home, quest.id, *(run for run in runs if run != latest.get(run.gate)))
    unmet, commit = [str(gate) for gate in field(landing, "unmet", [])], landing["commit"]
    note = f"landed on {workspace.target}"
    receipt = Receipt.from_dict(field(landing, "receipt", {}))

    def close(stored: Quest) -> Quest:
        earlier = receipt_of(stored)  # A run that was killed may have come this far.
        is_closed = (
            earlier is not None and earlier.commit == commit and earlier.gates == receipt.gates
        )
        return stored if is_closed else finish.as_done(board, key, stored, unmet, receipt)

    quest = board.change(key, close, note=note).quest
    change_workspace(board.home, key, turned_in=commit, pull_request="")
    warnings = remove.remove_landed(board, key, field(landing, "tree", ""), job)
    return Landed(quest, commit, workspace.target, warnings, workspace.pull_request)
