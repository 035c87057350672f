"""Reasons to doubt a pass. They are shown to people and agents, and change no verdict."""

import re
import shlex
from functools import lru_cache

from garnish_tui.base.text import counted, without_escapes
from garnish_tui.gates.check import BadCheck
from garnish_tui.gates.output import was_clipped
from garnish_tui.gates.parse import parse_check
from garnish_tui.gates.shell import ShellCheck
from garnish_tui.gates.verdict import Verdict

_CLOSING_LINES = 5
_FAILURE = re.compile(
    r"^(?:FAIL|FAILED)\b|(?<![\w.:#-])[1-9]\d* (?:tests? )?fail(?:ed|ing|ures?)(?! \w)\b"
)


@lru_cache(maxsize=256)
def check_caution(check: str) -> str:
    """Why the check may pass although its command fails, or nothing."""
    script, needs_output = _script_of(check)
    if not script or needs_output:
        return ""
    from garnish_tui.gates.hidden_exit import hidden_exit

    return hidden_exit(script)


@lru_cache(maxsize=64)
def pass_cautions(check: str, verdict: Verdict) -> tuple[str, ...]:
    """Why this pass may prove less than it seems to."""
    if verdict.status != "pass" or not _script_of(check)[0]:
        return ()
    return tuple(filter(None, (_output_caution(verdict.output), check_caution(check))))


def _script_of(check: str) -> tuple[str, bool]:
    """The script that must exit with 0, if any, and whether its output is judged too."""
    if check.partition(":")[0].strip() not in ("cmd", "command"):
        return "", False
    try:
        parsed = parse_check(check)
    except BadCheck:
        return "", False
    if isinstance(parsed, ShellCheck):
        return parsed.command, False
    from garnish_tui.gates.probes.command import Command

    if not isinstance(parsed, Command) or parsed.exit_code != 0:
        return "", False
    script = parsed.command if isinstance(parsed.command, str) else shlex.join(parsed.command)
    return script, parsed.stdout is not None or parsed.stderr is not None


def _output_caution(output: str) -> str:
    from garnish_tui.gates.runner_counts import counts_in

    if (counts := counts_in(output)) is None:
        closing = without_escapes(output).strip().split("\n")[-_CLOSING_LINES:]
        line = next(filter(_FAILURE.search, closing), "")
        return line and f"it passed, but printed: {line.strip()[:120]}"
    if counts.failed:
        return f"it passed, but its output reports {counted(counts.failed, 'failed test')}"
    if counts.passed or was_clipped(output):
        return ""
    skipped = f" ({counts.skipped:,} skipped)" if counts.skipped else ""
    return f"it passed, but no test ran{skipped}"
