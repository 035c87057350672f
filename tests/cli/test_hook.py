import json
import subprocess
import sys

import pytest

from garnish_tui.agents.adapter import AgentEvent
from garnish_tui.agents.sessions import read_session
from garnish_tui.board.board import Board
from garnish_tui.loop import attachment, hook_handlers, hooks
from tests.support.claude import bash, hook, payload
from tests.support.cli import garnish, refused, spawn, succeeds
from tests.support.world import auto, is_alive, put, toggle, wait_for, write

TESTS = auto("tests", "cmd:grep -q two app.txt || { echo want two; exit 1; }", before="pr")


@pytest.fixture
def on_quest(home, repo):
    def start(*gates, store=write, **fields):
        store(home, project="shop", gates=list(gates), **fields)
        attachment.attach(Board(home), "q1", "s1")

    return start


def context(event, **fields):
    return hook(event, **fields).get("hookSpecificOutput", {}).get("additionalContext", "")


def denial(command):
    output = hook("PreToolUse", **bash(command)).get("hookSpecificOutput", {})
    assert output.get("permissionDecision", "deny") == "deny"
    return output.get("permissionDecisionReason", "")


def remark(body):
    succeeds("quest", "comment", "add", "q1", "--anchor", "quest", "--body", body)


def test_the_session_follows_the_agent(home, repo):
    edit = {"tool_name": "Edit", "tool_input": {"file_path": f"{repo}/app.txt"}}
    for event, fields, state, activity in [
        ("SessionStart", {"source": "startup"}, "waiting", ""),
        ("UserPromptSubmit", {}, "working", ""),
        ("PreToolUse", edit, "working", "edit app.txt"),
        ("PermissionRequest", bash("make\n test"), "blocked", "bash make test"),
        ("PostToolUse", bash("make test"), "working", "bash make test"),
        ("Stop", {}, "waiting", ""),
        ("SessionEnd", {}, "stopped", ""),
    ]:
        assert hook(event, **fields) == {}
        session = read_session(home, "s1")
        assert (session.state, session.activity) == (state, activity)
        assert (session.agent, session.cwd) == ("claude", str(repo))


def test_what_follows_an_approval_shows_the_answer(home):
    hook("PermissionRequest", **bash("ls"))
    session = read_session(home, "s1")
    for name, answers in [("tool_result", [True]), ("agent_end", [False]), ("tool_call", [])]:
        found = hooks.implied(session, AgentEvent(name, "s1", "", {}))
        assert [signal.facts["approved"] for signal in found] == answers


def test_the_brief_comes_once_and_again_when_it_is_lost(on_quest):
    assert context("SessionStart", source="startup") == ""
    on_quest(TESTS)
    assert context("PostToolUse", agent_id="sub", **bash("ls")) == ""
    assert "Reach the goal." in context("PostToolUse", **bash("garnish quest attach q1"))
    assert context("UserPromptSubmit") == ""
    remark("Mind the cache.")
    assert hook("PermissionRequest", **bash("ls")) == {}
    news = context("PostToolUse", **bash("ls"))
    assert "Mind the cache." in news and "Reach the goal." not in news
    assert context("PreToolUse", **bash("ls")) == ""
    for source in ("compact", "resume"):
        brief = context("SessionStart", source=source)
        assert "Reach the goal." in brief and "Mind the cache." in brief


def test_a_long_plan_gives_way_to_the_comments(on_quest):
    on_quest(TESTS, body=[{"type": "text", "text": "word " * 5000}])
    remark("Mind the cache. " * 400)
    brief = context("UserPromptSubmit")
    assert len(brief) <= 10_000 and brief.count("Mind the cache.") == 400


