"""What an agent that Garnish starts may do, with the sandbox and without."""

import json
import sys
from pathlib import Path

import pytest

from garnish_tui.agents.commands import AgentCommand
from garnish_tui.agents.mailbox import Mailbox
from garnish_tui.agents.transcript import Transcript
from garnish_tui.layout.transcript import answer_lines
from garnish_tui.loop.agent import Launch
from garnish_tui.process.sandbox import Policy
from tests.support import acp_agent
from tests.support.changes import commit, started
from tests.support.cli import garnish, succeeds
from tests.support.world import is_alive, program

MEND = "echo two > app.txt"


def loop(*arguments):
    return garnish("quest", "loop", "q1", "--max-iters", "2", *arguments).json


def test_it_has_its_own_state_and_keys_and_the_board_but_nothing_else(
    sandbox, board, home, repo, tmp_path, monkeypatch
):
    folder = started(home)
    script = f"""#!/bin/sh
        echo "$GEMINI_API_KEY,$OPENAI_API_KEY,$DEPLOY_TOKEN" > ~/.gemini/login
        echo spoilt > {repo}/app.txt; echo spoilt > ~/.profile; cat {home}/quests/q1.* > seen
        garnish quest ask q1 --body-file {repo}/app.txt
        garnish quest ask q1 --body Why"""
    program(monkeypatch, tmp_path / "bin", "gemini", script)
    for name in ("GEMINI_API_KEY", "OPENAI_API_KEY", "DEPLOY_TOKEN"):
        monkeypatch.setenv(name, "made-up")
    assert loop("--", "gemini")["stop"] == "asked"
    assert [(c.author, c.body) for c in board.load("q1").comments] == [("gemini (agent)", "Why")]
    assert (Path.home() / ".gemini/login").read_text() == "made-up,,\n"
    assert (repo / "app.txt").read_text() == "one\n"
    assert not (Path.home() / ".profile").exists() and not (folder / "seen").read_text()


def test_the_settings_say_what_an_agent_of_ones_own_needs(sandbox, home, repo, monkeypatch):
    started(home)
    monkeypatch.setenv("MINE_TOKEN", "made-up")
    agent = {
        "command": ["sh", "-c", f"echo $MINE_TOKEN > ~/.mine/login && {MEND}"],
        "sandbox": {"write": "~/.mine", "env": ["MINE_TOKEN"]},
    }
    (home / "config.yml").write_text(json.dumps({"agents": {"mine": agent}}))
    assert loop("--agent", "mine")["stop"] == "green"
    assert (Path.home() / ".mine/login").read_text() == "made-up\n"


@pytest.mark.parametrize("mode", [[], ["--acp"]])
def test_a_failure_names_the_line_that_would_allow_it(sandbox, home, repo, mode):
    started(home)
    end = loop(*mode, "--", "sh", "-c", "touch ~/.mine; echo Giving up >&2; exit 1")
    assert end["stop"] == "failed" and "`sandbox: {write: [~/.mine]}`" in end["summary"]


@pytest.mark.parametrize("is_confined", [True, False])
def test_a_preset_is_freed_only_in_the_sandbox(is_confined, home, repo, tmp_path, request):
    monkeypatch = request.getfixturevalue("monkeypatch")
    monkeypatch.setenv("CLAUDE_CODE_TMPDIR", str(tmp_path))
    if is_confined:
        request.getfixturevalue("sandbox")
    program(monkeypatch, tmp_path / "bin", "claude", '#!/bin/sh\nprintf "%s\\n" "$@" > words')
    folder = started(home)
    loop("--agent", "claude", "--max-iters", "1")
    words = (folder / "words").read_text().splitlines()
    allowed = words[words.index("--allowedTools") + 1 :]
    assert {"Bash(garnish quest ask:*)", "Bash(garnish quest check:*)"} <= set(allowed)
    assert ("Bash" in allowed) == is_confined


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process adopt orphans")
@pytest.mark.parametrize("acp", [False, True])
def test_a_server_lives_between_turns_and_ends_with_the_loop(home, repo, tmp_path, acp):
    folder = started(home)
    server = "import os, time; os.setsid(); print(os.getpid(), flush=True); time.sleep(100)"
    first = f"python -c '{server}' > pid & until [ -s pid ]; do sleep 0.01; done"
    script = f"if [ -e pid ]; then kill -0 $(cat pid) && {MEND}; else {first}; fi"
    turns = [[["run", script]]] * 2
    agent = ["--acp", "--", *acp_agent.command(tmp_path, *turns)]
    assert loop(*agent if acp else ["--", "sh", "-c", script])["stop"] == "green"
    assert not is_alive(int((folder / "pid").read_text()))


