"""A key on a board of 10,000 quests, while eight agents stream and four gates run."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from time import monotonic, sleep

from benchmarks import homes, trials
from benchmarks.report import Report
from benchmarks.stopwatch import PATIENCE
from garnish_tui.agents.sessions import own_sessions
from garnish_tui.base import paths
from garnish_tui.board import trust
from garnish_tui.board.board import Board

SIZE = 10_000
AGENTS = 8
GATES = ("yes", "sleep 600", "sleep 600", "sleep 600")  # The first floods its output.
_AGENT = Path(__file__).parents[1] / "tests" / "support" / "acp_agent.py"
_CHUNKS_A_SECOND = 20
# The project's quests head the list: first those with an endless gate, then those with an agent.
_ACTIVE = [n for n in range(30) if homes.ordinary(n).status == "active"]
_CHECKED, _WORKED_ON = _ACTIVE[: len(GATES)], _ACTIVE[len(GATES) :][:AGENTS]


def measure(root: Path, rounds: int, report: Report) -> None:
    home, repository = root / "agents" / "home", root / "agents" / homes.PROJECT
    if not home.exists():
        shutil.copytree(homes.quests(root, SIZE), home)
        _make(home, repository)
    with chdir(repository):
        trials.warm_up(home, SIZE)
        for _ in range(rounds):
            report.add("floor", trials.floor())  # Before the agents take their share of the cores.
            with _loops(home):
                report.add("agents", _trial(home))


def _make(home: Path, repository: Path) -> None:
    homes.repository(repository, {f"src/part_{n}.py": f"RATE = {n}\n" for n in range(200)})
    for number, command in zip(_CHECKED, GATES, strict=True):
        gate = {"name": "endless", "type": "auto", "check": f"cmd:{command}"}
        quest = homes.ordinary(number).replace(project=homes.PROJECT, gates=[gate])
        Board(home).change(quest.id, lambda _, quest=quest: quest)
        trust.note_approval(home, quest.id, quest)
    for number in _WORKED_ON:
        homes.put(home, quest := homes.ordinary(number).replace(project=homes.PROJECT))
        start = trials.garnish(home, "quest", "start", quest.id, "--trust")
        subprocess.run(start, cwd=repository, check=True, capture_output=True)


@contextmanager
def _loops(home: Path) -> Iterator[None]:
    """Real loops, whose agents stream text, and each second call a tool and edit a file."""
    shutil.rmtree(paths.sessions(home), ignore_errors=True)
    (script := home.with_name("script.json")).write_text(
        json.dumps([[["stream", _CHUNKS_A_SECOND]]])
    )
    agent = [sys.executable, "-I", "-S", str(_AGENT), str(script)]
    loops: list[subprocess.Popen[bytes]] = []
    try:
        for number in _WORKED_ON:
            loop = trials.garnish(home, "quest", "loop", homes.ordinary(number).id, "--acp", "--")
            quiet = subprocess.DEVNULL
            loops.append(subprocess.Popen(loop + agent, stdin=quiet, stdout=quiet, stderr=quiet))
        deadline = monotonic() + PATIENCE
        while _streaming(home) < AGENTS:
            if monotonic() > deadline or any(each.poll() is not None for each in loops):
                raise RuntimeError("the agents never began to stream")
            sleep(0.2)
        yield
        if _streaming(home) < AGENTS:
            raise RuntimeError("an agent stopped during the trial")
    finally:
        for each in loops:
            each.terminate()
        for each in loops:
            each.wait()


def _streaming(home: Path) -> int:
    return sum(s.state == "working" and s.activity.startswith("Edit") for s in own_sessions(home))


def _trial(home: Path) -> trials.Measured:
    with trials.open_board(home) as app:
        app.shows(*trials.LIST_AND_DETAIL)
        app.rest(trials.SETTLE)
        for _ in GATES:
            app.press("c")
            app.shows("endless")
            trials.pause(app)
            app.press("j")
            app.shows("Goal")
        app.rest(1)
        return {"key": trials.key_time(app)}
