"""The check strings of board gates."""

from garnish_tui.gates.check import BadCheck, Check
from garnish_tui.gates.shell import ShellCheck


def parse_check(text: str) -> Check:
    kind, _, argument = (part.strip() for part in text.partition(":"))
    if kind != "cmd":
        raise BadCheck(f"{kind!r} is no kind of check: start with cmd:")
    if not argument:
        raise BadCheck("cmd: needs a command, such as cmd:make test")
    return ShellCheck(argument)
