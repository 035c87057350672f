"""Running ``gh`` and reading its whole answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from garnish_tui.gates import process
from garnish_tui.gates.check import CheckContext
from garnish_tui.gates.output import Output, telling_line

MAX_BYTES = 16 * 1024 * 1024

_SETTINGS = {
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
    "GH_PROMPT_DISABLED": "1",
    "GH_NO_UPDATE_NOTIFIER": "1",
    "GH_FORCE_TTY": None,
    "CLICOLOR_FORCE": None,
}


@dataclass(frozen=True)
class Answer:
    code: int
    text: str
    errors: str

    @property
    def complaint(self) -> str:
        first = self.errors.strip().partition("\n")[0]
        return telling_line(first) or process.ending(self.code)


def ask(argv: Sequence[str], context: CheckContext, folder: Path, seconds: float) -> Answer:
    stdout, stderr = Output(head=MAX_BYTES), Output()
    code = process.run(
        argv,
        folder=folder,
        seconds=seconds,
        cancel=context.cancel,
        stdout=stdout,
        stderr=stderr,
        environment={**context.environment, **_SETTINGS},
    )
    context.output.feed(stderr.text().encode())
    if stdout.clipped:
        raise process.Unfinished(f"{argv[0]} printed {stdout.size:,} bytes, too much to judge")
    return Answer(code, stdout.text(), stderr.text())