def test_stop_is_blocked_until_the_gates_pass(on_quest, home, repo):
    on_quest(TESTS, toggle("review"))
    hook("UserPromptSubmit")
    remark("Use the word two.")
    answer = hook("Stop", stop_hook_active=False)
    assert answer["decision"] == "block"
    assert "want two" in answer["reason"] and "Use the word two." in answer["reason"]
    assert read_session(home, "s1").state == "working"
    (repo / "app.txt").write_text("two\n")
    answer = hook("Stop", stop_hook_active=True)
    assert answer == {"systemMessage": "Garnish: every auto gate passes after 2 turns"}
    quest = Board(home).load("q1")
    assert (quest.status, quest.gates[1].checked) == ("active", False)
    assert read_session(home, "s1").state == "waiting"


def test_a_stop_that_claims_nothing_is_not_judged(on_quest, home):
    on_quest(TESTS)
    assert hook("Stop", permission_mode="plan") == {}
    answer = hook("Stop", background_tasks=[{"id": "b1", "type": "shell", "status": "running"}])
    assert answer == {
        "systemMessage": "Garnish checked nothing: background tasks are still running."
    }
    session = read_session(home, "s1")
    assert (session.state, session.loop) == ("waiting", None)
    assert hook("Stop", permission_mode="default", background_tasks=[])["decision"] == "block"


def test_an_api_error_ends_the_loop_until_the_next_turn(on_quest, home):
    on_quest(TESTS)
    assert hook("StopFailure", error="rate_limit") == {}
    session = read_session(home, "s1")
    assert (session.state, session.activity) == ("waiting", "API error: rate_limit")
    assert session.loop.stop == "failed"
    assert hook("Stop")["decision"] == "block"


@pytest.mark.parametrize("asker", [{}, {"agent_id": "first"}])
def test_a_subagent_does_not_clear_anothers_block(home, asker):
    hook("PermissionRequest", **asker, **bash("make"))
    for event in ("PreToolUse", "PermissionRequest", "PostToolUse"):
        hook(event, agent_id="second", **bash("ls"))
        session = read_session(home, "s1")
        assert (session.state, session.activity) == ("blocked", "bash make")
    assert not hooks.implied(session, AgentEvent("tool_result", "s1", "", {}, subagent="second"))
    hook("PostToolUse", **asker, **bash("make"))
    assert read_session(home, "s1").state == "working"


def test_attaching_over_mcp_binds_the_hooks_too(home, repo):
    write(home, project="shop", gates=[TESTS])
    call = {"tool_name": "mcp__garnish__attach_quest", "tool_input": {"quest_id": "q1"}}
    hook("PostToolUseFailure", error="Refused", **call)
    assert hook("Stop") == {}
    hook("PostToolUse", **call)
    assert hook("Stop")["decision"] == "block"


def test_only_a_new_prompt_earns_a_new_budget(on_quest, home):
    on_quest(TESTS)
    answers = [hook("Stop", stop_hook_active=again) for again in (False, True, True, True)]
    assert [answer.get("decision") for answer in answers] == ["block", "block", None, None]
    assert "the same failure 3 times" in answers[2]["systemMessage"]
    hook("UserPromptSubmit")
    assert hook("Stop", stop_hook_active=False)["decision"] == "block"
    assert read_session(home, "s1").loop.iterations == 1


def test_under_a_driver_the_hook_only_keeps_track(on_quest, home, monkeypatch):
    on_quest(auto("tests", "cmd:touch ran; false"))
    monkeypatch.setenv("GARNISH_SESSION", "s1")
    monkeypatch.setenv("GARNISH_LOOP", "1")
    hook("PreToolUse", session_id="inner", **bash("ls"))
    assert read_session(home, "s1").activity == "bash ls"
    assert hook("Stop", session_id="inner") == hook("SessionEnd", session_id="inner") == {}
    session = read_session(home, "s1")
    assert (session.state, session.loop, read_session(home, "inner")) == ("working", None, None)


def test_a_slow_gate_is_answered_for_in_time(on_quest, monkeypatch):
    on_quest(auto("slow", "cmd:sleep 600", before="pr"))
    monkeypatch.setattr(hook_handlers, "PATIENCE_SECONDS", 0.2)
    assert "no verdict in time" in hook("Stop")["systemMessage"]
    assert "slow" in denial("gh pr create")


