from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from garnish_tui.agents.commands import AgentCommand
from garnish_tui.agents.mailbox import Mailbox
from garnish_tui.agents.sessions import own_sessions
from garnish_tui.agents.transcript import MOST_BYTES, Transcript, TranscriptReader, transcript_file
from garnish_tui.base.config_values import LoopLimits
from garnish_tui.board.board import Board
from garnish_tui.loop.driver import run_loop
from garnish_tui.process.job import Job
from tests.support import acp_agent
from tests.support.cli import garnish, refused
from tests.support.world import auto, is_alive, wait_for, write

MEND = ["run", "echo two > app.txt"]
SHELL = {"title": "rm -r build", "kind": "execute", "rawInput": {"command": "rm -r build"}}


@pytest.fixture(autouse=True)
def quest(home, repo):
    write(home, project="shop", gates=[auto("unit", "cmd:grep -q two app.txt")], summary="Twice.")


def loop(tmp_path, *turns, options=()):
    command = acp_agent.command(tmp_path, *turns)
    return garnish("quest", "loop", "q1", *options, "--acp", "--", *command)


def transcript(home):
    latest = max(own_sessions(home), key=lambda session: session.loop.since)
    return [(e.kind, e.text, e.status) for e in TranscriptReader(home, latest.id).read()]


@contextmanager
def running(home, repo, command):
    stop = Job()
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(run_loop, Board(home), "q1", command, LoopLimits(), stop, folder=repo)
        try:
            wait_for(lambda: own_sessions(home))
            yield job, Mailbox(home, own_sessions(home)[0].id)
        finally:
            stop.cancel.set()


def scripted(tmp_path, *turns):
    return AgentCommand(acp_agent.command(tmp_path, *turns), acp=True)


def edit_of(path):
    return ["ask", {"title": "Edit", "kind": "edit", "locations": [{"path": str(path)}]}]


@pytest.mark.slow
def test_one_conversation_serves_every_turn(home, repo, tmp_path):
    unknown = ["send", {"method": "auth/status_update", "params": {}}]
    result = loop(tmp_path, [["say", "Look"], unknown, ["say", "ing."]], [MEND])
    assert (result.code, result.json["stop"]) == (0, "green")
    assert "Traceback" not in result.err
    (opened,) = acp_agent.heard(tmp_path, "session/new")
    assert opened["params"]["cwd"] == str(repo)
    assert opened["params"]["mcpServers"][0]["args"][-1] == "mcp"
    first, second = acp_agent.prompts(tmp_path)
    assert "Twice." in first and "Twice." not in second and "Unmet gates" in second
    assert transcript(home)[1:3] == [
        ("message", "Looking.", ""),
        ("usage", "1,200 tokens in, 300 out", ""),
    ]
    assert transcript(home)[-1][::2] == ("end", "green")


def test_a_turn_without_a_usable_token_count_shows_none(home, tmp_path):
    counts = [{"inputTokens": 0, "outputTokens": 0}, {"inputTokens": "many"}, None]
    turns = [[["run", f"touch {n}"], ["end with usage", each]] for n, each in enumerate(counts)]
    loop(
        tmp_path, [["say", "Looking."]], *turns, options=["--max-iters", "4", "--stuck-after", "9"]
    )
    assert len(acp_agent.prompts(tmp_path)) == 4
    usage = [text for kind, text, _ in transcript(home) if kind == "usage"]
    assert usage == ["1,200 tokens in, 300 out"]


def test_a_later_loop_resumes_without_repeating_the_history(home, tmp_path):
    loop(tmp_path, [], options=["--max-iters", "1"])
    assert loop(tmp_path, [MEND]).code == 0
    assert len(acp_agent.heard(tmp_path, "session/new")) == 1
    assert len(acp_agent.heard(tmp_path, "session/load")) == 1
    assert ("message", "history", "") not in transcript(home)


@pytest.mark.parametrize(
    ("step", "reason"),
    [(["error", "no key"], "an error: no key"), (["exit", "oh dear"], "turn did: oh dear")],
)
def test_a_failing_agent_says_why(tmp_path, step, reason):
    end = loop(tmp_path, [step]).json
    assert end["stop"] == "failed" and reason in end["summary"]


@pytest.mark.parametrize("command", [["no-such-agent"], ["echo", "hello"]])
def test_a_program_that_is_no_agent_fails(command):
    assert garnish("quest", "loop", "q1", "--acp", "--", *command).json["stop"] == "failed"


