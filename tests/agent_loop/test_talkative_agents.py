"""However much an agent prints, no file grows with it."""

import json
import os
import sys
from queue import SimpleQueue
from threading import Event

import pytest

from garnish_tui.agent_loop import detached
from garnish_tui.agent_loop.acp.error_file import MOST_BYTES
from garnish_tui.board.board import Board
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
    detached.start_detached(Board(home), "q1", repo, Event(), endings.put)
    assert endings.get(timeout=60).stop == "green" and max(sizes) < 1000


@pytest.mark.slow
def test_an_acp_agents_stderr_is_trimmed_and_keeps_its_last_words(tmp_path):
    (script := tmp_path / "flood.py").write_text(
        "import os, time\n"
        f"os.write(2, b'noise\\n' * {MOST_BYTES} + b'out of credit\\n')\n"
        f"while os.fstat(2).st_size > {MOST_BYTES}: time.sleep(0.01)\n"
    )
    command = acp_agent.command(tmp_path, [["run", f"{sys.executable} {script}"], ["exit", 1]])
    result = garnish("quest", "loop", "q1", "--max-time=30s", "--acp", "--", *command)
    assert "ended before its turn did: out of credit" in result.json["summary"]
