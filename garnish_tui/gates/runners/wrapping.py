"""Putting a wrapper in front of a program on a gate's PATH, and reading what it noted."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from garnish_tui.gates.runners.runner import Report, Request, check_count, check_size
from garnish_tui.gates.runners.wrappers.journal import ASKED, END
from garnish_tui.gates.verdict import Case, Outcome

_START = """\
import sys
sys.path.append(sys.argv[1])
from garnish_tui.gates.runners.wrappers import journal, {program} as wrapper
wrapper.main(journal.Journal(sys.argv[2]), sys.argv[3], sys.argv[4:])"""

# Tests that run outside the checkout, or that a test starts, are not the gate's own.
_SCRIPT = """\
#!/bin/sh
own={folder}
real=$(PATH=${{PATH#*"$own":}} command -v {program}) || exit 127
[ "$real" != "$own/{program}" ] || exit 127
case "${{GARNISH_RUN:-{run}}}:$(pwd -P)/" in {run}:{top}/*) ;; *) exec "$real" "$@" ;; esac
case " $* " in *" test "* | *" t "* | *" nextest "*) ;; *) exec "$real" "$@" ;; esac
GARNISH_RUN=nested exec {python} "$real" "$@"
"""


def has_near_top(request: Request, *names: str) -> bool:
    """Whether such a file is where the gate starts, above that, or up to two folders below."""
    above = (each for each in request.folder.parents if each.is_relative_to(request.top))
    patterns = (f"{'*/' * depth}{name}" for depth in range(3) for name in names)
    is_above = any((folder / name).exists() for folder in above for name in names)
    return is_above or any(any(request.folder.glob(pattern)) for pattern in patterns)


def wrap(program: str, request: Request) -> dict[str, str]:
    path = request.environment.get("PATH", os.defpath)
    if not shutil.which(program, path=path):
        return {}
    asked = {"top": str(request.top), "only": request.only and [*request.only]}
    (request.reports / ASKED).write_text(json.dumps(asked))
    packages = Path(__file__).parents[3]
    start = _START.format(program=program)
    python = [sys.executable, "-ISB", "-c", start, str(packages), str(request.reports)]
    script = _SCRIPT.format(
        program=program,
        folder=shlex.quote(str(request.reports)),
        run=request.reports.parent.name,
        top=shlex.quote(str(request.top)),
        python=shlex.join(python),
    )
    (request.reports / program).write_bytes(os.fsencode(script))
    (request.reports / program).chmod(0o755)
    return {"PATH": f"{request.reports}{os.pathsep}{path}"}


def read_journals(request: Request, output: str) -> Iterator[Report]:
    """A wrapper that cannot pick runs every test, which covers those that were asked for."""
    for file in check_size(request.reports.glob("*.jsonl")):
        cases = []
        line = ""
        with file.open(errors="replace") as lines:
            for line in lines:
                cases += _cases(request, line)
                check_count(len(cases))
        yield Report(cases, stopped=line != END, picked=request.only is not None)


def _cases(request: Request, line: str) -> list[Case]:
    try:
        name, outcome, message, file = json.loads(line)
        return [request.case(name, outcome, message, file)] if outcome in get_args(Outcome) else []
    except (ValueError, TypeError, AttributeError, RecursionError):
        return []
