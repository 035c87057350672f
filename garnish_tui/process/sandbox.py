"""What a confined program may touch. The supervisor hands that to the operating system."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from garnish_tui.process.job import Unfinished

# Shared memory and terminals are what multiprocessing and pty tests need.
_DEVICES = ("null", "zero", "full", "tty", "ptmx", "pts", "shm", "dri")
_SECRET = re.compile(
    r"(TOKENS?|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|(API|ACCESS|PRIVATE)KEY)(_|$)"
    r"|(^|_)(KEYS?|PASS|PAT|AUTH|JWT|COOKIE|DSN|WEBHOOK)(_|$)|_PWD$|^(OP|BW)_SESSION",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Policy:
    """All may be read but what is hidden, and nothing written but what is named.

    Of the rules above a path the nearest holds, and in a tie the one that allows. Each command
    also gets a temporary folder of its own.
    """

    write: tuple[Path, ...] = ()
    read: tuple[Path, ...] = ()
    hidden: tuple[Path, ...] = ()
    env: tuple[str, ...] = ()  # These pass though they look like secrets. A * matches anything.
    variables: Mapping[str, str] = field(default_factory=dict)  # They lead tools to their caches.

    def writing(self, folder: Path) -> "Policy":
        return replace(self, write=(*self.write, folder))

    def passes(self, name: str) -> bool:
        return not looks_secret(name) or any(fnmatchcase(name, each) for each in self.env)

    def environment(self, temporary: Path) -> dict[str, str]:
        kept = {name: value for name, value in os.environ.items() if self.passes(name)}
        kept.pop("TMUX", None)  # It would lead a test's tmux to the person's server.
        kept |= dict.fromkeys(("TMPDIR", "TMP", "TEMP", "TMUX_TMPDIR"), str(temporary))
        # These two ignore TMPDIR.
        kept["TMPPREFIX"] = str(temporary / "zsh")
        java = f'"-Djava.io.tmpdir={temporary}" {kept.get("JAVA_TOOL_OPTIONS", "")}'
        return {**kept, "JAVA_TOOL_OPTIONS": java.strip(), **self.variables}

    def may_write(self, path: Path) -> bool:
        return self._reaches(self._writable(), path)

    def may_read(self, path: Path) -> bool:
        return self._reaches(self._readable(), path)

    def grants(self, temporary: Path) -> tuple[str, list[str], list[str]]:
        """For the supervisor: the library, and what it is to make readable and writable."""
        hidden = self._hidden()
        readable = [each for root in self._readable() for each in _around(root, hidden)]
        writable = [each for root in self._writable() for each in _around(root, hidden)]
        return library(), readable, [*writable, str(temporary)]

    def _writable(self) -> set[str]:
        return {*map(os.path.realpath, self.write), *(f"/dev/{name}" for name in _DEVICES)}

    def _readable(self) -> set[str]:
        return {"/", *map(os.path.realpath, (*self.read, *self.write))}

    def _hidden(self) -> set[str]:
        return {each for each in map(os.path.realpath, self.hidden) if os.path.lexists(each)}

    def _reaches(self, roots: set[str], path: Path) -> bool:
        hidden, real = self._hidden(), os.path.realpath(path)
        if any(_is_below(each, real) for each in hidden):
            return False
        places = (real, *map(str, Path(real).parents))
        return next((place in roots for place in places if place in roots | hidden), False)


def looks_secret(name: str) -> bool:
    # Git fails if one of its numbered settings is missing.
    return bool(_SECRET.search(name)) and not name.startswith("GIT_CONFIG_KEY_")


@cache
def library() -> str:
    """The file of nono's compiled module. Its package would add 200 ms of unused imports."""
    package = find_spec("nono_py")
    folders = package.submodule_search_locations if package else None
    module = PathFinder.find_spec("_nono_py", folders) if folders else None
    if module is None or module.origin is None:
        raise Unfinished("the package nono-py is not installed")
    return module.origin


def _around(root: str, hidden: set[str]) -> Iterator[str]:
    """Landlock can only allow, so a path is hidden by allowing all that lies beside it."""
    below = {each for each in hidden if _is_below(each, root)}
    if not below:
        yield root
        return
    with suppress(OSError), os.scandir(root) as entries:
        for entry in entries:
            # A link needs no rule, since what it leads to is judged in its own place.
            if entry.path not in below and not entry.is_symlink():
                yield from _around(entry.path, below)


def _is_below(path: str, folder: str) -> bool:
    return path != folder and path.startswith(folder.rstrip("/") + "/")
