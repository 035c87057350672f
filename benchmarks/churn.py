"""The memory of a board that stays open for an hour while everything on it keeps changing."""

import random
import shutil
from itertools import count
from pathlib import Path
from time import monotonic

from benchmarks import homes, trials
from benchmarks.report import Report
from benchmarks.stopwatch import Running
from garnish_tui.agents.sessions import change_session
from garnish_tui.board.verdicts import run_log
from garnish_tui.gates.verdict import Verdict
from quests_store.timestamps import now, timestamp

SIZE = 1000
ON_SCREEN = 10  # The first so many quests are rewritten, and the keys stay among them.
MINUTES = 60
STEP_SECONDS = 0.2


def measure(root: Path, rounds: int, report: Report) -> None:
    """It runs once, whatever the rounds."""
    shutil.rmtree(home := root / "churn", ignore_errors=True)
    shutil.copytree(homes.quests(root, SIZE), home)
    trials.warm_up(home, SIZE)
    with trials.open_board(home) as app:
        app.shows("Goal")
        steps, started, megabytes = count(SIZE), monotonic(), {}
        for minute in range(10, MINUTES + 1, 10):
            while monotonic() - started < minute * 60:
                _step(app, home, next(steps))
            megabytes[f"{minute} megabytes"] = app.allocated_megabytes
        # A board that had stopped drawing would be level too.
        homes.put(home, homes.ordinary(0).replace(title="Still drawn", status="active"))
        app.type("g")
        app.shows("Still drawn")
    report.add("churn", megabytes)


def _step(app: Running, home: Path, number: int) -> None:
    """New text in a quest, a verdict and a session; a quest that comes and goes; and a key."""
    name = homes.ordinary(number % ON_SCREEN)
    fresh = homes.ordinary(number)
    homes.put(home, fresh.replace(id=name.id, project=name.project, status="active"))
    verdict = Verdict(random.choice(["pass", "fail"]), fresh.title)
    run = run_log.Run("tests", fresh.gates[0].check, verdict, timestamp(now()))
    run_log.record(home, name.id, run)
    change_session(
        home, f"agent-{number % 8}", lambda s: s.attached_to(name.id).doing("working", fresh.title)
    )
    if number % 5 == 0:
        homes.put(home, fresh)
        (home / "quests" / f"{homes.ordinary(number - SIZE).id}.html").unlink(missing_ok=True)
    app.press("j" if number % (2 * ON_SCREEN) < ON_SCREEN else "k")
    app.rest(STEP_SECONDS)
