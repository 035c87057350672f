"""``cmd:`` checks."""

from dataclasses import dataclass

from garnish_tui.base.text import counted
from garnish_tui.gates import process
from garnish_tui.gates.check import CheckContext
from garnish_tui.gates.runner_counts import counts_in, output_caution
from garnish_tui.gates.verdict import Status, Verdict
from garnish_tui.process.output import Output, telling_line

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
        code = process.run(
            ["/bin/sh", "-c", self.command],
            folder=context.folder,
            seconds=context.seconds,
            cancel=context.cancel,
            stdout=context.output,
            environment=context.environment,
        )
        output = context.output.text()
        found = process.ending(code)
        status: Status = "pass" if code == 0 else "error" if code in COULD_NOT_RUN else "fail"
        summary = _passing_line(context.output) if code == 0 else telling_line(output)
        caution = output_caution(output) if code == 0 else ""
        return Verdict(status, summary or found, "exit 0", found, output=output, caution=caution)


def _passing_line(output: Output) -> str:
    """The last line, unless it counts only the last of several runs, as Cargo's does."""
    line = output.last_line()
    if (last := counts_in(line)) is None or (total := counts_in(output.text())) is None:
        return line
    is_partial = total.exact and total.passed > last.passed
    return f"{counted(total.passed, 'test')} passed" if is_partial else line
