"""Commands that prove a change, and accept a finding."""

from typing import TYPE_CHECKING

import click

from garnish_tui.agents.caller import check_own_quest
from garnish_tui.base.text import one_line
from garnish_tui.cli import output
from garnish_tui.cli.options import Command, current_board, quest_argument
from garnish_tui.cli.quest.changes import run_job, trust_option
from garnish_tui.cli.quest.gates import ask_for_trust, print_run
from quests_store.grades import GRADES

if TYPE_CHECKING:
    from garnish_tui.proof.examine import Proved


@click.command(cls=Command)
@quest_argument
@trust_option
def prove(name: str, trust: bool) -> None:
    """Run the gates in a clean checkout, against the base. Exits with 1 unless it is proven."""
    from garnish_tui.board.workspaces import read_workspace
    from garnish_tui.proof.prove import prove as prove_quest

    board = current_board()
    check_own_quest(board.key(name))
    ask_for_trust(board, name, lambda gate: True, granted=trust)
    proved = run_job(board, lambda job: prove_quest(board, name, job), trust=trust)
    if not proved.proof.gates_pass:
        for trouble in read_workspace(board.home, board.key(name)).troubles:
            output.warn(trouble)
    report_proof(board.load(name).id, proved)


@click.command(cls=Command)
@quest_argument
@click.argument("finding")
@click.option("--why", required=True, help="Why the pass counts all the same.")
def accept(name: str, finding: str, why: str) -> None:
    """Accept a finding, by its id or kind, until the files that it names change again."""
    from garnish_tui.proof.prove import accept as accept_finding

    board = current_board()
    accepted = accept_finding(board, name, finding, why)
    output.report(
        {"quest_id": board.load(name).id, "finding": accepted.id}, f"Accepted {accepted.id}."
    )


def report_proof(quest_id: str, proved: "Proved") -> None:
    """It ends the command, with 1 unless the quest is proven."""
    if output.wants_text():
        _print_proof(quest_id, proved)
    else:
        output.print_json({"quest_id": quest_id, **proved.to_json()})
    click.get_current_context().exit(int(not proved.proof.is_proven))


def print_results(proved: "Proved") -> None:
    """Each gate, then each finding, then the unheld code."""
    proof = proved.proof
    for state, gate in zip(proved.states, proof.gates, strict=True):
        if gate.story:
            output.print_text(one_line(f"✓ {gate.name}  {gate.story}"))
        elif state.run:
            print_run(state.run)
        if gate.flaky:
            output.print_text(one_line(f"    flaky: {', '.join(gate.flaky)}"))
    mark = GRADES["accepted"].mark
    lines = [f"{mark} {f.id}  accepted by {a.by}: {a.why}" for f, a in proof.accepted_findings]
    lines += (f"! {finding.id}  {finding.summary}" for finding in proof.open_findings)
    lines += (f"? {place.path}:{place.line}  {place.summary}" for place in proof.unheld)
    for line in lines:
        output.print_text(one_line(line))


def _print_proof(quest_id: str, proved: "Proved") -> None:
    from garnish_tui.board.judge import grade_of

    print_results(proved)
    proof, lines = proved.proof, []
    if proof.is_proven:
        lines.append(f"{quest_id} {GRADES[grade_of(proof)].predicate}, against {proof.base[:7]}.")
    elif proof.gates_pass:
        way_out = f"`garnish quest accept {quest_id} FINDING --why TEXT`"
        lines.append(f"{quest_id} is not proven. Put that right, or a person may run {way_out}.")
    else:
        lines.append(f"{quest_id} is not proven: not every gate passes in a clean checkout.")
    output.print_text("\n".join(map(one_line, lines)))