def test_an_edit_inside_the_workspace_needs_no_one(repo, tmp_path):
    assert loop(tmp_path, [edit_of(repo / "app.txt"), MEND]).json["stop"] == "green"
    assert acp_agent.heard(tmp_path)[0]["result"]["outcome"]["optionId"] == "id-allow_once"


@pytest.mark.parametrize("path", ["../outside", ".git/config", "link/file", "~/.profile"])
def test_any_other_edit_waits_for_a_person(repo, tmp_path, path):
    (repo / "link").symlink_to(tmp_path)
    result = loop(tmp_path, [edit_of(path), MEND], options=["--blocked-timeout", "10ms"])
    assert result.json["stop"] == "blocked"
    assert acp_agent.heard(tmp_path)[0]["result"]["outcome"] == {"outcome": "cancelled"}


@pytest.mark.parametrize(("setting", "stop"), [("all", "green"), ("ask", "blocked")])
def test_the_setting_decides(home, repo, tmp_path, setting, stop):
    (home / "config.yml").write_text(f"permissions: {setting}\n")
    step = ["ask", SHELL] if setting == "all" else edit_of(repo / "app.txt")
    assert loop(tmp_path, [step, MEND], options=["--blocked-timeout", "10ms"]).json["stop"] == stop


@pytest.mark.parametrize(
    ("answer", "kind", "stop"),
    [
        ("once", "allow_once", "green"),
        ("always", "allow_always", "green"),
        ("refuse", "reject_once", "stuck"),
    ],
)
def test_a_person_answers_a_request(home, repo, tmp_path, answer, kind, stop):
    with running(home, repo, scripted(tmp_path, [["ask", SHELL], MEND])) as (job, mailbox):
        wait_for(lambda: mailbox.read().open_requests)
        (request,) = mailbox.read().open_requests
        assert (request.title, request.detail) == ("rm -r build", "command: rm -r build")
        assert mailbox.answer(request.id, answer)
        assert job.result().stop == stop
    assert acp_agent.heard(tmp_path)[0]["result"]["outcome"]["optionId"] == f"id-{kind}"
    assert not mailbox.answer(request.id, answer)


def test_a_message_can_interrupt_a_turn(home, repo, tmp_path):
    agent = scripted(tmp_path, [["wait for cancel", ""]], [MEND])
    with running(home, repo, agent) as (job, mailbox):
        wait_for(lambda: acp_agent.heard(tmp_path, "session/prompt"))
        mailbox.send("Use two.", interrupt=True)
        assert job.result().stop == "green"
    assert acp_agent.prompts(tmp_path)[1].strip().endswith("Use two.")
    assert ("person", "Use two.", "") in transcript(home)


def test_a_headless_agent_gets_a_message_with_its_next_brief(home, repo, tmp_path):
    script = "cat > ../last; echo hi; until [ -e ../go ]; do sleep 0.02; done; echo two > app.txt"
    with running(home, repo, AgentCommand(["sh", "-c", script])) as (job, mailbox):
        wait_for((tmp_path / "last").exists)
        mailbox.send("Be brief.")
        (tmp_path / "go").touch()
        assert job.result().stop == "green"
    last = (tmp_path / "last").read_text()
    assert "Twice." in last and "Be brief." in last
    assert ("output", "hi\n", "") in transcript(home)


def test_stopping_ends_the_agent_and_what_it_started(home, repo, tmp_path):
    steps = [["run", "sleep 600 & echo $! > ../p; mv ../p ../pid"], ["wait for cancel", ""]]
    with running(home, repo, scripted(tmp_path, steps)) as (job, mailbox):
        wait_for((tmp_path / "pid").exists)
        mailbox.ask_to_stop()
        assert job.result().stop == "stopped"
    wait_for(lambda: not is_alive(int((tmp_path / "pid").read_text())))


def test_agents_are_named_in_the_settings(home, tmp_path):
    command = acp_agent.command(tmp_path, [MEND])
    (home / "config.yml").write_text(
        f"default_agent: m\nagents:\n  m: {{command: {command}, acp: true}}\n"
    )
    assert garnish("quest", "loop", "q1").json["stop"] == "green"
    assert "choose from m, opencode" in refused("quest", "loop", "q1", "--agent", "nobody")


def test_a_long_transcript_keeps_its_end(home):
    (home / "sessions").mkdir(exist_ok=True)
    writer = Transcript(home, "s")
    for number in range(100):
        writer.add("prompt", f"{'x' * 20_000} {number}")
    assert transcript_file(home, "s").stat().st_size <= MOST_BYTES
    assert TranscriptReader(home, "s").read()[-1].text.endswith(" 99")
