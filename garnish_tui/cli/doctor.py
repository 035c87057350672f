"""``garnish doctor``."""

import click

from garnish_tui.base.text import counted, one_line
from garnish_tui.cli import output
from garnish_tui.cli.options import Command, current_board


@click.command("doctor", cls=Command)
@click.pass_context
def command(context: click.Context) -> None:
    """Look for faults in the home, and say how to repair each. Exits with 1 if there are any."""
    from garnish_tui.board.doctor import examine

    results = examine(current_board())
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
        output.print_text(f"\n{counted(len(found), 'fault')}." if found else "\nAll is well.")
    else:
        output.print_json({"healthy": not found, "examined": list(results), "findings": found})
    context.exit(int(bool(found)))
