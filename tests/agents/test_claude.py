import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from garnish_tui.agents.adapter import Reply
from garnish_tui.agents.claude import adapter
from garnish_tui.agents.detect_pr import opens_pull_request
from tests.support.claude import bash, payload

LS = {"tool": "bash", "command": "ls"}


@pytest.mark.parametrize(
    ("event", "fields", "name", "facts"),
    [
        ("SessionStart", {"source": "startup"}, "session_start", {"resumed": False}),
        ("SessionStart", {"source": "resume"}, "session_start", {"resumed": True}),
        ("SessionStart", {"source": "compact"}, "session_compact", {}),
        ("UserPromptSubmit", {"prompt": "Go"}, "agent_start", {}),
        ("PreToolUse", {"tool_name": "Agent"}, "tool_call", {"tool": "task"}),
        (
            "PreToolUse",
            {"tool_name": "Edit", "tool_input": {"file_path": "/a.py"}},
            "tool_call",
            {"tool": "edit", "path": "/a.py"},
        ),
        (
            "PostToolUse",
            {"tool_name": "mcp__my_db__ask"},
            "tool_result",
            {"tool": "mcp__my_db__ask", "source": "mcp", "server": "my_db", "success": True},
        ),
        ("PermissionRequest", bash("ls"), "tool_approval_requested", LS),
        ("PostToolUse", bash("ls"), "tool_result", LS | {"success": True, "exit_code": 0}),
        ("PostToolUse", bash("ls", run_in_background=True), "tool_result", LS | {"success": True}),
        (
            "PostToolUseFailure",
            bash("ls") | {"error": "Exit code 2\nls: no"},
            "tool_result",
            LS | {"success": False, "exit_code": 2},
        ),
        ("PostToolUseFailure", bash("ls") | {"error": "x"}, "tool_result", LS | {"success": False}),
        ("Stop", {"last_assistant_message": "Done"}, "agent_end", {"assistant_turns": 1}),
        ("Stop", {"last_assistant_message": ""}, "agent_end", {"assistant_turns": 0}),
        ("SessionEnd", {"reason": "logout"}, "session_shutdown", {"reason": "logout"}),
        ("PreToolUse", {"tool_name": 7, "tool_input": []}, "tool_call", {}),
    ],
)
def test_each_event_becomes_a_signal(event, fields, name, facts):
    signal = adapter.parse_event(payload(event, **fields))
    assert (signal.name, signal.session, signal.facts) == (name, "s1", facts)


def test_other_events_and_nameless_sessions_mean_nothing():
    assert adapter.parse_event(payload("Notification")) is None
    assert adapter.parse_event(payload("Stop", session_id=None)) is None


def test_exports_survive_the_shell(tmp_path, monkeypatch):
    env_file, awkward = tmp_path / "env", "it's $(touch oops) `x`"
    env_file.write_text("export OTHER=1")
    monkeypatch.setenv("CLAUDE_ENV_FILE", str(env_file))
    adapter.format_reply(payload("SessionStart"), Reply(exports={"GARNISH_SESSION": awkward}))
    script = f'. {env_file}; printf %s "$OTHER $GARNISH_SESSION"'
    assert subprocess.check_output(["sh", "-c", script], text=True) == f"1 {awkward}"


@pytest.mark.parametrize("filler", ["x" * 20_000, "😀" * 6000])
def test_long_text_loses_its_middle(filler):
    output = adapter.format_reply(payload("PostToolUse"), Reply(f"Goal {filler} rules"))
    text = output["hookSpecificOutput"]["additionalContext"]
    assert 9900 < len(text.encode("utf-16-le")) / 2 <= 10_000
    assert text.startswith("Goal") and text.endswith("rules") and "garnish quest brief" in text


@pytest.mark.parametrize(
    "script",
    [
        "gh pr create",
        "gh pr new --fill",
        "git push&&gh pr create",
        "make test # it's quick\ngh pr create",
        "GH_TOKEN='a b' /usr/bin/gh pr create",
        "env -u GH_HOST A=1 timeout 30 gh pr create",
        "gh -R a/b pr create",
        "gh pr --repo a/b create",
        "gh --repo=a/b \\\n  pr 'create'",
        "if true; then gh pr create; fi",
        "(cd app; gh pr create)",
        "url=$(gh pr create --fill)",
        'echo "Opened `gh pr create`"',
        "2>/dev/null gh pr create >out 2>&1",
        "bash -lc 'cd app && gh pr create'",
        "eval 'gh pr create'",
        "echo $((1 << 2))\ngh pr create",
        "cat <<< word\ngh pr create",
        "cat > body <<-EOF\n\tIt's done\n\tEOF\ngh pr create -F body",
        "gh pr create --body \"$(cat <<'EOF'\nIt's 5\" wide :)\nEOF\n)\"",
        "git commit -m \"$(cat <<'EOF'\nIt's 5\" wide :)\nEOF\n)\" && gh pr create",
    ],
)
def test_a_command_that_opens_a_pull_request(script):
    assert opens_pull_request(script)


@pytest.mark.parametrize(
    "script",
    [
        "echo gh pr create",
        "echo ';' gh pr create",
        "echo '$(gh pr create)'",
        'git commit -m "Say \\"x\\"; gh pr create"',
        "git commit -m \"$(cat <<'EOF'\ngh pr create\nEOF\n)\"",
        "cat > notes <<EOF\ngh pr create\nEOF",
        "ls # ; gh pr create",
        "gh pr list --search create",
        "gh issue create --title pr",
        "gh pr create --help",
        "sh -c 'echo gh pr create'",
    ],
)
def test_a_command_that_only_mentions_it(script):
    assert not opens_pull_request(script)


@given(st.text("gh pr'\"`$()<>\\#;\n-"))
def test_broken_shell_is_read_to_its_end_and_hides_no_earlier_command(rest):
    assert not opens_pull_request(rest)
    assert opens_pull_request(f"gh pr create\n{rest}")
