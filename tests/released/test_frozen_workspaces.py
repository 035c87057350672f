"""The same for a home with workspaces, proofs, receipts, questions and transcripts."""

import json
from pathlib import Path

import pytest

from garnish_tui.agents.commands import configured_agent
from garnish_tui.agents.sessions import own_sessions
from garnish_tui.agents.transcript import TranscriptReader
from garnish_tui.base.config import read_config
from garnish_tui.board.attempt import read_attempt
from garnish_tui.board.board import Board
from tests.support.changes import edit
from tests.support.cli import garnish, succeeds
from tests.support.frozen import thaw_home, thaw_workspace

FROZEN = Path(__file__).with_name("version-1-workspaces")
LANDED, STARTED = "quest-1798232476", "quest-1798232480"


@pytest.fixture(autouse=True)
def thawed(home, tmp_path, monkeypatch):
    thaw_home(FROZEN, home)
    edit(thaw_workspace(FROZEN, home, STARTED), {"app.txt": "three\n", "extra.txt": "x\n"})
    monkeypatch.chdir(tmp_path / "shop")


def test_a_receipt_still_verifies():
    assert succeeds("quest", "view", LANDED)["runtime"]["receipt"] == "verified"
    assert "Notes are fine." in garnish("quest", "view", LANDED, "--markdown").out
    assert garnish("quest", "verify", LANDED, "--trust").json["proven"]


def test_a_workspace_and_its_proof(home):
    assert succeeds("quest", "view", STARTED)["runtime"]["proof"] == "findings"
    (finding,) = read_attempt(home, STARTED).proof.open_findings
    assert (finding.kind, list(finding.paths)) == ("out-of-scope", ["extra.txt"])
    files = succeeds("quest", "diff", STARTED)["files"]
    assert [file["path"] for file in files] == ["app.txt", "extra.txt"]


def test_the_record_of_a_converted_workspace_is_version_2(home):
    path = home / "workspaces" / f"{STARTED}.json"
    before = read_attempt(home, STARTED)
    succeeds("quest", "diff", STARTED)
    assert (before.workspace.top / ".git").is_dir() and read_attempt(home, STARTED) == before
    assert json.loads(path.read_text())["version"] == 2
    assert "newer Garnish" not in garnish("doctor").out
    path.write_text('{"version": 3}')
    assert "newer Garnish" in garnish("quest", "diff", STARTED).err


def test_comments_on_code_questions_and_replies(home):
    on_code, question, reply = Board(home).load(STARTED).comments
    assert "app.txt:1" in garnish("quest", "brief", STARTED).out and on_code.body == "Why three?"
    assert question.extra["question"] and reply.extra["reply_to"] == question.id


def test_transcripts_and_named_agents(home):
    (session,) = own_sessions(home)
    kinds = [entry.kind for entry in TranscriptReader(home, session.id).read()]
    assert (session.loop.stop, kinds) == ("findings", [*["prompt", "output"] * 2, "end"])
    config = read_config(home)
    agent = configured_agent(config)
    assert (agent.argv, agent.acp, agent.name) == (
        ["my-agent", "--acp"],
        True,
        config.default_agent,
    )
    assert (config.permissions, config.jobs) == ("ask", 3)
