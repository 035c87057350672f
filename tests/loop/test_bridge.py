"""The bridge by itself. It works the same whether or not its caller is confined."""

import json
import os
import signal
import subprocess
from contextlib import ExitStack

import pytest

from garnish_tui.agents.sessions import own_sessions
from garnish_tui.loop.bridge import open_bridge
from tests.support.cli import spawn
from tests.support.world import auto, is_alive, send_signal, wait_for, write


class Inside:
    def __init__(self, home, repo):
        self.loop = ExitStack()
        ours = {"GARNISH_SESSION": "loop-1", "GARNISH_HOME": str(home), "GARNISH_LOOP": "1"}
        self.address = self.loop.enter_context(open_bridge("q1", repo, ours))
        # It has no session, as if it were a person.
        self.variables = {"GARNISH_BRIDGE": str(self.address), "GARNISH_BRIDGE_HOME": str(home)}

    def start(self, *arguments):
        return spawn(*arguments, env=os.environ | self.variables, stdin=subprocess.PIPE)

    def run(self, *arguments, stdin=""):
        with self.start(*arguments) as child:
            out, err = child.communicate(stdin, timeout=60)
        return child.returncode, out, err


@pytest.fixture
def inside(home, repo):
    write(home, project="shop", gates=[auto("unit", "cmd:grep -q two app.txt")])
    inside = Inside(home, repo)
    with inside.loop:
        yield inside


def test_a_command_has_an_agents_rights_whatever_the_caller_says(inside, board, home, repo):
    (repo / "note").write_text("Which one?")
    code, out, _ = inside.run("--home", home, "quest", "ask", "q1", "--body-file", "note")
    [question] = board.load("q1").comments
    assert (code, json.loads(out)["comment_id"]) == (0, question.id)
    assert (question.author, question.body) == ("agent", "Which one?")


def test_the_exit_code_comes_back(inside):
    code, out, _ = inside.run("quest", "check", "q1")
    assert (code, json.loads(out)["unmet"]) == (1, ["unit"])
    assert inside.run("quest", "check")[0] == 2


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("quest open q1 --browser", "only a person may run 'garnish quest open'"),
        ("--json quest loop q1 -- true", "only a person may run 'garnish quest loop'"),
        ("quest check q1 --cwd=..", "cannot use --cwd"),
        ("quest check q1 --trust", "cannot use --trust"),
        ("quest check q2", "only on its own quest"),
        ("quest prove q2", "only on its own quest"),
        ("quest new --from missing.md", "cannot read 'missing.md'"),
    ],
)
def test_what_is_refused(inside, home, line, reason):
    write(home, "q2", project="shop", gates=[auto("unit", "cmd:true")])
    code, out, err = inside.run(*line.split())
    assert (code, out) == (1, "") and reason in err and err.count("\n") == 1


def test_a_hook_cannot_choose_its_session(inside, home, repo):
    event = {"type": "tool_call", "toolName": "bash", "session": "other", "cwd": "/"}
    assert inside.run("hook", "pi", stdin=json.dumps(event))[0] == 0
    assert [(s.id, s.cwd) for s in own_sessions(home)] == [("loop-1", str(repo))]


def test_another_home_is_not_opened_outside(inside, tmp_path):
    inside.loop.close()
    code, out, _ = inside.run("quest", "ls", "--home", tmp_path / "other")
    assert (code, json.loads(out)) == (0, {"quests": []})


def test_after_the_loop(inside):
    inside.loop.close()
    assert not inside.address.parent.exists()
    code, _, err = inside.run("quest", "ls")
    assert code == 1 and "has ended" in err
    assert inside.run("hook", "pi")[0] == 0


@pytest.mark.parametrize(("how", "code"), [("ctrl-c", 130), ("end of the loop", 1)])
def test_a_running_gate_is_ended(home, repo, how, code):
    write(home, project="shop", gates=[auto("slow", "cmd:echo $$ > pid; exec sleep 100")])
    inside, pid = Inside(home, repo), repo / "pid"
    with inside.loop, inside.start("quest", "check", "q1") as child:
        wait_for(lambda: pid.exists() and pid.read_text())
        if how == "ctrl-c":
            send_signal(child.pid, signal.SIGINT)
        else:
            inside.loop.close()
        child.communicate(timeout=30)
        assert child.returncode == code
        wait_for(lambda: not is_alive(int(pid.read_text())))


def test_a_long_temporary_folder_does_not_break_the_socket(home, repo, tmp_path, monkeypatch):
    (deep := tmp_path / ("d" * 120)).mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(deep))
    inside = Inside(home, repo)
    with inside.loop:
        assert inside.run("quest", "ls")[0] == 0
        assert inside.address.parent.stat().st_mode & 0o077 == 0
