"""Detects whether a shell script would run ``gh pr create``, and does not just mention it."""

import re
from itertools import pairwise

from garnish_tui.base.shell_words import simple_commands

SHELLS = {"sh", "bash", "dash", "zsh", "ksh"}

_COMMAND_PREFIXES = {
    *("!", "{", "if", "then", "elif", "else", "while", "until", "do"),
    *("command", "env", "exec", "nice", "nohup", "sudo", "time", "timeout", "xargs"),
}
_TAKE_A_VALUE = {"-u", "--unset", "-C", "--chdir", "-s", "--signal", "-I"}
_SETTING = re.compile(r"\w+=|-|\d")  # An assignment, or a prefix's option or duration.


def opens_pull_request(script: str) -> bool:
    return any(map(_opens_pull_request, simple_commands(script)))


def _opens_pull_request(words: list[str]) -> bool:
    while words and (_name(words[0]) in _COMMAND_PREFIXES or _SETTING.match(words[0])):
        words = words[2:] if words[0] in _TAKE_A_VALUE else words[1:]
    program, *arguments = words or [""]
    if program == "eval":
        return opens_pull_request(" ".join(arguments))
    if _name(program) in SHELLS:
        scripts = (text for flag, text in pairwise(arguments) if re.fullmatch("-[a-z]*c", flag))
        return opens_pull_request(next(scripts, ""))
    if _name(program) != "gh" or {"-h", "--help"}.intersection(arguments):
        return False
    verbs = [
        word
        for previous, word in pairwise(words)
        if not word.startswith("-") and previous not in ("-R", "--repo")
    ]
    return verbs[:2] in (["pr", "create"], ["pr", "new"])


def _name(program: str) -> str:
    return program.rpartition("/")[2]
