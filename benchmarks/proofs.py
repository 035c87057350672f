"""Proving and landing a fix with a test, against one run of its gate."""

import json
import resource
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

import click

from benchmarks.report import Report
from benchmarks.trials import Measured, garnish
from garnish_tui.base import paths

FILES, TESTS_IN_A_FILE, SUITE_SECONDS = 40, 5, 10
_MODULE = "def scale(value):\n    return value * 2\n"
_TESTS = """import time

import pytest

from parts.part_{number} import scale


@pytest.mark.parametrize("value", range({tests}))
def test_scale(value):
    time.sleep({seconds})
    assert scale(value) == value * 2
"""


class Fix(NamedTuple):
    history: Path
    commit: str
    gate: str
    setup: str = ""


class Cost(NamedTuple):
    wall: float
    cpu: float

    def less(self, other: "Cost") -> "Cost":
        return Cost(self.wall - other.wall, self.cpu - other.cpu)


def measure(root: Path, rounds: int, report: Report, fix: Fix | None = None) -> None:
    _git(root, "config", "--global", "user.name", "Bench")
    _git(root, "config", "--global", "user.email", "bench@example.com")
    fix = fix or _made_up_fix(root / "suite")
    with TemporaryDirectory(dir=root) as scratch:
        # The tools' own caches are filled first, both inside the sandbox and outside it.
        quest = _Quest(root / "fixing", Path(scratch, "inside"), fix)
        subprocess.run(quest.command("check"), cwd=quest.folder, capture_output=True)
        if fix.setup:
            _output(_clone(Path(scratch, "outside"), fix), ["sh", "-c", fix.setup])
    for _ in range(rounds):
        with TemporaryDirectory(dir=root) as scratch:
            report.add("fix", _round(Path(scratch), root / "fixing", fix))


def _round(scratch: Path, home: Path, fix: Fix) -> Measured:
    """The home stays, with the tools' caches that the sandbox keeps there."""
    setup, gate = _gate_alone(scratch / "alone", fix)
    costs = {"gate": gate}

    quest = _Quest(home, scratch / "first", fix)
    _apply(quest.folder, fix)
    costs["first"] = quest.cost("prove").less(setup)
    costs["landing"] = quest.cost("land").less(setup)

    quest = _Quest(home, scratch / "known", fix)
    (note := quest.folder / "note.txt").write_text("Another change on the same base.\n")
    subprocess.run(quest.command("prove"), cwd=quest.folder, capture_output=True)
    note.unlink()
    _apply(quest.folder, fix)
    costs["known"] = quest.cost("prove")
    walls = {name: cost.wall for name, cost in costs.items()}
    return walls | {f"{name} cpu": cost.cpu for name, cost in costs.items()}


class _Quest:
    """One that is started at the fix's parent, in a new clone, with no run kept from before."""

    def __init__(self, home: Path, top: Path, fix: Fix) -> None:
        shutil.rmtree(paths.cache(home, "old-runs"), ignore_errors=True)
        self._home = home
        self._top = _clone(top, fix)
        gates = [{"name": "tests", "type": "auto", "check": f"cmd:{fix.gate}"}]
        draft = top.with_suffix(".json")
        draft.write_text(json.dumps({"title": "Fix", "summary": "Fix it.", "gates": gates}))
        new = garnish(home, "quest", "new", "--from", str(draft))
        self._name = json.loads(_output(top, new))["quest_id"]
        _output(top, garnish(home, "quest", "approve", self._name))
        self.folder = Path(json.loads(_output(top, self.command("start", "--trust")))["folder"])

    def command(self, *words: str) -> list[str]:
        return garnish(self._home, "quest", *words, self._name)

    def cost(self, verb: str) -> Cost:
        return _cost(self._top, self.command(verb))


def _gate_alone(top: Path, fix: Fix) -> tuple[Cost, Cost]:
    """The set-up, and the gate as its author runs it: after the edit, in a used checkout."""
    setup = _cost(_clone(top, fix), ["sh", "-c", fix.setup])
    subprocess.run(["sh", "-c", fix.gate], cwd=top, capture_output=True)
    _apply(top, fix)
    return setup, _cost(top, ["sh", "-c", fix.gate])


def _clone(top: Path, fix: Fix) -> Path:
    _git(top.parent, "clone", "--quiet", "--no-checkout", str(fix.history), str(top))
    _git(top, "checkout", "--quiet", "-B", "before", f"{_commit_of(fix)}^")
    if fix.setup:
        (top / ".garnish.yml").write_text(json.dumps({"setup": fix.setup}))
        _git(top, "add", "--force", ".garnish.yml")
        _git(top, "commit", "--quiet", "--message=Set up for the benchmark")
    return top


def _apply(top: Path, fix: Fix) -> None:
    _git(top, "restore", f"--source={_commit_of(fix)}", "--", ".", ":!.garnish.yml")


def _commit_of(fix: Fix) -> str:
    return _git(fix.history, "rev-parse", "--verify", f"{fix.commit}^{{commit}}").strip()


def _made_up_fix(top: Path) -> Fix:
    if not top.exists():
        for folder in ("parts", "tests"):
            (top / folder).mkdir(parents=True)
        (top / ".gitignore").write_text("__pycache__/\n.pytest_cache/\n")
        seconds = SUITE_SECONDS / FILES / TESTS_IN_A_FILE
        for number in range(FILES):
            tests = _TESTS.format(number=number, tests=TESTS_IN_A_FILE, seconds=seconds)
            (top / f"parts/part_{number}.py").write_text(_MODULE)
            (top / f"tests/test_part_{number}.py").write_text(tests)
        for command in ("init", "add .", "commit -m Start"):
            _git(top, *command.split())
        (top / "parts/part_7.py").write_text(_MODULE.replace("value *", "abs(value) *"))
        with (top / "tests/test_part_7.py").open("a") as file:
            file.write("\n\ndef test_negative():\n    assert scale(-1) == 2\n")
        _git(top, "commit", "-am", "Fix")
    python = shlex.quote(sys.executable)
    return Fix(top, "HEAD", f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {python} -m pytest -q")


def _cost(folder: Path, command: Sequence[str]) -> Cost:
    before = _spent()
    _output(folder, command)
    return _spent().less(before)


def _spent() -> Cost:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Cost(perf_counter(), usage.ru_utime + usage.ru_stime)


def _git(folder: Path, *arguments: str) -> str:
    return _output(folder, ["git", *arguments])


def _output(folder: Path, command: Sequence[str]) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        said = (done.stdout + done.stderr)[-3000:]
        raise click.ClickException(f"{shlex.join(command)} failed: {said}")
    return done.stdout
