"""The review of a change with 500 files and 50,000 changed lines, none of it committed."""

import json
import subprocess
from contextlib import chdir
from pathlib import Path
from statistics import median

from benchmarks import homes, trials
from benchmarks.report import Report
from benchmarks.stopwatch import Running

FILES = 500
_FUNCTIONS = 100  # In a file. Every other one has a line replaced, which counts as two lines.
_LIST_AND_DIFF = (r"part_020\.py", r"edited_0_0\b")


def measure(root: Path, rounds: int, report: Report) -> None:
    home, repository = root / "review" / "home", root / "review" / homes.PROJECT
    if not home.exists():
        _make(home, repository)
    with chdir(repository):
        for _ in range(rounds):
            report.add("floor", trials.floor())
            report.add("review", _trial(home))


def _path(number: int) -> str:
    return f"src/area_{number // 25:02}/part_{number:03}.py"


def _source(number: int, *, is_edited: bool) -> str:
    def function(n: int) -> str:
        name = "edited" if is_edited and n % 2 == 0 else "original"
        return (
            f'def step_{number}_{n}(order, rate):\n    """Price line {n} of the order."""\n'
            f"    return {name}_{number}_{n}(order.lines[{n}], rate * {number + n}, 'net')\n\n\n"
        )

    return "".join(map(function, range(_FUNCTIONS)))


def _make(home: Path, repository: Path) -> None:
    sources = {_path(n): _source(n, is_edited=False) for n in range(FILES)}
    homes.repository(repository, sources | {".garnish.yml": "protect: [fixtures/]\n"})
    homes.put(home, quest := homes.ordinary(0).replace(project=homes.PROJECT))
    start = trials.garnish(home, "quest", "start", quest.id, "--trust")
    folder = Path(json.loads(subprocess.check_output(start, cwd=repository))["folder"])
    for number in range(FILES):
        (folder / _path(number)).write_text(_source(number, is_edited=True))


def _trial(home: Path) -> trials.Measured:
    """Each trial is a new process, so the time includes importing the review's modules."""
    with trials.open_board(home) as app:
        app.shows(r"Goal 0\.", "part_000")
        app.rest(trials.SETTLE)
        app.press("f")
        paint = app.shows(*_LIST_AND_DIFF)
        app.rest(1)
        line = median(_timed(app, "j", "▌") for _ in range(trials.KEYS))
        file = median(_timed(app, "J", rf"edited_{n}_0\b") for n in range(1, trials.KEYS + 1))
        return {"paint": paint, "line": line, "file": file}


def _timed(app: Running, key: str, pattern: str) -> float:
    app.press(key)
    seconds = app.shows(pattern)
    trials.pause(app)
    return seconds
