"""Commands that tick and check gates."""

from pathlib import Path

import click

from garnish_tui.base.text import counted, one_line, without_escapes
from garnish_tui.board import checking, quests
from garnish_tui.board.runs import Run
from garnish_tui.cli import output
from garnish_tui.cli.options import Command, current_board, quest_argument
from garnish_tui.cli.terminal import on_stop

SHOWN_LINES = 12
_MARKS = {"pass": "✓", "fail": "✗", "pending": "…", "error": "⚠"}


@click.command("gate-toggle", cls=Command)
@quest_argument
@click.argument("gate", metavar="NAME")
def gate_toggle(name: str, gate: str) -> None:
    """Tick or untick a toggle gate."""
    quest = quests.toggle(current_board(), name, gate).quest
    checked = quest.gates[quests.gate_position(quest, gate)].checked
    output.report(
        {"quest_id": quest.id, "gate": gate, "checked": checked},
        f"[{'x' if checked else ' '}] {gate}",
    )


@click.command(cls=Command)
@quest_argument
@click.option(
    "--cwd",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    metavar="FOLDER",
    help="Run the checks there instead of here.",
)
@click.pass_context
def check(context: click.Context, name: str, cwd: Path | None) -> None:
    """Run the auto gates. Exits with 1 unless all pass."""
    board, progress = current_board(), checking.Progress()
    quest_id = board.load(name).id
    stopped_with = 0

    def stop(code: int) -> None:
        nonlocal stopped_with
        stopped_with = code
        progress.cancel.set()

    with on_stop(stop):
        show = _print_run if output.wants_text() else None
        runs = checking.check(board, name, folder=cwd, progress=progress, on_run=show)
    passed = sum(run.verdict.status == "pass" for run in runs)
    tally = f"{passed} of {counted(len(runs), 'auto gate')} passed."
    output.report(
        {"quest_id": quest_id, "results": [_result(run) for run in runs]},
        "Stopped." if stopped_with else tally if runs else f"{quest_id} has no auto gates.",
    )
    context.exit(stopped_with or int(passed < len(runs)))


def _result(run: Run) -> dict[str, object]:
    record = run.to_record()
    if run.verdict.status == "error" and run.verdict.summary not in run.verdict.output:
        # Questmaster's keys have no other place for the reason.
        record["output"] = f"{run.verdict.output}\n{run.verdict.summary}".lstrip("\n")
    return {key: record[key] for key in ("gate", "status", "output", "ran_at") if key in record}


def _print_run(run: Run) -> None:
    verdict = run.verdict
    lines = [one_line(f"{_MARKS[verdict.status]} {run.gate}  {verdict.summary}")]
    printed = without_escapes(verdict.output).strip("\n").splitlines()
    if verdict.status != "pass" and printed != [verdict.summary]:
        lines += (f"    {line}".rstrip() for line in printed[-SHOWN_LINES:])
    output.print_text("\n".join(lines))
