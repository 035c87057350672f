"""``garnish doctor``."""

import asyncio
import shlex

import click

from garnish_tui.base.home import abbreviate
from garnish_tui.base.text import counted, one_line
from garnish_tui.cli import output
from garnish_tui.cli.options import Command, current_board


@click.command("doctor", cls=Command)
@click.option("--cleanup", is_flag=True, help="Remove what Docker missions left behind.")
@click.pass_context
def command(context: click.Context, cleanup: bool) -> None:
    """Look for faults in the home, and say how to repair each. Exits with 1 if there are any."""
    from rich.filesize import decimal

    from garnish_tui.attempts.kept_files import measure_kept
    from garnish_tui.board.confinement import why_unconfined
    from garnish_tui.doctor import error_log_with_entries, examine
    from garnish_tui.learn.doctor import examine_docker

    board = current_board()
    results = examine(board)
    error_log = error_log_with_entries(board.home)
    kept = measure_kept(board.home)
    board.forgives_config = True  # A fault in the settings is among the results.
    unconfined = why_unconfined(board)
    docker = asyncio.run(examine_docker(cleanup))
    if not docker.advice:
        results["Docker"] = list(docker.faults)
    found = [
        {"subject": subject, **fault._asdict()}
        for subject, faults in results.items()
        for fault in faults
    ]
    if output.wants_text():
        for subject, faults in results.items():
            output.print_text(f"{'✗' if faults else '✓'} {subject}")
            for problem, repair in faults:
                output.print_text(f"    {one_line(problem)}\n    → {one_line(repair)}")
        for name in docker.removed:
            output.print_text(f"    removed {name}")
        if unconfined:
            output.print_text(f"· sandbox: off\n    Commands run as you: {one_line(unconfined)}")
        else:
            output.print_text("✓ sandbox: on")
        for advice in docker.advice:
            output.print_text(f"· Docker (optional)\n    {one_line(advice)}")
        if kept.files:
            amount = f"{counted(kept.files, 'file')} ({decimal(kept.size)})"
            removal = one_line(shlex.join(["rm", "-rf", str(kept.folder)]))
            output.print_text(f"· kept from removed workspaces: {amount}")
            output.print_text(f"    Move out what you want, then run `{removal}`.")
        if error_log:
            where = one_line(abbreviate(error_log))
            output.print_text(f"· error log\n    Background work has failed before: see {where}")
        output.print_text(f"\n{counted(len(found), 'fault')}." if found else "\nAll is well.")
    else:
        report = {"healthy": not found, "examined": list(results), "findings": found}
        report["sandbox"] = "off" if unconfined else "on"
        if unconfined:
            report["sandbox_reason"] = unconfined
        if kept.files:
            report["kept"] = {"folder": str(kept.folder), "files": kept.files, "bytes": kept.size}
        if error_log:
            report["error_log"] = str(error_log)
        output.print_json(report | {"advice": docker.advice, "removed": docker.removed})
    context.exit(int(bool(found)))
