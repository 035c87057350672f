import json

import pytest

from garnish_tui.agents.adapter import AgentEvent, Reply
from garnish_tui.agents.pi import adapter
from garnish_tui.base.errors import Refusal


def facts(type, **fields):
    return adapter.parse_event({"type": type, "session": "s1", **fields}).facts


def test_a_signal_says_who_and_where():
    payload = {"type": "agent_end", "session": "s1", "cwd": "/shop", "pid": 7, "sentBack": True}
    assert adapter.parse_event(payload) == AgentEvent(
        "agent_end", "s1", "/shop", {"assistant_turns": 0}, 7, True
    )


@pytest.mark.parametrize(
    "payload",
    [
        {},
        {"type": "tool_call"},
        {"type": ["tool_call"], "session": "s1"},
        {"type": "turn_start", "session": "s1"},
        {"type": "session_shutdown", "session": "s1", "reason": "reload"},
    ],
)
def test_events_that_mean_nothing(payload):
    assert adapter.parse_event(payload) is None


@pytest.mark.parametrize(
    ("reason", "messages", "resumed"),
    [("startup", 0, False), ("startup", 2, True), ("resume", 2, True), ("reload", 2, False)],
)
def test_earlier_messages_tell_a_resumed_session(reason, messages, resumed):
    assert facts("session_start", reason=reason, messages=messages) == {"resumed": resumed}


def test_tools_get_the_names_that_packs_use():
    assert facts("tool_call", toolName="find", path="src") == {"tool": "glob", "path": "src"}
    assert facts("tool_call", toolName="bash", command="ls") == {"tool": "bash", "command": "ls"}
    assert facts("tool_call", toolName="mcp__my_docs__look__up", path=3) == {
        "tool": "mcp__my_docs__look__up",
        "source": "mcp",
        "server": "my_docs",
    }


@pytest.mark.parametrize(
    ("result", "code"),
    [
        ({"isError": True, "exitCode": 3}, 3),
        ({"isError": False}, 0),
        ({"isError": True, "tail": "no\n\nCommand exited with code 12"}, 12),
        ({"isError": True, "tail": "Command exited with code 1\n\nCommand aborted"}, None),
        ({"isError": False, "toolName": "read"}, None),
    ],
)
def test_exit_codes(result, code):
    heard = facts("tool_result", **{"toolName": "bash"} | result)
    assert (heard["success"], heard.get("exit_code")) == (not result["isError"], code)


def test_a_failed_model_call_is_neither_a_turn_nor_a_claim():
    replies = [{"parts": 2, "stopReason": "toolUse"}, {"parts": 0, "stopReason": "error"}]
    heard = facts("agent_end", replies=replies)
    assert heard == {"assistant_turns": 1, "interrupted": True, "reason": "error"}


@pytest.mark.parametrize(
    ("type", "said"),
    [
        ("session_start", {}),
        ("before_agent_start", {"context": "Read."}),
        ("tool_call", {"block": "No."}),
        ("tool_result", {"context": "Read."}),
        ("agent_end", {"followUp": "No.\n\nRead."}),
    ],
)
def test_each_event_gets_what_it_can_carry(type, said):
    payload = {"type": type}
    assert adapter.format_reply(payload, Reply("Read.", "No.", "Look.")) == said | {
        "notice": "Look."
    }
    assert adapter.format_reply(payload, Reply()) == {}
    assert adapter.accepts_context(payload) == ("context" in said)


def test_the_extension_names_the_command_and_replaces_only_itself():
    command = ['/my "tools"\\/python', "-m", "garnish_tui"]
    [wire], [older] = adapter.wiring(command), adapter.wiring(["elsewhere"])
    source = wire.connect(None)
    assert f"const HOOK = {json.dumps([*command, 'hook', 'pi'])};" in source
    resaved = "\ufeff" + older.connect(None).replace("\n", "\r\n")
    assert wire.connect(source) == wire.connect(resaved) == source
    assert wire.disconnect(resaved) is wire.disconnect(None) is None

    theirs = "export default () => {};\n"
    assert wire.disconnect(theirs) == theirs
    with pytest.raises(Refusal, match="not written by Garnish"):
        wire.connect(theirs)
