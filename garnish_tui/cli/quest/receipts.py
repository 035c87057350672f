"""Commands that rerun a receipt, and recheck done quests."""

from typing import TYPE_CHECKING

import click

from garnish_tui.base.text import one_line
from garnish_tui.cli import output
from garnish_tui.cli.options import Command, current_board, quest_argument
from garnish_tui.cli.quest.changes import run_job, trust_option
from garnish_tui.cli.quest.gates import offer_trust, print_run
from garnish_tui.cli.quest.proof import print_results
from quests_store.grades import GRADES

if TYPE_CHECKING:
    from garnish_tui.proof.recheck import Report
    from garnish_tui.proof.verify import Verified


@click.command(cls=Command)
@quest_argument
@trust_option
def verify(name: str, trust: bool) -> None:
    """Rerun a done quest's receipt on its commit, in any clone. Exits with 1 unless it holds."""
    from garnish_tui.proof.verify import untrusted_gates
    from garnish_tui.proof.verify import verify as verify_receipt

    board = current_board()
    offer_trust(board, name, untrusted_gates(board, name), granted=trust)
    verified = run_job(board, lambda job: verify_receipt(board, name, job), trust=trust)
    quest_id = board.load(name).id
    if output.wants_text():
        print_results(verified.proved)
        output.print_text("\n".join(map(one_line, [*verified.notes, _verdict(quest_id, verified)])))
    else:
        output.print_json({"quest_id": quest_id, **verified.to_json()})
    click.get_current_context().exit(int(not verified.holds))


@click.command(cls=Command)
@trust_option
def recheck(trust: bool) -> None:
    """Run the gates of done quests on their target as it is now. Exits with 1 on a regression."""
    from garnish_tui.proof.recheck import recheck as recheck_quests

    board = current_board()
    report = run_job(board, lambda job: recheck_quests(board, job, trusting=trust))
    if output.wants_text():
        _print_report(report)
    else:
        output.print_json(report.to_json())
    click.get_current_context().exit(int(bool(report.regressed or report.errors)))


def _verdict(quest_id: str, verified: "Verified") -> str:
    proof = verified.proved.proof
    subject, commit = f"The receipt of {quest_id}", proof.commit[:7]
    if not verified.holds:
        why = "it does not accept every finding" if proof.gates_pass else "not every gate passes"
        return f"{subject} does not hold on {commit}: {why}."
    if verified.receipt.proven:
        state = GRADES[verified.grade].predicate
        return f"{subject} is verified: {commit} {state}, against {proof.base[:7]}."
    return f"{subject} is verified: its gates pass on {commit}. It claims no proof."


def _print_report(report: "Report") -> None:
    for quest, record, failures in report.regressed:
        output.print_text(one_line(f"{quest.id} regressed: {record.headline}."))
        for run in failures:
            print_run(run)
        output.print_text("\n".join(f"  {one_line(line)}" for line in record.history()))
    lines = [f"Skipped {name}: {why}." for name, why in report.skipped.items()]
    lines += (f"Could not recheck {name}: {why}." for name, why in report.errors.items())
    output.print_text("\n".join(map(one_line, [*lines, report.describe()])))
