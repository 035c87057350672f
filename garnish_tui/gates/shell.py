"""``cmd:`` checks."""

from dataclasses import dataclass

from garnish_tui.base.text import counted
from garnish_tui.gates.check import CheckContext
from garnish_tui.gates.verdict import Status, Verdict, telling_line
from garnish_tui.process.command import ending
from garnish_tui.process.output import Output

COULD_NOT_RUN = (126, 127)


@dataclass(frozen=True)
class ShellCheck:
    command: str
    runs_commands = True
    remote = False
    cheap = False

    def describe(self) -> str:
        return f"`{self.command}` exits with 0"

    def examine(self, context: CheckContext) -> Verdict:
        from garnish_tui.gates.runners import known  # Hooks do without it.

        code = context.command(["/bin/sh", "-c", self.command]).run(context.job)
        output = context.job.output.text()
        found = ending(code)
        status: Status = "pass"
        if code != 0:
            status = "error" if code in COULD_NOT_RUN or known.lacks_runner(output) else "fail"
        summary = _passing_line(context.job.output) if code == 0 else telling_line(output)
        caution = known.output_caution(output) if code == 0 else ""
        return Verdict(status, summary or found, "exit 0", found, output=output, caution=caution)


def _passing_line(output: Output) -> str:
    """The last line, unless it counts only the last of several runs, as Cargo's does."""
    from garnish_tui.gates.runners.known import counts_in

    line = output.last_line()
    if (last := counts_in(line)) is None or (total := counts_in(output.text())) is None:
        return line
    is_partial = total.exact and total.passed > last.passed
    return f"{counted(total.passed, 'test')} passed" if is_partial else line
