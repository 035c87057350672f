"""Starting, proving and watching quests among 20,000 files, and checking many gates."""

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
        home = _home_with_workspaces(root)
        folders = [_start(home, number) for number in range(WORKSPACES)]
        os.sync()  # Otherwise the trials would pay for writing out the workspaces.
        _first_proof(home, folders[0])
        for _ in range(rounds):
            report.add("floor", trials.floor())
            report.add("start", _starting(root))
            report.add("proof", _second_proofs(home, folders[0]))
            report.add("gates", _many_gates(root))
        report.add("workspaces", _open_board(home, folders, rounds))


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


def _put(home: Path, number: int, commands: list[str], project: str = "large") -> None:
    gates = [
        {"name": f"gate-{n}", "type": "auto", "check": f"cmd:{command}"}
        for n, command in enumerate(commands)
    ]
    quest = homes.ordinary(number, comments=0)
    homes.put(home, quest := quest.replace(status="active", project=project, gates=gates))
    trust.trust_commands(home, quest.id, trust.checks_of(quest))
    trust.note_approval(home, quest.id, quest.gates)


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
            _put(home, number, ["true" if number else GATE])
            _start(home, number)
            if number:
                _answer(_command(home, "check", number))
        made.touch()
    return home


def _starting(root: Path) -> Measured:
    """Start-up is the same command on a quest that is started already, which makes nothing."""
    home, plain = root / "starting", root / "plain"
    _put(home, 0, ["true"])
    os.sync()
    git = seconds_to_run(["git", "worktree", "add", "--quiet", "-b", "plain", str(plain), "main"])
    os.sync()
    whole = seconds_to_run(_command(home, "start"))
    start_up = seconds_to_run(_command(home, "start"))
    for folder in (plain, _start(home, 0)):
        branch = subprocess.check_output(["git", "branch", "--show-current"], cwd=folder, text=True)
        _git("worktree", "remove", "--force", str(folder))
        _git("branch", "-D", branch.strip())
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


def _many_gates(root: Path) -> Measured:
    """In an empty repository, where Garnish's own work for each gate shows most."""
    home, measured = root / "gates", {}
    with chdir(root / homes.PROJECT):
        for count in (100, 1000):
            _put(home, 0, [f"test {n} -ge 0" for n in range(count)], homes.PROJECT)
            measured[str(count)] = seconds_to_run(_command(home, "check"))
            shutil.rmtree(home)
    return measured


def _open_board(home: Path, folders: list[Path], rounds: int) -> Measured:
    """The edits are in workspaces whose quests are listed, but not selected."""
    with trials.open_board(home) as app:
        app.shows(r"Task 2 ")
        judged = app.shows("✓")
        while trials.cpu_percent(app, 2) > 30:
            pass
        app.rest(5)
        percent = trials.cpu_percent(app, trials.IDLE)
        numbers = random.choices(range(1, WORKSPACES), k=rounds)
        delays = [_until_stale(app, number, folders[number]) for number in numbers]
    return {"percent": percent, "stale": median(delays), "judged": judged}


def _until_stale(app: Running, number: int, folder: Path) -> float:
    file = folder / "src/area_3/part_80/module_1600.py"
    text = file.read_text()
    try:
        file.write_text(f"{text}# An edit.\n")
        app.restart()
        return app.shows("~", f"Task {number} ")
    finally:
        file.write_text(text)
        app.rest(random.uniform(10, 13))  # Varied, to stay out of step with the board's rounds.
