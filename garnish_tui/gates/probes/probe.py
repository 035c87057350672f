"""What the probes share."""

from abc import abstractmethod
from pathlib import Path
from typing import ClassVar

from garnish_tui.base.errors import Refusal
from garnish_tui.base.schema import Strict, Text
from garnish_tui.gates.check import CheckContext
from garnish_tui.gates.verdict import Verdict
from quests_store import text_files
from quests_store.files import MAX_BYTES

MAX_MILLISECONDS = 10**12


class Unmet(Exception):
    """What was found instead. It blames the work, so the verdict is ``fail``."""


class Probe(Strict):
    runs_commands: ClassVar[bool] = False
    remote: ClassVar[bool] = False
    cheap: ClassVar[bool] = True

    label: Text | None = None  # What a learner reads in place of the description.

    @abstractmethod
    def describe(self) -> str: ...

    @abstractmethod
    def where(self, context: CheckContext) -> Path: ...

    @abstractmethod
    def look(self, context: CheckContext) -> str:
        """What was found, if it will do. Otherwise raises Unmet."""

    def examine(self, context: CheckContext) -> Verdict:
        where = str(self.where(context))
        try:
            met, found = True, self.look(context)
        except Unmet as unmet:
            met, found = False, str(unmet)
        output = context.job.output.text()
        return Verdict("pass" if met else "fail", found, self.describe(), found, where, output)


def seconds_in(timeout_ms: int) -> float:
    return min(timeout_ms, MAX_MILLISECONDS) / 1000


def read_text(path: Path) -> str:
    if not path.is_file():  # Opening a pipe would hang.
        raise Unmet(f"{path.name} {'is not a file' if path.exists() else 'does not exist'}")
    if path.stat().st_size > MAX_BYTES:
        raise Refusal(f"{path.name} is over {MAX_BYTES >> 20} MiB: check it with cmd:")
    try:
        return text_files.read_text(path)
    except UnicodeDecodeError:
        raise Unmet(f"{path.name} is not UTF-8 text") from None
