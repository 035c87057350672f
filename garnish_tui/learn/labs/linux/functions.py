"""Shell functions that stand in front of commands, where bashkit alone would differ from Bash."""

import re

from garnish_tui.base.shell_words import all_levels, tokenize

_ACCESS = 'case " $*" in *" -"[rw]" "*) _test {};; *) builtin {} "$@";; esac'.format
_BODIES = {
    # The disk cannot see variables. So the mask is also kept in one, which a subshell or a script
    # cannot change, and permissions.before_line puts that back on the disk.
    "umask": 'command umask "$@" && LAB_UMASK=$(command umask)',
    "sudo": '_sudo begin </dev/null; command sudo "$@"; _sudo end $? </dev/null',
    # bashkit's cd, test and [ never ask the disk for permission.
    "cd": '_cd "$@" && builtin cd "$@"',
    "test": _ACCESS('"$@"', "test"),
    "[": _ACCESS('"${@:1:$#-1}"', "["),
    "_share_input": ":",
}
FUNCTIONS = "; ".join(
    [
        *(f"function {name} {{ {body}; }}" for name, body in _BODIES.items()),
        f'type() {{ (unset -f {" ".join(_BODIES)} history type; builtin type "$@"); }}',
    ]
)
_GROUP_START = re.compile(r"\s*(?:(?:while|until|if|\{)\s|\((?!\())")


def sharing_input(line: str) -> str:
    """The line, changed so that the commands of a piped loop or group share its input.

    bashkit streams a pipe into the first of our commands and never takes it back, so one turn of
    ``ls | while read f; do cp …; done`` would use it up. It does not stream to a group that calls
    a function with a name of its own.
    """
    positions = {
        found.end()
        for tokens in all_levels(tokenize(line))
        for token in tokens
        if token.kind == "operator" and token.text in ("|", "|&")
        if (found := _GROUP_START.match(line, token.end))
    }
    for position in sorted(positions, reverse=True):
        line = f"{line[:position]} _share_input; {line[position:]}"
    return line
