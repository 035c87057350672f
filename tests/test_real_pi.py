"""The real Pi works a quest. Only the model is scripted, and what it received is the proof."""

import json
import shlex
import subprocess

import pytest

from garnish_tui.agents.pi.adapter import EXTENSION, parse_event, wiring
from garnish_tui.agents.sessions import own_sessions
from garnish_tui.board.board import Board
from tests.support import loopback_only
from tests.support.changes import started
from tests.support.cli import GARNISH, garnish, spawn, succeeds
from tests.support.model import bash, call
from tests.support.pi import real_pi
from tests.support.terminal import ENTER, ESCAPE, Terminal
from tests.support.world import auto, is_alive, program, toggle, write

pytestmark = pytest.mark.slow

# What it prints is not in its text, so only a run can bring that to the model.
TESTS = auto("tests", 'cmd:grep -qx two app.txt || { echo "found $(cat app.txt)"; exit 1; }')
FAILURE = "found one"
FIX = call("write", path="app.txt", content="two\n")


@pytest.fixture
def pi(home, repo, tmp_path, monkeypatch):
    with real_pi(tmp_path / "pi", monkeypatch) as pi:
        hook_with(repo, *GARNISH)
        yield pi


@pytest.fixture
def attached(home, repo, monkeypatch):
    """Makes the quest that Pi is on from its start."""

    def attach(gate=TESTS):
        write(home, gates=[gate], project="shop")
        succeeds("quest", "attach", "q1", "--session", "given")
        monkeypatch.setenv("GARNISH_SESSION", "given")

    return attach


def hook_with(repo, *command):
    [wire] = wiring(list(command))
    (repo / wire.path).parent.mkdir(parents=True, exist_ok=True)
    (repo / wire.path).write_text(wire.connect(None))


def test_the_whole_job(pi, home, repo, tmp_path, monkeypatch):
    (repo / EXTENSION).unlink()
    assert garnish("connect", "pi").code == 0
    opened = tmp_path / "opened"
    program(monkeypatch, tmp_path / "bin", "gh", f"#!/bin/sh\ntouch {opened}\n")
    draft = {}

    def fill_in():
        draft["id"] = json.loads(pi.model.heard[-1])["quest_id"]
        steps = {"type": "list", "id": "steps", "items": ["Read", "Plan", "Change app.txt"]}
        draft.update(title="Count on", summary="The app says two.", status="wip", project="shop")
        draft.update(gates=[TESTS, toggle("review", before="pr")], body=[steps])
        return bash(f"garnish quest apply {draft['id']} --file - <<'.'\n{json.dumps(draft)}\n.")

    pi.model.will(bash("garnish quest new --title 'Count on'"), fill_in, "Drafted.")
    pi.run("-p", "Draft a quest.")
    id = draft["id"]

    def comment(anchor, body):
        succeeds("quest", "comment", "add", id, "--anchor", anchor, "--body", body)

    def comment_while_it_works():
        comment("gate:tests", "Mind the final newline.")
        return call("read", path="app.txt")

    comment("block:steps#item:2", "Spell the number out.")
    assert garnish("quest", "approve", id).code == 0
    pi.model.will(
        bash(f"garnish quest attach {id} >/dev/null"),
        "All done.",
        comment_while_it_works,
        FIX,
        bash("gh pr create --fill"),
        bash(f"garnish quest done {id} --force"),
        "Now it is done.",
    )
    pi.run("-c", "-p", "Work on it.")

    _, brief, sent_back, mid_run, after_fix, pr, turning_in = pi.model.heard
    assert "The app says two." in brief and "Spell the number out." in brief
    assert FAILURE in sent_back and FAILURE not in brief
    assert "Mind the final newline." in mid_run and "Spell the number out." not in mid_run
    assert "Mind the final newline." not in after_fix
    assert "review" in pr and not opened.exists()
    assert "only a person may turn a quest in" in turning_in
    [session] = own_sessions(home)
    assert (session.agent, session.state, session.loop.stop) == ("pi", "stopped", "green")
    assert Board(home).load(id).status == "active"

    succeeds("quest", "gate-toggle", id, "review")
    pi.model.will(bash("gh pr create --fill"), "Opened.")
    pi.run("-c", "-p", "Open the pull request.")
    assert opened.exists()
    assert garnish("quest", "done", id).code == 0
    assert Board(home).load(id).status == "done"


@pytest.mark.parametrize("connected", [True, False])
def test_the_loop_drives_it_headless(pi, home, connected):
    write(home, gates=[TESTS], project="shop")
    pi.model.will("All done.", FIX, "Fixed.")
    loop = spawn("quest", "loop", "q1", "--", *pi.command("-p", "{prompt}", trusted=connected))
    printed = loop.communicate(timeout=120)
    assert loop.returncode == 0, printed
    brief, sent_back, _ = pi.model.heard
    assert brief.count("Reach the goal.") == 1 and FAILURE in sent_back
    assert [session.loop.iterations for session in own_sessions(home)] == [2]


