"""However much an agent prints, no file grows with it."""

import json
import os
import sys
from queue import SimpleQueue

import pytest

from garnish_tui.board.board import Board
from garnish_tui.loop import detached
from garnish_tui.process.job import Job
from tests.support import acp_agent
from tests.support.cli import garnish
from tests.support.world import auto, write


@pytest.fixture(autouse=True)
def quest(home, repo):
    write(home, project="shop", gates=[auto("unit", "cmd:grep -q two app.txt")])


@pytest.mark.slow
def test_a_detached_loop_keeps_no_copy_of_the_output(home, repo, monkeypatch):
    def measured(file):
        sizes.append(os.fstat(file.fileno()).st_size)
        return tail(file)

    sizes, tail, endings = [], detached._tail, SimpleQueue()
    monkeypatch.setattr(detached, "_tail", measured)
    agent = ["sh", "-c", "seq 100000; echo two > app.txt"]
    (home / "config.yml").write_text(f"agent: {json.dumps(agent)}")
    detached.start_detached(Board(home), "q1", repo, Job(), endings.put)
    assert endings.get(timeout=60).stop == "green" and max(sizes) < 1000


def loop(tmp_path, *steps, key="q1"):
    command = acp_agent.command(tmp_path, steps)
    return garnish("quest", "loop", key, "--max-time=60s", "--acp", "--", *command).json


@pytest.mark.slow
def test_an_acp_agents_last_words_outlast_a_flood_that_fills_no_file(tmp_path):
    flood = "seq 1000000; test -f /dev/fd/2 || echo out of credit"
    summary = loop(tmp_path, ["run", flood], ["exit", 1])["summary"]
    assert summary.endswith("ended before its turn did: out of credit")


@pytest.mark.slow
def test_an_acp_agent_may_flood_stderr_between_turns(home, tmp_path):
    # The gate runs between the turns. It starts the flood, and cannot end before the flood does.
    begun, ended = tmp_path / "begun", tmp_path / "ended"
    flood = f"until test -e {begun}; do sleep 0.05; done; seq 200000; touch {ended}"
    wait = f"touch {begun}; until test -e {ended}; do sleep 0.05; done"
    check = f"cmd:grep -q two app.txt && {{ {wait}; }}"
    write(home, "q2", project="shop", gates=[auto("unit", check)])
    stop = loop(tmp_path, ["run", f"echo two > app.txt; ({flood}) &"], key="q2")["stop"]
    assert stop == "green" and ended.exists()


@pytest.mark.slow
def test_a_daemon_that_holds_stderr_does_not_hold_up_the_loop(tmp_path):
    daemon = "import subprocess; subprocess.Popen(['sleep', '600'], start_new_session=True)"
    script = f'{sys.executable} -c "{daemon}"; echo out of credit'
    assert loop(tmp_path, ["run", script], ["exit", 1])["summary"].endswith(": out of credit")
