"""An agent that has hooks and `garnish connect`, and no support for the course."""

import json
import subprocess
import sys

import pytest

from garnish_tui.agents.adapter import agent_for_mcp_client
from garnish_tui.agents.sessions import read_session

ADAPTER = """
from garnish_tui.agents.adapter import AgentEvent, FileEdit

MARKER, MCP_CLIENT_NAME, LONGEST_TEXT = ("TINY_AGENT", "yes"), None, None

def parse_event(payload):
    return AgentEvent(payload["event"], "t1", payload["cwd"], {})

def accepts_context(payload):
    return True

def format_reply(payload, reply):
    return {"exports": dict(reply.exports)}

def wiring(command):
    return [FileEdit("tiny.conf", lambda old: " ".join([*command, "hook"]), lambda old: None)]
"""
MAIN = """
import sys
from garnish_tui import agents
from garnish_tui.agents import adapter
agents.__path__.append(sys.argv[1])
adapter.NAMES += ("tiny",)
from garnish_tui.cli.main import main
sys.exit(main(sys.argv[2:]))
"""


@pytest.fixture
def garnish(tmp_path, home, repo):
    (package := tmp_path / "agents/tiny").mkdir(parents=True)
    (package / "adapter.py").write_text(ADAPTER)

    def run(*words, stdin=""):
        command = [sys.executable, "-c", MAIN, package.parent, *words]
        return subprocess.run(command, input=stdin, cwd=repo, capture_output=True, text=True)

    return run


def test_it_connects_and_its_hooks_are_answered(garnish, home, repo):
    assert garnish("connect", "tiny").returncode == 0
    assert (repo / "tiny.conf").read_text().endswith(" hook")
    event = json.dumps({"event": "session_start", "cwd": str(repo)})
    reply = json.loads(garnish("hook", "tiny", stdin=event).stdout)
    assert reply["exports"]["GARNISH_SESSION"] == "t1"
    assert read_session(home, "t1").agent == "tiny"


def test_its_marker_tells_it_from_a_person(garnish, monkeypatch):
    monkeypatch.setenv("TINY_AGENT", "yes")
    assert "only a person" in garnish("unlock", "--all").stderr


@pytest.mark.slow
def test_the_course_refuses_it_and_still_works_for_another_agent(garnish):
    for command in ("init", "learn"):
        refused = garnish(command, "--agent", "tiny")
        assert refused.returncode == 1 and "cannot be played with tiny" in refused.stderr
    assert garnish("init", "--agent", "claude", "--no-launch").returncode == 0
    assert json.loads(garnish("doctor").stdout)["healthy"]


def test_an_mcp_client_is_named_after_its_adapter_if_it_has_one():
    assert [*map(agent_for_mcp_client, ("claude-code", "scout", ""))] == ["claude", "scout", ""]
