"""A command that an agent runs inside the sandbox, which hands it to its loop's bridge."""

import json
import os
import socket
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from garnish_tui.base.home import find_home

_FILE_OPTIONS = ("--body-file", "--file", "--from")


def needs_bridge(words: list[str], home: str | None) -> bool:
    """Help needs no home. Another home, such as a test's, is opened with the sandbox's rights."""
    if words[:1] == ["schema"] or words[-1:] in (["--help"], ["-h"], ["--version"]):
        return False
    return find_home(home).resolve() == Path(os.environ.get("GARNISH_BRIDGE_HOME", "")).resolve()


def run(address: str, arguments: list[str], *, is_hook: bool) -> int:
    """Our end, by a signal too, closes the connection, and that cancels the command."""
    try:
        with ExitStack() as files:
            words, source = _handed_over(arguments)
            stdin = 0 if source == "-" else files.enter_context(Path(source).open("rb")).fileno()
            code, error = _call(address, words, stdin)
    except OSError as failure:
        code, error = 1, f"cannot read {failure.filename!r}: {failure.strerror}"
    if error:
        print(f"Error: {error}", file=sys.stderr)
    return 0 if is_hook else code


def _handed_over(arguments: list[str]) -> tuple[list[str], str]:
    """The words to send, and the file that becomes stdin, so that it is read with our rights."""
    words, source, rest = [], "-", iter(arguments)
    for word in rest:
        flag, joined, value = word.partition("=")
        if flag not in ("--home", *_FILE_OPTIONS):
            words.append(word)
            continue
        value = value if joined else next(rest, "")
        if flag != "--home":
            words.append(f"{flag}=-")
            source = value
    return words, source


def _call(address: str, words: list[str], stdin: int) -> tuple[int, str]:
    with suppress(OSError, ValueError), socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        socket.send_fds(connection, [b" "], [stdin, 1, 2])
        connection.sendall(json.dumps(words).encode() + b"\n")
        with connection.makefile("rb") as answers:
            code, error = json.loads(answers.readline())
        return code, error
    return 1, "the board is out of reach, since the loop that started this agent has ended"
