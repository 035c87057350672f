"""Works out whether a typed line failed, and which of its commands succeeded.

The shell, bashkit, reports only how the last pipeline ended, so the rest is inferred from the line
and its error messages. A command that may not have run is not counted.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from garnish_tui.base.shell_words import tokenize
from garnish_tui.learn.labs.environment import Result

_ERROR_LINE = re.compile(r"^(?:(?:ba)?sh: (?:line \d+: )?)?([^\s:]+): (?!warning).*", re.MULTILINE)
_PREAMBLE = re.compile(r"\w+=.*|do|sudo|time|\{|!", re.DOTALL)
_BRANCHES = re.compile(r"if|case|while|until|function|exit|set|\w+\(\).*|\(\)")
_SEARCHES = {"grep", "egrep", "fgrep", "pgrep"}
_QUIET_FAILERS = {*_SEARCHES, "test", "cmp", "diff", "pkill", "sh", "bash"}
_BROKEN_PIPE = 141


class _Pipeline(NamedTuple):
    operator: str  # The operator before it: ; && or ||
    names: list[str]


def line_result(
    line: str, stdout: str, stderr: str, status: int, stages: list[int], known: Collection[str]
) -> Result:
    """``stages`` are the statuses in the last pipeline that ran."""
    pipelines = _pipelines(line)
    failed_names = {
        found[1]
        for found in _ERROR_LINE.finditer(stderr)
        if found[1] in known or re.search("^(ba)?sh:|No such file", found[0])
    }
    handled = not status and any(each.operator == "||" for each in pipelines)
    if stderr and (status or any(stages) or failed_names) and not handled:
        return Result(stdout, stderr, failed=True)
    good = list(_succeeded(pipelines, failed_names, status, stages, known))
    commands = tuple(name for names in good for name in names if name in known)
    return Result(stdout, stderr, False, commands, max(map(len, good), default=0))


def _pipelines(line: str) -> list[_Pipeline]:
    pipelines = [_Pipeline(";", [])]
    expects_name = True
    for token in tokenize(line):
        typed = line[token.start : token.end]
        if token.kind == "operator":
            if token.text not in ("|", "|&"):
                pipelines.append(_Pipeline(token.text if token.text in ("&&", "||") else ";", []))
            expects_name = True
        elif expects_name and not _PREAMBLE.fullmatch(typed):
            pipelines[-1].names.append(typed.removeprefix("/bin/"))
            expects_name = False
    return [each for each in pipelines if each.names]


def _succeeded(
    pipelines: list[_Pipeline],
    failed_names: set[str],
    status: int,
    stages: list[int],
    known: Collection[str],
) -> Iterator[list[str]]:
    went_well: bool | None = True  # None if it is unknown.
    for number, (operator, names) in enumerate(pipelines, 1):
        later = {each.operator for each in pipelines[number:]}
        if any(map(_BRANCHES.fullmatch, names)):
            return
        if operator != ";" and went_well is not (operator == "&&"):
            continue
        broken = bool({"false", *failed_names} & {*names})
        if not later and len(stages) == len(names):
            broken |= not all(map(_is_fine, names, stages))
        if not broken:
            yield names
        proven = not status and later == {"&&"}
        unsure = names[-1] in _QUIET_FAILERS or names[-1] not in known
        went_well = False if broken else None if unsure and not proven else True


def _is_fine(name: str, status: int) -> bool:
    return status in (0, _BROKEN_PIPE) or (status == 1 and name in _SEARCHES)
