"""Completing a landing. It is recorded before the target moves, so that a kill loses nothing."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from garnish_tui.attempts import remove
from garnish_tui.board.attempt import Attempt, Journal
from garnish_tui.board.board import Board
from garnish_tui.board.exchange import pass_on_target
from garnish_tui.board.judge import Standing
from garnish_tui.board.receipt import receipt_of
from garnish_tui.board.verdicts import run_log
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.board.workspaces import note_landing
from garnish_tui.gates.outline import judges_files
from garnish_tui.landing.done import as_done
from garnish_tui.landing.merge import Merge
from garnish_tui.process.job import Job
from garnish_tui.proof import receipt as receipts
from quests_store.grades import GRADES
from quests_store.model import Quest, Receipt
from quests_store.turn_in_words import TurnIn


class Landed(NamedTuple):
    quest: Quest
    commit: str
    target: str
    warnings: Sequence[str] = ()
    pull_request: str = ""
    is_waiting: bool = False  # The pull request is not merged yet.

    def describe(self, name: str) -> str:
        if self.is_waiting:
            state = "is not landed" if self.quest.status == "done" else "stays active"
            return f"{name} {state} until {self.pull_request} is merged."
        label = GRADES[TurnIn.of(self.quest).grade].label
        return f"Landed {name} on {self.target} as {self.commit[:7]}, {label}."


def begin_landing(merge: Merge, commit: str, standing: Standing) -> Attempt:
    attempt, snapshot = merge.attempt, merge.snapshot
    receipt = receipts.proof_receipt(attempt.workspace, standing)
    runs = [state.run for state in standing.gates if state.run and judges_files(state.gate)]
    journal = Journal(
        commit=commit,
        is_remote=merge.method == "merged",
        change=snapshot.commit(),
        tree=snapshot.tree,
        unmet=standing.shortfalls,
        receipt=receipts.on_commit(receipt, snapshot.repository, commit).to_dict(),
        runs={run.gate: replace(run, commit=commit[:7]).to_record() for run in runs},
    )
    return attempt.with_landing(journal=journal, obstacle="")


def complete_landing(board: Board, quest: Quest, attempt: Attempt, job: Job) -> Landed:
    """The target holds the change: turn the quest in, and remove its workspace."""
    key, target, journal = attempt.key, attempt.workspace.target, attempt.landing.journal
    latest = run_log.latest(board.home, quest.id)
    runs = (Run.from_record(gate, record) for gate, record in journal.runs.items())
    run_log.record(board.home, quest.id, *(run for run in runs if run != latest.get(run.gate)))
    receipt = Receipt.from_dict(dict(journal.receipt)).replace(landed=True)

    def close(stored: Quest) -> Quest:
        earlier = receipt_of(stored)  # A run that was killed may have come this far.
        is_same = earlier and (earlier.commit, earlier.gates) == (journal.commit, receipt.gates)
        if earlier and earlier.landed and is_same:
            return stored
        return as_done(board, key, stored, journal.unmet, receipt)

    quest = board.change(key, close, note=f"landed on {target}").quest
    pull_request = attempt.landing.pull_request
    attempt = attempt.with_landing(turned_in=journal.commit, pull_request="")
    note_landing(board.home, key, journal.tree)
    warnings = remove.remove_landed(board, attempt, job)
    pass_on_target(board.home, attempt.workspace.common)
    return Landed(quest, journal.commit, target, warnings, pull_request)
