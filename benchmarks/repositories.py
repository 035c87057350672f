"""Starting, proving and watching quests among 20,000 files."""

import json
import os
import random
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks import homes, trials
from benchmarks.report import Report
from benchmarks.stopwatch import Running, seconds_to_run
from benchmarks.trials import Measured, garnish
from garnish_tui.board import trust

FILES, FILES_IN_A_FOLDER = 20_000, 20
WORKSPACES = 20
GATE = "sleep 2 && sh tests/check.sh"
_CHECK = "grep -q fixed src/answer.txt\n"


def measure(root: Path, rounds: int, report: Report) -> None:
    with chdir(_repository(root)):
        home = root / "proving"
        if not home.exists():
            _put(home, 0, GATE)
        folder = _start(home, 0)
        os.sync()  # Otherwise the trials would pay for writing out the workspace.
        _first_proof(home, folder)
        for _ in range(rounds):
            report.add("start", _starting(root))
            report.add("proof", _second_proofs(home, folder))


def measure_board(root: Path, rounds: int, report: Report) -> None:
    with chdir(_repository(root)):
        home = _home_with_workspaces(root)
        os.sync()
        report.add("workspaces", _open_board(home, _start(home, 0), rounds))


def _git(*arguments: str) -> None:
    settings = ("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0")
    subprocess.run(["git", *settings, *arguments], check=True, capture_output=True)


def _repository(root: Path) -> Path:
    top = root / "large"
    if not (top / ".git" / "packed-refs").exists():
        files = {"src/answer.txt": "broken\n", "tests/check.sh": _CHECK, ".gitignore": "build/\n"}
        for number in range(FILES - len(files)):
            folder = number // FILES_IN_A_FOLDER
            name = f"src/area_{folder // 25}/part_{folder}/module_{number}.py"
            files[name] = f"def step_{number}(value):\n    return value + {number}\n\n" * 40
        for name, text in files.items():
            (top / name).parent.mkdir(parents=True, exist_ok=True)
            (top / name).write_text(text)
        for command in ("init -b main", "add .", "commit -m Start", "gc", "status"):
            _git("-C", str(top), *command.split())
    return top


def _put(home: Path, number: int, command: str) -> None:
    gates = [{"name": "tests", "type": "auto", "check": f"cmd:{command}"}]
    quest = homes.ordinary(number, comments=0)
    quest = quest.replace(status="active", project="large", gates=gates)
    homes.put(home, quest)
    trust.trust_commands(home, quest.id, trust.checks_of(quest))
    trust.note_approval(home, quest.id, quest)


def _command(home: Path, verb: str, number: int = 0) -> list[str]:
    return garnish(home, "quest", verb, homes.ordinary(number).id)


def _answer(command: list[str]) -> Any:
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def _start(home: Path, number: int) -> Path:
    return Path(_answer(_command(home, "start", number))["folder"])


def _home_with_workspaces(root: Path) -> Path:
    home = root / "workspaces"
    if not (made := home / "made").exists():
        for number in range(WORKSPACES):
            _put(home, number, "true")
            _start(home, number)
            _answer(_command(home, "check", number))
        made.touch()
    return home


def _starting(root: Path) -> Measured:
    """Start-up is the same command on a quest that is started already, which makes nothing."""
    home, plain = root / "starting", root / "plain"
    _put(home, 0, "true")
    os.sync()
    git = seconds_to_run(["git", "worktree", "add", "--quiet", "-b", "plain", str(plain), "main"])
    os.sync()
    whole = seconds_to_run(_command(home, "start"))
    start_up = seconds_to_run(_command(home, "start"))
    showing = ["git", "branch", "--show-current"]
    branch = subprocess.check_output(showing, cwd=_start(home, 0), text=True).strip()
    _git("worktree", "remove", "--force", str(plain))
    _git("branch", "-D", "plain", branch)
    shutil.rmtree(home)
    return {"git": git, "start-up": start_up, "work": whole - start_up}


def _first_proof(home: Path, folder: Path) -> None:
    (folder / "src/answer.txt").write_text("fixed\n")
    seconds_to_run(_command(home, "prove"))


def _second_proofs(home: Path, folder: Path) -> Measured:
    """Each edit is new, so that no run of an earlier round can stand in for it."""
    measured, mark = {}, f"# {os.urandom(8).hex()}\n"
    (folder / "src/answer.txt").write_text(f"fixed\n{mark}")
    measured["source"] = seconds_to_run(_command(home, "prove"))
    (folder / "tests/check.sh").write_text(mark + _CHECK)
    measured["test"] = seconds_to_run(_command(home, "prove"))
    (folder / "tests/check.sh").write_text(_CHECK)
    with chdir(folder):
        return {"gate": seconds_to_run(["sh", "-c", GATE])} | measured


def _open_board(home: Path, selected: Path, rounds: int) -> Measured:
    with trials.open_board(home) as app:
        app.shows(r"Task 2 ")
        judged = app.shows("✓")
        while trials.cpu_percent(app, 2) > 30:
            pass
        app.rest(5)
        percent = trials.cpu_percent(app, trials.IDLE)
        delays = [_until_stale(app, selected) for _ in range(rounds)]
    return {"percent": percent, "stale": median(delays), "judged": judged}


def _until_stale(app: Running, folder: Path) -> float:
    file = folder / "src/area_3/part_80/module_1600.py"
    text = file.read_text()
    try:
        file.write_text(f"{text}# An edit.\n")
        app.restart()
        return app.shows("~", "Task 0 ")
    finally:
        file.write_text(text)
        app.restart()
        app.shows("✓", "Task 0 ")
        app.rest(random.uniform(0, 10))  # Varied, to stay out of step with the board's rounds.