@pytest.mark.parametrize("marker", ["GEMINI_CLI", "CODEX_THREAD_ID"])
@pytest.mark.parametrize("terminal", [True, False])
def test_commands_in_a_persons_own_session_are_an_agents(home, repo, monkeypatch, marker, terminal):
    started(home)
    monkeypatch.setenv(marker, "1")
    assert "only a person" in garnish("quest", "land", "q1", "--force", terminal=terminal).err


@pytest.fixture
def ask(home, repo):
    """Gives the option that is picked, and the request if a person was asked and said "always"."""
    import asyncio

    from acp import schema

    from garnish_tui.loop.acp.permissions import Permissions

    commit(repo, {".gitignore": ".env\n", ".worktreeinclude": ".env\n", ".env.example": ""})
    (repo / ".env").write_text("TOKEN=made-up\n")
    folder = started(home)
    (folder / "alias").symlink_to(".env")
    succeeds("quest", "attach", "q1", "--session", "s")
    launch = Launch(AgentCommand(["a"]), home, "q1", "s", folder, {}, Transcript(home, "s"), len)
    mailbox = Mailbox(home, "s")
    options = [
        schema.PermissionOption(option_id=id, name=name, kind=kind)
        for id, name, kind in (
            ("bypassPermissions", "Yes, and skip all checks", "allow_always"),
            ("acceptEdits", "Yes, and accept edits", "allow_always"),
            ("once", "Yes", "allow_once"),
        )
    ]

    async def decide(call, policy):
        call = schema.ToolCallUpdate.model_validate({"toolCallId": "t", **call})
        permissions = Permissions(launch._replace(policy=policy))
        answer = asyncio.ensure_future(permissions.decide(call, options))
        await asyncio.sleep(0)
        if request := next(iter(mailbox.read().open_requests), None):
            mailbox.answer(request.id, "always")
        return (await answer).outcome.option_id, request

    return lambda call, policy: asyncio.run(decide(call, policy))


def shell(command):
    return {"kind": "execute", "title": "Run", "rawInput": {"command": command}}


def test_commands_need_no_one_in_the_sandbox(ask):
    for line in ("make test", "ls *", "cat .env.example", "node -p process.env"):
        assert ask(shell(line), Policy()) == ("once", None)
    assert ask(shell("make test"), None)[1]


def test_an_edit_elsewhere_waits_only_if_it_could_succeed(ask, tmp_path):
    edit = {"kind": "edit", "locations": [{"path": str(tmp_path / "user/.mine/settings")}]}
    assert ask(edit, Policy()) == ("once", None)
    assert ask(edit, Policy(write=(tmp_path / "user/.mine",)))[1]


def test_a_request_that_names_an_included_file_waits(ask):
    for line in ("cat .env", "cd src && cat ../.env", 'x=$(<"./.env")', "cat .en?", "cat alias"):
        assert ask(shell(line), Policy())[1], line
    assert ask({"kind": "execute", "title": "source .env"}, Policy())[1]
    for kind in ("read", "edit"):
        assert ask({"kind": kind, "locations": [{"path": ".env"}]}, None)[1]
    mention = {"kind": "edit", "locations": [{"path": "README"}], "rawInput": {"text": ".env"}}
    assert ask(mention, None) == ("once", None)


def test_always_is_shown_by_name_and_never_bypasses(ask):
    chosen, request = ask({"kind": "switch_mode"}, Policy())
    assert chosen == "acceptEdits"
    assert "Yes, and accept edits" in "".join(t for t, _ in answer_lines(request, None, 80)[-1])
