"""How an agent in the sandbox reaches the board, whose home it cannot read.

Inside, ``garnish`` sends its arguments and its three standard files to a private socket. The loop
runs that command outside. The home, session, folder and environment are the loop's to choose.
"""

import json
import os
import re
import select
import socket
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Thread

from garnish_tui.agents.adapter import NAMES
from garnish_tui.agents.caller import OWN_QUEST_VARIABLE
from garnish_tui.base.errors import Refusal
from garnish_tui.base.own_command import own_command
from garnish_tui.process.command import Command

ADDRESS_VARIABLE = "GARNISH_BRIDGE"
HOME_VARIABLE = "GARNISH_BRIDGE_HOME"

_QUEST_COMMANDS = "apply ask brief check comment diff history ls new prove validate view"
_COMMANDS = [
    ["mcp"],
    *(["hook", name] for name in NAMES),
    *(["quest", name] for name in _QUEST_COMMANDS.split()),
]
# None of these names a file or a folder. Those that take a file are given stdin.
_OPTIONS = (
    "--anchor --at --authoring --before --body --compact --filter --gate --help --json --kind "
    "--markdown --open --revision --split --stat --summary --text --title --width --body-file=- "
    "--file=- --from=-"
)
_OPTION = re.compile(r"(--[a-z-]+)(=.*)?", re.DOTALL)
_MOST_BYTES = 4 * 1024 * 1024
_REQUEST_SECONDS = 5
_LONGEST_TEMPORARY_FOLDER = 70  # A socket's whole path has 104 bytes at most.


@contextmanager
def open_bridge(key: str, folder: Path, variables: Mapping[str, str]) -> Iterator[Path]:
    """Yields the socket's path. Leaving the block ends every command that still runs."""
    is_short = len(os.fsencode(tempfile.gettempdir())) <= _LONGEST_TEMPORARY_FOLDER
    outside = {**variables, OWN_QUEST_VARIABLE: key, ADDRESS_VARIABLE: None}
    with ExitStack() as stack:
        private = tempfile.TemporaryDirectory(
            prefix="garnish-", dir=None if is_short else "/tmp", ignore_cleanup_errors=True
        )
        address = Path(stack.enter_context(private), "bridge")
        listener = stack.enter_context(socket.socket(socket.AF_UNIX))
        listener.bind(str(address))
        listener.listen()
        ended, alive = map(stack.enter_context, socket.socketpair())
        bridge = _Bridge(folder, outside, ended)
        server = Thread(target=bridge.serve, args=[listener], name="bridge", daemon=True)
        server.start()
        stack.callback(server.join)
        stack.callback(alive.close)
        yield address


class _Bridge:
    def __init__(
        self, folder: Path, variables: Mapping[str, str | None], ended: socket.socket
    ) -> None:
        self._folder = folder
        self._variables = variables
        self._ended = ended  # It turns readable when the loop ends.

    def serve(self, listener: socket.socket) -> None:
        calls: list[Thread] = []
        while self._ended.fileno() not in _readable(listener, self._ended):
            with suppress(ConnectionError):
                connection, _ = listener.accept()
                call = Thread(target=self._answer, args=[connection], name="bridged", daemon=True)
                call.start()
                calls = [*filter(Thread.is_alive, calls), call]
        for call in calls:
            call.join()

    def _answer(self, connection: socket.socket) -> None:
        with connection, suppress(OSError):
            try:
                answer = self._run(connection), ""
            except Refusal as refusal:
                answer = 1, str(refusal)
            connection.sendall(json.dumps(answer).encode() + b"\n")

    def _run(self, connection: socket.socket) -> int:
        with ExitStack() as running:
            # Whoever reads the command's output waits until our copies are closed too.
            with ExitStack() as copies:
                connection.settimeout(_REQUEST_SECONDS)
                _, files, _, _ = socket.recv_fds(connection, 1, 3)
                for file in files:
                    copies.callback(os.close, file)
                words = _read_words(connection)
                if len(files) != 3:
                    raise Refusal("the bridge needs the caller's stdin, stdout and stderr")
                _check(words)
                command = Command([*own_command(), *words], self._folder, self._variables)
                program = running.enter_context(command.start(files))
            ready = _readable(program.connection, connection, self._ended)
            if program.connection.fileno() not in ready:
                raise Refusal("the command was cancelled, since its loop has ended")
            code = program.exit_code()
            return code if code >= 0 else 128 - code


def _read_words(connection: socket.socket) -> list[str]:
    with suppress(ValueError, RecursionError), connection.makefile("rb") as lines:
        words = json.loads(lines.readline(_MOST_BYTES))
        if isinstance(words, list) and all(isinstance(word, str) for word in words):
            return words
    raise Refusal("the bridge takes a JSON list of arguments, of 4 MiB at most")


def _check(words: list[str]) -> None:
    command = [word for word in words if word not in ("--text", "--json")][:2]
    if command not in _COMMANDS:
        raise Refusal(
            f"only a person may run {' '.join(['garnish', *command])!r}. In the sandbox an agent "
            f"has `garnish quest` with {', '.join(_QUEST_COMMANDS.split())}"
        )
    for option in filter(None, map(_OPTION.fullmatch, words)):
        if {option[0], option[1]}.isdisjoint(_OPTIONS.split()):
            raise Refusal(f"an agent in the sandbox cannot use {option[1]}: leave it out")


def _readable(*sockets: socket.socket) -> set[int]:
    waiting = select.poll()
    for each in sockets:
        waiting.register(each, select.POLLIN)
    return {file for file, _ in waiting.poll()}
