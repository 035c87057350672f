"""The trials. Each returns its measurements by name, in seconds unless the name gives a unit."""

import json
import random
import re
import shutil
import sys
from pathlib import Path
from statistics import median

from benchmarks import homes
from benchmarks.stopwatch import Running, seconds_to_run

Measured = dict[str, float]

KEYS = 15
SETTLE = 2.0
IDLE = 180.0  # Long enough to include the rare comparison of all files with the cache.
_ALL_READ = r"(?s)to go.*Garnish(?:(?!to go)[^\n])*\n"
_BETWEEN_KEYS = 0.15
LIST_AND_DETAIL = (r"Task 2 ", r"Goal 0\.")


def garnish(home: Path, *arguments: str) -> list[str]:
    return [str(Path(sys.executable).with_name("garnish")), "--home", str(home), *arguments]


def open_board(home: Path) -> Running:
    (home / "board.json").unlink(missing_ok=True)
    return Running(garnish(home))


def key_time(app: Running, count: int = KEYS) -> float:
    """The median time from pressing `j` until the next quest's goal is on screen."""
    seconds = []
    for _ in range(count):
        shown = re.findall(rb"Goal (\d+)\.", app.written)[-1].decode()
        app.press("j")
        seconds.append(app.shows(rf"Goal (?!{shown}\.)\d+\."))
        pause(app)
    return median(seconds)


def pause(app: Running) -> None:
    """The rest between two keys. It varies, to stay out of step with timers."""
    app.rest(_BETWEEN_KEYS * random.uniform(0.7, 1.4))


def floor() -> Measured:
    with Running([sys.executable, str(Path(__file__).with_name("floor.py"))]) as app:
        paint = app.shows(r"Goal 0\.")
        app.rest(0.5)
        return {"paint": paint, "key": key_time(app), "megabytes": app.megabytes}


def board(home: Path) -> Measured:
    with open_board(home) as app:
        paint = app.shows(*LIST_AND_DETAIL)
        app.rest(SETTLE)
        key, megabytes = key_time(app), app.megabytes
        return (
            {"paint": paint, "key": key, "megabytes": megabytes} | _edit(app, home) | _search(app)
        )


def _edit(app: Running, home: Path) -> Measured:
    """Time an outside edit of a title. The list shows the new title only once it is indexed."""
    seconds, quest = [], homes.ordinary(10)
    for title in ("Changed once", "Changed again", quest.title):
        homes.put(home, quest.replace(title=title))
        app.restart()
        seconds.append(app.shows(title[:20]))
        app.rest(1)
    return {"edit": median(seconds)}


def _search(app: Running) -> Measured:
    """Time each key of a search. The list's caption changes in the same frame as the results."""
    word, seconds = homes.ordinary(10).body[1].text.split()[0], []
    app.press("/")
    app.rest(_BETWEEN_KEYS)
    for typed, letter in enumerate(word, 1):
        app.press(letter)
        seconds.append(app.shows(f"Quests /{word[:typed]}"))
        app.rest(_BETWEEN_KEYS)
    return {"search": median(seconds), "slowest search": max(seconds)}


def uncached(home: Path) -> Measured:
    shutil.rmtree(home / "cache", ignore_errors=True)
    with open_board(home) as app:
        rows = app.shows(r"Task \d+ ")
        # The header is always redrawn whole. Reading has ended at the first one without "to go".
        return {"rows": rows, "read": app.shows(_ALL_READ)}


def _all_of(size: int) -> str:
    return f"Active {homes.active_of(size):,} "


def warm_up(home: Path, size: int) -> None:
    """Leave the board open until it has read, and taken a snapshot of, every quest."""
    with open_board(home) as app:
        app.shows("Task")
        while len([*home.glob("history/*")]) < size or cpu_percent(app, 2) > 5:
            app.rest(2)


def read_all(home: Path, size: int) -> None:
    """Leave the board open until it has read every quest."""
    with open_board(home) as app:
        app.shows(_all_of(size))
        app.restart()
        app.shows(_ALL_READ)


def idle(home: Path) -> Measured:
    with open_board(home) as app:
        app.rest(5)
        return {"percent": cpu_percent(app, IDLE)}


def cpu_percent(app: Running, seconds: float) -> float:
    before = app.cpu_seconds
    app.rest(seconds)
    return 100 * (app.cpu_seconds - before) / seconds


def long_quest(home: Path) -> Measured:
    with open_board(home) as app:
        paint = app.shows(*LIST_AND_DETAIL)
        app.rest(SETTLE)
        return {"paint": paint, "key": key_time(app, 5)}


def commands(home: Path) -> Measured:
    quest = homes.ordinary(20)
    comment = ("quest", "comment", "add", quest.id, "--anchor", "quest", "--body", "A remark.")
    call = {"session_id": "bench", "cwd": str(Path.cwd()), "hook_event_name": "PreToolUse"}
    call |= {"tool_name": "Bash", "tool_input": {"command": "make test"}}
    measured = {
        "view": seconds_to_run(garnish(home, "quest", "view", quest.id, "--text")),
        "comment": seconds_to_run(garnish(home, *comment)),
        "help": seconds_to_run(garnish(home, "--help")),
        "hook": seconds_to_run(garnish(home, "hook", "claude"), json.dumps(call)),
    }
    homes.put(home, quest)
    shutil.rmtree(home / "sessions")
    return measured


def pack(home: Path) -> Measured:
    shutil.rmtree(home / "cache", ignore_errors=True)
    return {state: seconds_to_run(garnish(home, "pack", "ls")) for state in ("cold", "cached")}


def progress(home: Path) -> Measured:
    return {"status": seconds_to_run(garnish(home, "status"))}
