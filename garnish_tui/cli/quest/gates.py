"""Commands that tick and check gates."""

from collections.abc import Callable
from pathlib import Path

import click

from garnish_tui.agents.caller import check_own_quest
from garnish_tui.base.home import abbreviate
from garnish_tui.base.text import counted, one_line, without_escapes
from garnish_tui.board.board import Board
from garnish_tui.board.edit import lifecycle
from garnish_tui.board.verdicts import run_gates
from garnish_tui.board.verdicts.judged_folder import folder_or_here
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.cli import completion, output
from garnish_tui.cli.options import Command, current_board, quest_argument
from garnish_tui.cli.terminal import Interruption, agrees, can_ask
from garnish_tui.gates.cautions import pass_cautions
from garnish_tui.landing.for_agent import propose
from garnish_tui.process.job import Job
from quests_store.model import Gate

SHOWN_LINES = 12
_MARKS = {"pass": "✓", "fail": "✗", "pending": "…", "error": "⚠"}

cwd_option = click.option(
    "--cwd",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    metavar="FOLDER",
    help="Run there, not in the workspace or the project's folder.",
)


@click.command("gate-toggle", cls=Command)
@quest_argument
@click.argument("gate", metavar="NAME", shell_complete=completion.toggle_names)
def gate_toggle(name: str, gate: str) -> None:
    """Tick or untick a toggle gate."""
    quest = lifecycle.toggle(current_board(), name, gate).quest
    checked = quest.gates[lifecycle.gate_position(quest, gate)].checked
    output.report(
        {"quest_id": quest.id, "gate": gate, "checked": checked},
        f"[{'x' if checked else ' '}] {gate}",
    )


@click.command(cls=Command)
@quest_argument
@cwd_option
@click.option("--trust", is_flag=True, help="Trust the quest's commands as they are now.")
@click.option(
    "--before", type=click.Choice(["pr"]), help="Judge only the gates that guard a PR, toggles too."
)
@click.option("--watch", is_flag=True, help="Check again whenever the project's files change.")
def check(name: str, cwd: Path | None, trust: bool, before: str | None, watch: bool) -> None:
    """Run the auto gates. Exits with 1 unless all pass."""
    board = current_board()
    check_own_quest(board.key(name))

    def selected(gate: Gate) -> bool:
        return gate.before == before if before else gate.type == "auto"

    ask_for_trust(board, name, selected, granted=trust)
    if cwd is None and (
        watch or any(g.type == "auto" and selected(g) for g in board.load(name).gates)
    ):
        cwd = folder_or_here(board, name)
        if output.wants_text() and not board.cwd.resolve().is_relative_to(cwd):
            output.note(one_line(f"In {abbreviate(cwd)}:"))
    job, proven = Job(), False

    def once() -> list[Run]:
        show = print_run if output.wants_text() else None
        return run_gates.check(
            board, name, folder=cwd, only=selected, job=job, on_run=show, propose=propose
        )

    def report(runs: list[Run]) -> None:
        nonlocal proven
        proven = _report(board, name, runs, selected, stopped=job.cancel.is_set())

    with Interruption(job.cancel) as interruption:
        if watch and cwd:
            from garnish_tui.board.verdicts.watch_files import watch as keep_checking

            keep_checking(board, cwd, job.cancel, once, report)
        else:
            report(once())
    click.get_current_context().exit(interruption.exit_code or int(not proven))


def ask_for_trust(
    board: Board, name: str, wanted: Callable[[Gate], bool], *, granted: bool
) -> None:
    unknown = [gate for gate in run_gates.untrusted(board, name) if wanted(gate)]
    offer_trust(board, name, unknown, granted=granted)


def offer_trust(board: Board, name: str, unknown: list[Gate], *, granted: bool) -> None:
    if unknown and not granted and can_ask() and not board.caller:
        output.note("These commands are new or changed, and would run as you:")
        show_commands(unknown)
        granted = agrees("Trust them?")
    if granted:
        run_gates.grant_trust(board, name, unknown)


def show_commands(gates: list[Gate]) -> None:
    for gate in gates:
        output.note(f"  {one_line(gate.name)}: {gate.check}".replace("\n", "\n    "))


def print_run(run: Run) -> None:
    verdict = run.verdict
    lines = [one_line(f"{_MARKS[verdict.status]} {run.gate}  {verdict.summary}")]
    printed = without_escapes(verdict.output).strip("\n").splitlines()
    if verdict.status != "pass" and printed != [verdict.summary]:
        lines += (f"    {line}".rstrip() for line in printed[-SHOWN_LINES:])
    lines += (one_line(f"    ⚠ {caution}") for caution in pass_cautions(run.check, verdict))
    output.print_text("\n".join(lines))


def _report(
    board: Board, name: str, runs: list[Run], selected: Callable[[Gate], bool], *, stopped: bool
) -> bool:
    quest = board.load(name)
    gates = run_gates.states_after(board, name, filter(selected, quest.gates), runs)
    unmet = [gate_state for gate_state in gates if not gate_state.holds]
    if not output.wants_text():
        results = [gate_state.to_result() for gate_state in gates if gate_state.run]
        names = [gate_state.gate.name for gate_state in unmet]
        output.print_json({"quest_id": quest.id, "results": results, "unmet": names})
    elif stopped:
        output.print_text("Stopped.")
    elif not gates:
        output.print_text(f"{quest.id} has no gates to check.")
    else:
        notes = [s.describe() for s in unmet if s.state in ("stale", "unticked")]
        notes += {s.caveat for s in gates if s.holds and s.caveat}
        total = f"{len(gates) - len(unmet)} of {counted(len(gates), 'gate')} passed."
        output.print_text("\n".join(map(one_line, [*notes, total])))
    return not unmet
