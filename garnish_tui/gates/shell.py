"""``cmd:`` checks."""

from dataclasses import dataclass

from garnish_tui.gates import process
from garnish_tui.gates.check import Site
from garnish_tui.gates.output import telling_line
from garnish_tui.gates.verdict import Status, Verdict

COULD_NOT_RUN = (126, 127)


@dataclass(frozen=True)
class ShellCheck:
    command: str
    runs_commands = True
    remote = False
    cheap = False

    def describe(self) -> str:
        return f"`{self.command}` exits with 0"

    def examine(self, site: Site) -> Verdict:
        code = process.run(
            ["/bin/sh", "-c", self.command],
            folder=site.folder,
            seconds=site.seconds,
            cancel=site.cancel,
            stdout=site.output,
            environment=site.environment,
        )
        output = site.output.text()
        found = process.ending(code)
        status: Status = "pass" if code == 0 else "error" if code in COULD_NOT_RUN else "fail"
        summary = site.output.last_line() if code == 0 else telling_line(output)
        return Verdict(status, summary or found, "exit 0", found, output=output)
