"""The runners that report through a file of ``plugins``, which Python or Node loads at its start.

Each start of a runner writes a log of its own beside that file, with a JSON list to a line:
``[name, outcome, message, file]`` for each test, and at last ``[stopped, picked]``. So a process
that exits early leaves a log with no last line. ``only.json`` lists the files to pick.

``GARNISH_RUN`` names the run whose plug-ins may report. A runner changes it for its own tests.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from garnish_tui.gates.runners.runner import BadReport, Report, Request, check_count, check_size
from garnish_tui.gates.verdict import Case, Outcome

_LONGEST_LINE = 1 << 20


def plug_in(name: str, request: Request) -> dict[str, str]:
    """The plug-in is copied, since the sandbox may hide the folder that Garnish is in."""
    (request.reports / name).write_bytes((Path(__file__).parent / "plugins" / name).read_bytes())
    only = request.only
    paths = None if only is None else [str((request.top / file).resolve()) for file in only]
    (request.reports / "only.json").write_text(json.dumps(paths))
    return {"GARNISH_RUN": request.reports.parent.name}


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
