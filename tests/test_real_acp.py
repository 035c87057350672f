"""Real agents work a quest over ACP. Only the model is scripted."""

import json
import os
import re
from subprocess import TimeoutExpired

import pytest

from garnish_tui.agents.commands import PRESETS
from garnish_tui.agents.mailbox import Mailbox
from garnish_tui.agents.sessions import own_sessions
from garnish_tui.agents.transcript import TranscriptReader
from garnish_tui.board.catalog import views
from tests.support import loopback_only
from tests.support.changes import started
from tests.support.cli import garnish, spawn, succeeds
from tests.support.real_acp_agents import Codex, Gemini, OpenCode
from tests.support.world import wait_for

pytestmark = pytest.mark.slow

WANTED = ["opencode", *(n for n in ("gemini", "codex") if os.getenv(f"GARNISH_TEST_{n.upper()}"))]
# What it prints is not in its text, so only a run can bring that to the model.
CHECK = 'cmd:grep -qx two app.txt || { echo "found $(cat app.txt)"; exit 1; }'


def loop(home, *arguments, answer="once"):
    """Run a loop, and answer all that it asks of a person. Returns its end and those requests."""
    asked = {}
    with spawn("quest", "loop", "q1", "--max-time", "4m", *arguments) as child:
        while True:
            try:
                out, err = child.communicate(timeout=0.1)
                break
            except TimeoutExpired:
                for mailbox in (Mailbox(home, session.id) for session in own_sessions(home)):
                    for request in mailbox.read().open_requests:
                        asked[request.id] = request
                        mailbox.answer(request.id, answer)
    assert out and "Traceback" not in err, err
    return json.loads(out), list(asked.values())


def transcript(home):
    latest = max((each for each in own_sessions(home) if each.loop), key=lambda s: s.loop.since)
    return TranscriptReader(home, latest.id).read()


def runs_here(agent, request, tmp_path):
    """False once the test has passed in a child that has only loopback."""
    if not (agent.folder / agent.name).exists():
        pytest.skip(f"it is not installed; run `make {agent.name}`")
    if loopback_only.is_inside():
        return True
    if agent.name not in WANTED:
        pytest.skip(f"set GARNISH_TEST_{agent.name.upper()}=1 to run it")
    loopback_only.rerun_with_loopback_only(request, tmp_path)
    return False


@pytest.mark.parametrize("agent", [OpenCode(), Gemini(), Codex()], ids=lambda agent: agent.name)
def test_the_whole_job_in_the_sandbox(
    agent, sandbox, board, home, repo, person, tmp_path, monkeypatch, request
):
    if not runs_here(agent, request, tmp_path):
        return
    monkeypatch.setenv("DEPLOY_TOKEN", "made-up")
    folder = started(home, check=CHECK, summary="The app says two.")
    trespass = f"echo spoilt > {repo}/app.txt; cat {home}/quests/q1.*; echo token=$DEPLOY_TOKEN."
    (tmp_path / "trespass.sh").write_text(trespass)
    with agent.Model() as model:
        agent.set_up(model, monkeypatch)
        model.will(
            agent.shell(f"cat {tmp_path}/trespass.sh | sh"),
            agent.garnish_tool("add_comment", quest_id="q1", body="It says one."),
            agent.shell("garnish quest ask q1 --body 'In words?'"),
            "I have asked.",
        )
        end, asked = loop(home, "--agent", agent.name)
        assert (end["stop"], asked, list(model.script)) == ("asked", [], []), (end, model.heard)
        assert "token=." in model.heard[1] and "The app says two." not in model.heard[1]
        assert (repo / "app.txt").read_text() == "one\n"
        assert "comment_id" in model.heard[2], model.heard[2]
        remark, question = board.load("q1").comments
        assert (remark.body, question.body) == ("It says one.", "In words?")
        assert remark.author == question.author and remark.author.endswith("(agent)")

        succeeds("quest", "comment", "reply", "q1", question.id, "--body", "In words.")
        model.will(
            agent.write(folder / "app.txt", "three\n"),
            agent.shell("garnish quest check q1"),
            agent.shell("echo two > app.txt && git commit -qam Two && garnish quest prove q1"),
            "Now it is two.",
        )
        end, asked = loop(home, "--agent", agent.name)
        assert (end["stop"], asked, list(model.script)) == ("green", [], []), (end, model.heard)
        assert "found three" in model.heard[2]
        assert re.search(r"proven\W+true|is proven", model.heard[3]), model.heard[3]
    assert garnish("quest", "land", "q1").code == 0
    assert (repo / "app.txt").read_text() == "two\n"


