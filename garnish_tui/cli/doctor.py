"""``garnish doctor``."""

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
    from garnish_tui.doctor import error_log_with_entries, examine, examine_docker

    board = current_board()
    results, error_log = examine(board), error_log_with_entries(board.home)
    docker = examine_docker(cleanup)
    if not docker.advice:
        results["Docker"] = docker.findings
    found = [
        {"subject": subject, **finding._asdict()}
        for subject, findings in results.items()
        for finding in findings
    ]
    if output.wants_text():
        for subject, findings in results.items():
            output.print_text(f"{'✗' if findings else '✓'} {subject}")
            for problem, repair in findings:
                output.print_text(f"    {one_line(problem)}\n    → {one_line(repair)}")
        for name in docker.removed:
            output.print_text(f"    removed {name}")
        for advice in docker.advice:
            output.print_text(f"· Docker (optional)\n    {one_line(advice)}")
        if error_log:
            where = one_line(abbreviate(error_log))
            output.print_text(f"· error log\n    Background work has failed before: see {where}")
        output.print_text(f"\n{counted(len(found), 'fault')}." if found else "\nAll is well.")
    else:
        report = {"healthy": not found, "examined": list(results), "findings": found}
        if error_log:
            report["error_log"] = str(error_log)
        output.print_json(report | {"advice": docker.advice, "removed": docker.removed})
    context.exit(int(bool(found)))
