"""The runners that report through a file of ``plugins``, which Python or Node loads at its start.

Each start of a runner writes a log of its own beside that file, with a JSON list to a line:
``[name, outcome, message, file]`` for each test, and at last ``[stopped, picked]``. So a process
that exits early leaves a log with no last line. ``only.json`` lists the files to pick.
"""

import json
import os
import re
import shlex
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import get_args

from garnish_tui.gates.runners.runner import (
    BadReport,
    Report,
    Request,
    check_count,
    check_size,
    text_of,
)
from garnish_tui.gates.verdict import Case, Outcome

_LONGEST_LINE = 1 << 20
_STAND_IN = """#!/bin/sh
case "${name}" in
  *{entry}*) ;;
  *) export {name}={entry}"${{{name}:+{between}${name}}}" ;;
esac
exec {real} "$@"
"""


def plug_in(name: str, request: Request) -> None:
    """The plug-in is copied, since the sandbox may hide the folder that Garnish is in."""
    (request.reports / name).write_bytes((Path(__file__).parent / "plugins" / name).read_bytes())
    only = request.only
    paths = None if only is None else [str((request.top / file).resolve()) for file in only]
    (request.reports / "only.json").write_text(json.dumps(paths))


def put_first(
    request: Request, variable: str, entry: str, separator: str, programs: Iterable[str]
) -> dict[str, str]:
    """The variables that put the entry before whatever the variable holds.

    Many projects set it anew, as in ``PYTHONPATH=src pytest``. For those, scripts on the ``PATH``
    stand in for the programs, and put the entry back.
    """
    given = request.environment
    variables = {variable: separator.join(filter(None, (entry, given.get(variable))))}
    tasks = (text_of(request.folder / name) for name in ("package.json", "Makefile", "justfile"))
    if not any(re.search(rf"\b{variable} *:?=", text) for text in (request.check, *tasks)):
        return variables
    folder = request.reports / "bin"
    folder.mkdir()
    path = given.get("PATH", os.defpath)
    for name in programs:
        real = shutil.which(name, path=path)
        # A version manager's own stand-in may look on the PATH again, and so never end.
        if real and Path(real).is_absolute() and "shim" not in f"{real} {Path(real).resolve()}":
            words = {"entry": shlex.quote(entry), "real": shlex.quote(real)}
            (folder / name).write_text(_STAND_IN.format(name=variable, between=separator, **words))
            (folder / name).chmod(0o755)
    return variables | {"PATH": f"{folder}{os.pathsep}{path}"}


def read_logs(request: Request) -> Iterator[Report]:
    for file in check_size(request.reports.glob("*.jsonl")):
        yield _read_log(file, request)


def _read_log(file: Path, request: Request) -> Report:
    cases: list[Case] = []
    for line in _lines(file):
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            break
        match row:
            case [bool(stopped), bool(picked)]:
                return Report(cases, stopped, picked)
            case [str(name), outcome, str(message), str(path)] if outcome in get_args(Outcome):
                cases.append(request.case(name, outcome, message, path))
                check_count(len(cases))
            case _:
                break
    return Report(cases, stopped=True)


def _lines(file: Path) -> Iterator[bytes]:
    with file.open("rb") as log:
        while line := log.readline(_LONGEST_LINE):
            if len(line) == _LONGEST_LINE:
                raise BadReport("the name of a test is too large: the limit is 1 MiB")
            yield line