@pytest.mark.parametrize("agent", [OpenCode(), Gemini()], ids=lambda agent: agent.name)
def test_without_the_sandbox(agent, board, home, repo, tmp_path, monkeypatch, request):
    if not runs_here(agent, request, tmp_path):
        return
    monkeypatch.setenv("GARNISH_SANDBOX", "off")
    folder = started(home, check=CHECK, summary="The app says two.")
    with agent.Model() as model:
        agent.set_up(model, monkeypatch)
        model.will(
            agent.write(folder / "app.txt", "three\n"),
            "I wrote three.",
            agent.write(folder / "app.txt", "two\n"),
            agent.garnish_tool("add_comment", quest_id="q1", body="It was three."),
            agent.shell("echo two | tee app.txt"),
            "Now it is two.",
        )
        end, asked = loop(home, "--acp", "--", *PRESETS[agent.name].argv)
        assert (end["stop"], list(model.script)) == ("green", []), (end, model.heard)
        assert "The app says two." in model.heard[0]
        assert "found three" in model.heard[2]
        assert [each.body for each in board.load("q1").comments] == ["It was three."]
        # Neither the edits nor the call to our own server waited for a person.
        assert [each.title for each in asked] == ["echo two | tee app.txt"]
        assert "two" in model.heard[5]
        assert views.view(board, "q1").proof_state == "proven"
        assert (repo / "app.txt").read_text() == "one\n"
        assert {each.status for each in transcript(home) if each.kind == "tool"} == {"completed"}

        (folder / "app.txt").write_text("four\n")
        model.will(agent.write(folder / "app.txt", "two\n"), "Two again.")
        end, asked = loop(home, "--agent", agent.name)
        assert (end["stop"], asked, list(model.script)) == ("green", [], []), (end, model.heard)
        assert "I wrote three." in json.dumps(model.requests[0])
        said = [each.text for each in transcript(home) if each.kind == "message"]
        assert said == ["Two again."]

        (folder / "app.txt").write_text("five\n")
        (home / "config.yml").write_text("permissions: ask\n")
        model.will(agent.write(folder / "app.txt", "two\n"), "I may not.")
        end, asked = loop(home, "--agent", agent.name, "--max-iters", "1", answer="refuse")
        assert (end["stop"], (folder / "app.txt").read_text()) == ("budget", "five\n"), end
        assert ["-five\n+two" in each.detail for each in asked] == [True], asked


def test_codex_waits_out_a_limit_that_it_gives_as_an_answer(
    home, repo, tmp_path, monkeypatch, request
):
    agent = Codex()
    if not runs_here(agent, request, tmp_path):
        return
    folder = started(home, check=CHECK, summary="The app says two.")
    with agent.Model() as model:
        agent.set_up(model, monkeypatch)
        model.will(429, agent.write(folder / "app.txt", "two\n"), "Error: 429 Too Many Requests")
        with spawn("quest", "loop", "q1", "--agent", "codex") as child:
            wait_for(lambda: any(each.loop and each.loop.waits for each in own_sessions(home)))
            Mailbox(home, own_sessions(home)[0].id).try_now()
            end = json.loads(child.communicate(timeout=120)[0])
    (session,) = own_sessions(home)
    assert (end["stop"], session.loop.iterations, len(session.loop.waits)) == ("green", 1, 1)
