"""Telling from a failed command's output that the sandbox may be why, and what would allow it.

The kernel reports a refusal to no one but the program, so its words are all there is to go by.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from garnish_tui.base.home import abbreviate
from garnish_tui.base.text import without_escapes
from garnish_tui.process.sandbox import Policy

_REFUSED = re.compile(r"permission denied|not permitted|\bE(ACCES|PERM)\b|AccessDenied", re.I)
_PATH = re.compile(
    r"""(?<=['"`‘])(?:\.\.)?/[^'"`’]+(?=['"`’])|(?<![^\s(=])(?:\.\.)?/[^\s'"`:,)]+"""
)
_SPEAKER = re.compile(r"^\S+: (?=.*/)|^\s*File \".*")  # These name a program, not what it wanted.
_WRITING = re.compile(r"creat|writ|touch|mkdir|remov|renam", re.I)
_LACKING = re.compile(r"KeyError|not (set|defined|found)|missing|required|unset|unbound|must", re.I)
_NO_MODULE = re.compile(r"No module named '?(\w+)'?$", re.M)
_LINES_BEFORE = 3  # Cargo names the path, and then the cause.
_MOST_LINES = 50
_LONGEST_LINE = 1000


def denial_in(output: str, policy: Policy, folder: Path) -> str:
    """Empty unless the output names something that this policy keeps from the command."""
    text = without_escapes(output)
    lines = [line[:_LONGEST_LINE] for line in text.split("\n")]
    for path, line in _refused_paths(lines, folder):
        with suppress(OSError, ValueError):
            if found := _path_denial(path, line, policy):
                return found
    complaints = set(re.findall(r"\w+", "\n".join(filter(_LACKING.search, lines))))
    for name in sorted(complaints.intersection(os.environ)):
        if not policy.passes(name):
            return _advice(f"withholds ${name}", "env", name)
    if re.search(r"\bE(401|403|NEEDAUTH)\b", text) and not policy.may_read(Path.home() / ".npmrc"):
        return _advice("hides ~/.npmrc", "read", "~/.npmrc")
    return _hidden_module(text, policy)


def _refused_paths(lines: list[str], folder: Path) -> Iterator[tuple[Path, str]]:
    refusals = [number for number, line in enumerate(lines) if _REFUSED.search(line)]
    for number in refusals[:_MOST_LINES]:
        is_bare = bool(_REFUSED.match(lines[number].strip()))
        for line in lines[max(0, number - _LINES_BEFORE * is_bare) : number + 1]:
            for name in reversed(_PATH.findall(_SPEAKER.sub("", line))):
                yield Path(os.path.normpath(folder / name)), line


def _path_denial(path: Path, line: str, policy: Policy) -> str:
    nearest = next(each for each in (path, *path.parents) if each.exists())
    is_reading = nearest == path and not _WRITING.search(line)
    if is_reading and not policy.may_read(path) and os.access(path, os.R_OK):
        return _advice(f"hides {abbreviate(path)}", "read", abbreviate(path))
    if policy.may_write(path) or not os.access(nearest, os.W_OK):
        return ""
    wanted = nearest
    if nearest != path and (nearest == Path.home() or nearest.parent == Path.home()):
        wanted = nearest / path.relative_to(nearest).parts[0]  # Not all of ~ or of ~/.cache.
    advice = _advice(f"keeps {abbreviate(path)} from being written", "write", abbreviate(wanted))
    may_be_new_file = wanted == path != nearest and not re.search("mkdir|directory", line)
    return f"{advice}; if it is a file, create it first" if may_be_new_file else advice


def _hidden_module(text: str, policy: Policy) -> str:
    """An editable install in the person's environment leads to their copy of the source."""
    for name in _NO_MODULE.findall(text)[:1] if os.environ.get("VIRTUAL_ENV") else ():
        if any(os.path.isdir(each / "src" / name) for each in policy.hidden):  # noqa: PTH112
            return (
                f"the sandbox hides your own copy of {name}, to which an editable install leads: "
                "give each checkout its own environment, with setup in .garnish.yml"
            )
    return ""


def _advice(what: str, key: str, name: str) -> str:
    word = name if re.fullmatch(r"[\w/~.-]{2,}", name) else json.dumps(name, ensure_ascii=False)
    return (
        f"the sandbox {what}, which may be why: to allow it, put `sandbox: {{{key}: [{word}]}}` "
        "in .garnish.yml and start the quest again"
    )