def test_the_whole_job_in_the_sandbox(pi, sandbox, board, home, repo, person, request):
    if not loopback_only.is_inside():
        loopback_only.rerun_with_loopback_only(request, request.getfixturevalue("tmp_path"))
        return
    (repo / ".worktreeinclude").write_text(f"{EXTENSION}\n")
    (repo / ".git/info/exclude").write_text(".pi\n.worktreeinclude\n")
    started(home, check=TESTS["check"])
    command = ["quest", "loop", "q1", "--", *pi.command("-p")]
    activities = []

    def after_the_hooks():
        activities.extend(session.activity for session in own_sessions(home))
        return bash("garnish quest ask q1 --body 'In words?'")

    pi.model.will(bash(f"echo spoilt > {repo}/app.txt"), after_the_hooks, "I have asked.")
    assert garnish(*command).json["stop"] == "asked"
    assert (repo / "app.txt").read_text() == "one\n"
    assert activities[0].startswith("bash echo spoilt")
    [question] = board.load("q1").comments
    succeeds("quest", "comment", "reply", "q1", question.id, "--body", "In words.")
    pi.model.will(bash("garnish quest check q1"), FIX, "Fixed.")
    assert garnish(*command).json["stop"] == "green"
    assert FAILURE in pi.model.heard[1]
    assert garnish("quest", "land", "q1").code == 0
    assert (repo / "app.txt").read_text() == "two\n"


def test_it_is_sent_back_in_rpc_mode(pi, home, attached):
    attached()
    pi.model.will("All done.", FIX, "Fixed.")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(pi.command("--mode", "rpc"), **pipes) as rpc:
        print(json.dumps({"type": "prompt", "message": "Go."}), file=rpc.stdin, flush=True)
        assert any(json.loads(line)["type"] == "agent_settled" for line in rpc.stdout)
        [session] = own_sessions(home)
        assert (session.id, session.pid, session.state) == ("given", rpc.pid, "waiting")
    brief, sent_back, _ = pi.model.heard
    assert "Reach the goal." in brief and FAILURE in sent_back


def test_escape_ends_the_checks_in_a_terminal(pi, home, attached, tmp_path):
    pid = tmp_path / "pid"
    attached(auto("slow", f"cmd:echo $$ >{shlex.quote(str(pid))}; exec sleep 100"))
    pi.model.will("All done.")
    with Terminal(pi.command("Go.")) as terminal:
        terminal.until(lambda: pid.exists() and pid.read_text())
        terminal.send(ESCAPE)
        terminal.until(lambda: not is_alive(int(pid.read_text())))
        terminal.until(lambda: own_sessions(home)[0].state == "waiting")
        terminal.send("/quit", ENTER)
        assert terminal.exit_code() == 0
    assert len(pi.model.requests) == 1


def test_a_failed_model_call_is_not_sent_back(pi, home, attached):
    attached()
    pi.model.will(401)
    pi.run("-p", "Go.", code=1)
    [brief] = pi.model.heard
    assert "Reach the goal." in brief


@pytest.mark.parametrize("broken", [["/nowhere/garnish"], ["false"], ["echo", "{"]], ids=str)
def test_a_broken_garnish_does_not_stop_it(pi, repo, broken):
    hook_with(repo, *broken)
    pi.model.will(FIX, "Fixed.")
    done = pi.run("-p", "Go.")
    assert (repo / "app.txt").read_text() == "two\n"
    assert done.stderr.count("Garnish did not answer") == 1


def test_the_facts_that_it_reports(pi, repo, tmp_path):
    log = tmp_path / "log"
    hook_with(repo, "sh", "-c", '{ cat; echo; } >>"$0"', str(log))
    pi.model.will(FIX, bash("echo $GARNISH_SESSION; exit 3"), "Hm.")
    pi.run("-p", "Go.")
    printed = pi.model.heard[-1]
    pi.model.will("Hello again.")
    pi.run("-c", "-p", "Again.")

    signals = [parse_event(json.loads(line)) for line in log.read_text().splitlines()]
    write_call = {"tool": "write", "path": "app.txt"}
    bash_call = {"tool": "bash", "command": "echo $GARNISH_SESSION; exit 3"}
    assert [(signal.name, signal.facts) for signal in signals[:9]] == [
        ("session_start", {"resumed": False}),
        ("agent_start", {}),
        ("tool_call", write_call),
        ("tool_result", write_call | {"success": True}),
        ("tool_call", bash_call),
        ("tool_result", bash_call | {"success": False, "exit_code": 3}),
        ("agent_end", {"assistant_turns": 3}),
        ("session_shutdown", {"reason": "quit"}),
        ("session_start", {"resumed": True}),
    ]
    assert {(signal.session, signal.cwd) for signal in signals} == {(printed.split()[0], str(repo))}
