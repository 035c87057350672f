"""The probe of a command's exit code and output."""

import os
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from pydantic import Discriminator, Field, Tag

from garnish_tui.base.errors import Refusal
from garnish_tui.base.own_command import own_command
from garnish_tui.base.schema import Positive, Text, Whole
from garnish_tui.gates.check import CheckContext
from garnish_tui.gates.matchers import Str, shown, str_rules
from garnish_tui.gates.probes.probe import Probe, Unmet, seconds_in
from garnish_tui.gates.shell import COULD_NOT_RUN
from garnish_tui.gates.templates import fill, fill_script
from garnish_tui.gates.verdict import Verdict, telling_line
from garnish_tui.process.command import ending
from garnish_tui.process.output import Output, Tee

KEPT_BYTES = 512 * 1024  # At each end of each stream.

CommandLine = Annotated[
    Annotated[Text, Tag("<script>")] | Annotated[list[Text], Field(min_length=1), Tag("<argv>")],
    Discriminator(lambda value: "<argv>" if isinstance(value, list) else "<script>"),
]


class CommandProbe(Probe):
    runs_commands: ClassVar[bool] = True
    cheap: ClassVar[bool] = False

    type: Literal["command"]
    command: CommandLine
    exit_code: Whole = 0
    stdout: Str | None = None
    stderr: Str | None = None
    timeout_ms: Positive | None = None

    def describe(self) -> str:
        command = self.command if isinstance(self.command, str) else shlex.join(self.command)
        goals = [f"{name} {str_rules(rule).describe()}" for name, rule in self._matchers().items()]
        return ", and ".join([f"`{command}` exits with {self.exit_code}", *goals])

    def where(self, context: CheckContext) -> Path:
        return context.folder

    def examine(self, context: CheckContext) -> Verdict:
        verdict = super().examine(context)
        if verdict.status != "pass" or self.exit_code:  # Failures may be what it expects.
            return verdict
        from garnish_tui.gates.runners.known import output_caution  # Hooks do without it.

        return replace(verdict, caution=output_caution(verdict.output))

    def look(self, context: CheckContext) -> str:
        streams = {
            name: Tee(context.job.output, KEPT_BYTES, KEPT_BYTES) for name in ("stdout", "stderr")
        }
        if self.timeout_ms:
            context.job.cancel.after(seconds_in(self.timeout_ms))
        argv, variables = self._argv(context)
        command = context.command(argv, variables)
        code = command.run(context.job, streams["stdout"], streams["stderr"])
        if code != self.exit_code:
            found = ": ".join(filter(None, [ending(code), telling_line(context.job.output.text())]))
            raise Refusal(found) if code in COULD_NOT_RUN else Unmet(found)
        results = {name: _holds(rule, streams[name]) for name, rule in self._matchers().items()}
        seen = {name: f"{name} is {shown(streams[name].text())}" for name in results}
        if wrong := [seen[name] for name, result in results.items() if result is False]:
            raise Unmet(", ".join(wrong))
        for name, result in results.items():
            if result is None:
                raise Refusal(
                    f"{name} was clipped ({streams[name].size:,} bytes), and what is left does "
                    "not decide the match: make the command print less"
                )
        return ", ".join([ending(code), *seen.values()])

    def _matchers(self) -> dict[str, Str]:
        both = {"stdout": self.stdout, "stderr": self.stderr}
        return {name: matcher for name, matcher in both.items() if matcher is not None}

    def _argv(self, context: CheckContext) -> tuple[list[str], dict[str, str]]:
        if isinstance(self.command, str):
            script, variables = fill_script(self.command, context)
            return ["/bin/sh", "-c", script], variables
        argv = [fill(word, context) for word in self.command]
        if argv[0] == "garnish":
            chosen = context.environment.get("GARNISH_BIN") or os.environ.get("GARNISH_BIN")
            argv[:1] = [chosen] if chosen else own_command()
        return argv, {}


def _holds(matcher: Str, output: Output) -> bool | None:
    rules = str_rules(matcher)
    return rules.holds_on_ends(*output.ends()) if output.clipped else rules.holds(output.text())