def test_ending_the_hook_ends_its_gate(on_quest, home, tmp_path):
    pid, event = tmp_path / "pid", tmp_path / "event"
    on_quest(auto("slow", f"cmd:echo $$ > {pid}; exec sleep 600"))
    event.write_text(json.dumps(payload("Stop")))
    with event.open() as stdin, spawn("hook", "claude", stdin=stdin) as child:
        gate = int(wait_for(lambda: pid.exists() and pid.read_text()))
        child.terminate()
        assert child.wait() == 0
    assert not is_alive(gate) and read_session(home, "s1").loop.stop == "stopped"


def test_a_pull_request_waits_for_its_gates(on_quest, home, repo):
    on_quest(TESTS, toggle("schema", before="pr"), auto("later", "cmd:false"))
    assert denial("echo gh pr create") == ""
    reason = denial("git push && gh pr create")
    assert "tests fails: want two" in reason and "schema is not ticked" in reason
    assert "later" not in reason
    (repo / "app.txt").write_text("two\n")
    assert "tests" not in denial("gh pr create")
    Board(home).change(
        "q1", lambda q: q.replace(gates=[TESTS, toggle("schema", before="pr", checked=True)])
    )
    assert denial("gh pr create") == ""


def test_a_hook_cannot_trust_tick_or_turn_in(on_quest, home, repo, tmp_path, monkeypatch):
    on_quest(auto("tests", "cmd:touch ran", before="pr"), toggle("review"), store=put)
    before = Board(home).load("q1")
    monkeypatch.setenv("CLAUDE_ENV_FILE", str(tmp_path / "env"))
    hook("SessionStart", source="startup")
    assert "not trusted" in hook("Stop")["systemMessage"]
    assert "not trusted" in denial("gh pr create")
    for line in (tmp_path / "env").read_text().split("\n"):
        if line:
            monkeypatch.setenv(*line.removeprefix("export ").split("="))
    assert "only a person" in refused("quest", "check", "q1", "--trust")
    assert "only a person" in refused("quest", "done", "q1", "--force")
    assert not (repo / "ran").exists() and Board(home).load("q1") == before


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        (["hook"], "{}"),
        (["hook", "codex"], "{}"),
        (["hook", "claude", "--nonsense"], "{}"),
        (["hook", "claude", "--home"], "{}"),
        (["--home=", "hook", "claude"], "{}"),
        *((["hook", "claude"], stdin) for stdin in ("", "[]", "{", b"\xff", "[" * 100_000)),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_use_lets_the_agent_go_on(home, arguments, stdin):
    result = garnish(*arguments, stdin=stdin)
    assert (result.code, result.out, result.err.count("\n")) == (0, "", 1)
    assert result.err.startswith("Error: ") and not home.exists()


def test_a_fault_at_the_end_of_a_turn_is_shown_to_the_person(on_quest, home):
    on_quest(TESTS)
    (home / "quests" / "q1.html").write_text("damaged")
    assert hook("PreToolUse", **bash("ls")) == {}
    assert list(hook("Stop")) == ["systemMessage"]
    (home / "sessions" / "s1.json").write_text('{"version": 99}')
    result = garnish("hook", "claude", stdin=json.dumps(payload("Stop")))
    assert result.code == 0 and "newer Garnish" in result.json["systemMessage"]


def test_a_tool_call_imports_nothing_heavy(on_quest, home):
    on_quest(TESTS)
    hook("UserPromptSubmit")
    script = (
        "import sys; from garnish_tui.cli.main import main; main(['hook', 'claude']);"
        "print({'click', 'pydantic', 'rich', 'textual'} & set(sys.modules))"
    )
    event = json.dumps(payload("PreToolUse", **bash("gh pr list")))
    loaded = subprocess.check_output([sys.executable, "-c", script], input=event, text=True)
    assert (loaded, read_session(home, "s1").activity) == ("set()\n", "bash gh pr list")
