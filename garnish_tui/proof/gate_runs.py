"""Running a quest's gates in a clean checkout."""

from collections.abc import Sequence
from dataclasses import replace

from garnish_tui.base.errors import Refusal
from garnish_tui.base.home import abbreviate
from garnish_tui.board.board import Board
from garnish_tui.board.trust import trust_in
from garnish_tui.board.verdicts.run_gates import run_trusted
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.process.job import Job
from garnish_tui.proof.clean_checkout import CleanCheckout
from quests_store.model import Gate, Quest


def run_in_checkout(
    board: Board,
    key: str,
    quest: Quest,
    checkout: CleanCheckout,
    subfolder: str,
    gates: Sequence[Gate],
    job: Job,
) -> list[Run]:
    """In order, since one gate may look at what an earlier one built. Nothing is recorded."""
    runs, variables = [], checkout.variables | checkout.imports.variables
    folder, trusted = checkout.top / subfolder, trust_in(board.home, key)
    folder.mkdir(parents=True, exist_ok=True)  # The base may lack it.
    for gate in job.through(gates, board.clock):
        _, run = run_trusted(board, trusted, quest, gate, folder, variables, job)
        if job.cancel.is_set():
            raise Refusal("cancelled")
        if foreign := checkout.imports.foreign_import():
            summary = (
                f"it imported {abbreviate(foreign)} from another checkout, as an editable install "
                "does: give each checkout its own environment, with setup in .garnish.yml"
            )
            run = replace(run, verdict=replace(run.verdict, status="error", summary=summary))
        runs.append(replace(run, tree=f"commit {checkout.commit}", commit=checkout.commit[:7]))
    return runs
