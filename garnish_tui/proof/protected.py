"""Which files are protected: those that judge the code, as opposed to the code itself."""

import posixpath
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence

from garnish_tui.base.path_patterns import path_patterns
from garnish_tui.base.shell_words import simple_commands
from garnish_tui.board.workspaces import PROJECT_FILE
from garnish_tui.gates.check import BadCheck
from garnish_tui.gates.parse import parse_check
from garnish_tui.gates.runners.known import PROTECTED, TASK_FILES

_INTERPRETER = re.compile(r"(ba|da|z|k)?sh|python[\d.]*|node|deno|bun|tsx|ruby|perl|php|source|\.")
_WRAPPERS = {"env", "exec", "time", "timeout", "nice", "command", "!", "uv", "poetry", "run", "npx"}
_KEYWORDS = {"if", "then", "else", "elif", "while", "until", "do", "{"}
_JUDGES = re.compile(r"test|check|lint|verify|spec|(^|/)ci\b")


class Protection:
    def __init__(
        self,
        checks: Iterable[str],
        patterns: Sequence[str],
        folder: str,
        read: Callable[[str], str],
    ) -> None:
        """``folder`` is where the gates run. ``read`` gives a file's text at the base."""
        scripts = {path for check in checks for path in _scripts_of(check, folder, read)}
        named = ["/" + re.sub(r"([\\*?\[])", r"\\\1", path) for path in sorted(scripts) if path]
        self._spec = path_patterns([*PROTECTED, *named, *patterns], f"{PROJECT_FILE}: protect")

    def covers(self, path: str) -> bool:
        return self._spec.match_file(path)

    def exempts(self, path: str) -> bool:
        """Whether a pattern with ``!`` says that no part of the file is protected."""
        return self._spec.check_file(path).include is False


def command_of(check: str) -> str:
    """The line of shell that a check runs. Empty if it runs none."""
    try:
        command = getattr(parse_check(check), "command", "")
    except BadCheck:
        return ""
    return command if isinstance(command, str) else shlex.join(command)


def _scripts_of(check: str, folder: str, read: Callable[[str], str]) -> Iterator[str]:
    for program, script in _started(command_of(check), folder):
        yield script
        if tasks := TASK_FILES.get(program):
            # A task file also starts the code itself, so only names that sound like a test count.
            lines = re.findall(
                r'^\t[@+-]*(.*)|": *"((?:\\.|[^"\\])*)"', read(_inside(folder, tasks)), re.M
            )
            inner = (path for line in lines for _, path in _started("".join(line), folder))
            yield from (path for path in inner if _JUDGES.search(path))


def _started(script: str, folder: str) -> Iterator[tuple[str, str]]:
    """Each command's program, and the file of the project that it would run."""
    for words in simple_commands(script):
        while words and (words[0] in _WRAPPERS | _KEYWORDS or re.match(r"\w+=|\d|-", words[0])):
            words = words[1:]
        if not words:
            continue
        program, *arguments = words
        name = posixpath.basename(program)
        if name == "cd" and arguments:
            folder = _inside(folder, arguments[0])
        elif _INTERPRETER.fullmatch(name):
            if "-c" in arguments[:-1] and name.endswith("sh"):
                yield from _started(arguments[arguments.index("-c") + 1], folder)
            elif not {"-c", "-m", "-e"} & set(arguments[:2]):
                files = [word for word in arguments if word[:1] != "-" and word != "run"]
                yield from ((name, _inside(folder, file)) for file in files[:1])
        else:
            yield name, _inside(folder, program) if "/" in program else ""


def _inside(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))
