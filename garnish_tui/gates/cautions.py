"""Reasons to doubt a pass. They are shown to people and agents, and change no verdict."""

import shlex
from functools import lru_cache

from garnish_tui.gates.check import BadCheck
from garnish_tui.gates.parse import parse_check
from garnish_tui.gates.shell import ShellCheck
from garnish_tui.gates.verdict import Verdict


@lru_cache(maxsize=256)
def check_caution(check: str) -> str:
    """Why the check may pass although its command fails, or nothing."""
    if not (script := _script_of(check)):
        return ""
    from garnish_tui.gates.hidden_exit import hidden_exit

    return hidden_exit(script)


def pass_cautions(check: str, verdict: Verdict) -> tuple[str, ...]:
    """Why this pass may prove less than it seems to."""
    if verdict.status != "pass":
        return ()
    return tuple(filter(None, (verdict.caution, check_caution(check))))


def _script_of(check: str) -> str:
    """The script of a check that asks only for exit 0."""
    if check.partition(":")[0].strip() not in ("cmd", "command"):
        return ""
    try:
        parsed = parse_check(check)
    except BadCheck:
        return ""
    if isinstance(parsed, ShellCheck):
        return parsed.command
    from garnish_tui.gates.probes.command import CommandProbe

    if not isinstance(parsed, CommandProbe) or parsed.exit_code or parsed.stdout or parsed.stderr:
        return ""
    return parsed.command if isinstance(parsed.command, str) else shlex.join(parsed.command)
