import pytest

from tests.support import acp_agent
from tests.support.cli import garnish
from tests.support.world import auto, write


def gemini_call(server):
    return {"_meta": {"gemini-cli": {"mcp": {"server_name": server, "tool_name": "add_comment"}}}}


@pytest.mark.parametrize(
    ("setting", "call", "stop"),
    [
        ("edits", gemini_call("garnish"), "green"),
        ("ask", gemini_call("garnish"), "blocked"),
        ("edits", gemini_call("garnish_other"), "blocked"),
        ("edits", {"_meta": {"gemini-cli": "garnish"}}, "blocked"),
        ("edits", {"rawInput": gemini_call("garnish")}, "blocked"),
    ],
)
def test_our_server_is_known_by_what_the_program_says_and_not_by_title(
    home, repo, tmp_path, setting, call, stop
):
    write(home, project="shop", gates=[auto("unit", "cmd:grep -q two app.txt")])
    (home / "config.yml").write_text(f"permissions: {setting}\n")
    ask = ["ask", {"title": "garnish_add_comment", "kind": "other", **call}]
    command = acp_agent.command(tmp_path, [ask, ["run", "echo two > app.txt"]])
    result = garnish("quest", "loop", "q1", "--blocked-timeout", "10ms", "--acp", "--", *command)
    assert result.json["stop"] == stop
