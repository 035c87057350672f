"""What every kind of check has in common, and the one way to run any of them."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Protocol

from garnish_tui.base.errors import Refusal, explain
from garnish_tui.gates.verdict import Verdict
from garnish_tui.process.command import Command
from garnish_tui.process.job import Job
from garnish_tui.process.sandbox import Policy

DEFAULT_SECONDS = 600.0


class BadCheck(Refusal):
    """The check cannot be read."""


class WhichPull(NamedTuple):
    """What tells the work's pull request from others. gh finds out whatever is empty."""

    repository: str = ""  # HOST/OWNER/NAME.
    head: str = ""  # The branch, after its fork's owner and a colon if it is in one.
    last: str = ""  # The URL of the one that this gate judged before.
    since: float = 0  # One that ended before this time was for other work.
    start: str = ""  # So was one whose merge this commit has already.


@dataclass(frozen=True)
class CheckContext:
    """Where a check runs, and as part of which job."""

    folder: Path
    job: Job = field(default_factory=Job)
    environment: Mapping[str, str] = field(default_factory=dict)
    variables: Mapping[str, str] = field(default_factory=dict)  # agent_dir and sandbox.
    pull: WhichPull = field(default_factory=WhichPull)
    policy: Policy | None = None
    log: Path | None = None

    def command(
        self, argv: Sequence[str], variables: Mapping[str, str | None] | None = None
    ) -> Command:
        merged = {**self.environment, **(variables or {})}
        return Command(argv, self.folder, merged, self.policy, self.log)


class Check(Protocol):
    @property
    def runs_commands(self) -> bool:
        """Whether the check's author chooses what is executed, so that it needs trust."""

    @property
    def remote(self) -> bool:
        """Whether it judges what a server holds instead of the folder."""

    @property
    def cheap(self) -> bool:
        """Whether it only looks at local files, so that it can be rerun unasked."""

    def describe(self) -> str:
        """What must be true, in plain words."""

    def examine(self, context: CheckContext) -> Verdict: ...


def run_check(check: Check, context: CheckContext, seconds: float = DEFAULT_SECONDS) -> Verdict:
    """A check that cannot run is an error, never a pass. It may set another time limit."""
    started = time.monotonic()
    try:
        verdict = check.examine(replace(context, job=context.job.child(seconds)))
    except (Refusal, OSError, UnicodeError) as error:
        reason = explain(error)
        output = context.job.output.text()
        verdict = Verdict("error", reason, check.describe(), reason, output=output)
    taken = round(time.monotonic() - started, 3)
    verdict = replace(verdict, where=verdict.where or str(context.folder), seconds=taken)
    return _with_sandbox(verdict, context) if check.runs_commands else verdict


def _with_sandbox(verdict: Verdict, context: CheckContext) -> Verdict:
    if context.policy is None:
        return replace(verdict, sandbox="off")
    verdict = replace(verdict, sandbox="on")
    if verdict.status == "pass":
        return verdict
    from garnish_tui.process.denials import denial_in

    if not (
        denial := denial_in(f"{verdict.output}\n{verdict.found}", context.policy, context.folder)
    ):
        return verdict
    output = f"{verdict.output.rstrip()}\n\ngarnish: {denial}\n"
    return replace(verdict, denial=denial, summary=f"{verdict.summary} ({denial})", output=output)
