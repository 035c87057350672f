"""``init``, ``learn`` and the learner's hook, with stand-ins for Node, npm and the agents."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from garnish_tui.board.board import Board
from garnish_tui.learn.agents import pinned_pi, tool_locks
from garnish_tui.learn.campaign import folders
from garnish_tui.learn.campaign.progress.agent_events import read_agent_events
from garnish_tui.learn.course import prompts
from garnish_tui.learn.play import record_progress
from tests.support.claude import bash, hook, payload
from tests.support.cli import garnish, refused, succeeds
from tests.support.learner import add_short_course
from tests.support.world import git, program

NPM = f"""#!/bin/sh
echo "$@" >> "$HOME/npm.log"
cd "$3" && mkdir -p node_modules/.bin node_modules/{pinned_pi.PACKAGE}
touch node_modules/.bin/pi
echo '{{"version": "{pinned_pi.VERSION}"}}' > node_modules/{pinned_pi.PACKAGE}/package.json
"""
STAND_IN = f"""#!{sys.executable}
import json, os, sys
with open({{record!r}}, "w") as file:
    json.dump([sys.argv[1:], dict(os.environ), os.getcwd()], file)
sys.exit(7)
"""


@pytest.fixture
def tools(home, tmp_path, monkeypatch):
    def put(name, source):
        return program(monkeypatch, tmp_path / "tools", name, source)

    put("node", '#!/bin/sh\necho "22.19.0 $0"')
    put("npm", NPM)
    add_short_course(home)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-secret")
    return put


@pytest.fixture
def begun(home, tools):
    assert garnish("init", "--no-launch").code == 0
    return home


def learner_hook(event, **fields):
    result = garnish("hook", "claude", "--learner", stdin=json.dumps(payload(event, **fields)))
    assert (result.code, result.err) == (0, ""), result
    return result.json if result.out else {}


def problems():
    return [(each["subject"], each["repair"]) for each in garnish("doctor").json["findings"]]


def test_init_can_be_repeated_and_stores_no_key(home, tools, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-secret")
    assert garnish("init", stdin="\ufeffOther: $MY_KEY\r\n\r\n").json["key_variable"] == "MY_KEY"
    (home / "sandbox" / "pantry.txt").write_text("mine")

    assert succeeds("init")["key_variable"] == "MY_KEY"
    assert (home / "sandbox" / "pantry.txt").read_text() == "mine"
    assert git(home / "sandbox", "log", "--format=%an").split() == ["Learner"]
    [install] = (Path.home() / "npm.log").read_text().splitlines()
    assert "--ignore-scripts" in install and install.endswith(f"@{pinned_pi.VERSION}")
    assert not any(b"sk-secret" in p.read_bytes() for p in home.rglob("*") if p.is_file())
    assert succeeds("doctor")["healthy"]


def test_outdated_launchers_are_mended_even_when_no_session_starts(begun):
    launcher = begun / "bin" / "garnish-demo-mcp"
    current = launcher.read_text()
    launcher.write_text("#!/bin/sh\nexec python -m moved.away\n")
    garnish("learn", "--", "mcp", "list")
    assert launcher.read_text() == current


def test_init_can_skip_ahead_and_put_the_sandbox_elsewhere(home, tools, tmp_path):
    assert garnish("init", stdin=f"anthropic\n1\n{tmp_path / 'yard'}\n").code == 0
    state = record_progress.read_campaign(Board(home)).state
    assert (state.xp, state.features) == (
        0,
        {"tool:file", "tool:shell", "context"},
    )
    assert (tmp_path / "yard" / ".git").is_dir()


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ("other:sk-secret", "not the key itself"),
        ("\n99", "no level '99'"),
        ("\n\n..", "new or empty folder"),
    ],
)
def test_a_bad_answer_sets_nothing_up(home, tools, answers, cause):
    assert cause in (error := refused("init", stdin=answers)) and "sk-secret" not in error
    assert not (home / "agent").exists()


def test_init_says_what_the_machine_lacks(home, tools, monkeypatch, tmp_path):
    (tmp_path / "tools" / "git").symlink_to(shutil.which("git"))
    tools("npm", "#!/bin/sh\necho 'npm error code ENOTFOUND' >&2; exit 1")
    assert "(npm error code ENOTFOUND)" in garnish("init").err
    assert not folders.is_set_up(home)
    tools("node", '#!/bin/sh\necho "20.20.1 $0"')
    assert "is 20.20.1" in refused("init")
    tools("node", '#!/bin/sh\necho "24.0.0 $0"')
    monkeypatch.setenv("PATH", str(tmp_path / "tools"))
    for name in ("npm", "node"):
        (tmp_path / "tools" / name).unlink()
        assert f"no `{name}` on the PATH" in refused("init")


def test_only_a_person_sets_up_and_learning_needs_that(home, tools, monkeypatch):
    assert "run `garnish init`" in refused("learn")
    monkeypatch.setenv("GARNISH_SESSION", "s1")
    assert "only a person" in refused("init")


def test_doctor_finds_what_init_then_repairs(begun):
    manifest = pinned_pi.prefix(begun) / "node_modules" / pinned_pi.PACKAGE / "package.json"
    manifest.write_text('{"version": "9.0.0"}')
    shutil.rmtree(begun / "sandbox")
    (begun / "agent" / "config.yml").unlink()

    assert "paused" in prompts.progress(record_progress.read_campaign(Board(begun)))
    assert [subject for subject, _ in problems()] == ["agent", "version", "sandbox"]
    assert all("garnish init" in repair for _, repair in problems())
    assert garnish("init").code == 0 and problems() == []


def test_claude_code_starts_in_a_world_of_its_own(begun, tools, tmp_path, monkeypatch):
    tools("claude", STAND_IN.format(record=str(record := tmp_path / "launch.json")))
    monkeypatch.setenv("XDG_CONFIG_HOME", os.environ["HOME"])
    assert garnish("learn", "--agent", "claude", "--", "--continue").code == 7

    arguments, environment, folder = json.loads(record.read_text())
    settings = json.loads(Path(arguments[1]).read_text())
    assert {"Bash", "Monitor", "Workflow", "Write", "Agent"} <= set(settings["permissions"]["deny"])
    assert settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].endswith("claude --learner")
    assert Path(arguments[3]).read_text() == prompts.SYSTEM_PROMPT
    assert arguments[4:] == ["--strict-mcp-config", "--disable-slash-commands", "--continue"]
    assert folder == str(begun / "sandbox") and "XDG_CONFIG_HOME" not in environment
    assert environment["GARNISH_SESSION"] and environment["HOME"] == str(begun / "home")
    assert environment["CLAUDE_CONFIG_DIR"] == str(begun / "agent" / "claude")


def test_only_a_learners_hook_locks_tools_logs_events_and_adds_guidance(begun):
    assert (hook("PreToolUse", **bash("ls")), read_agent_events(begun)) == ({}, [])

    denied = learner_hook("PreToolUse", **bash("ls"))["hookSpecificOutput"]
    assert denied["permissionDecision"] == "deny" and "tool:shell" in str(denied)
    assert "Quest complete" in str(learner_hook("UserPromptSubmit") | learner_hook("SessionStart"))
    told = learner_hook("UserPromptSubmit")["hookSpecificOutput"]["additionalContext"]
    assert told == prompts.quest_note(record_progress.read_campaign(Board(begun)))

    record_progress.unlock(Board(begun), reason="cheat")
    assert learner_hook("PreToolUse", **bash("echo sk-secret")) == {}
    learner_hook("PermissionRequest", **bash("echo sk-secret"))
    learner_hook("Stop")
    [answer] = [
        logged for logged in read_agent_events(begun) if logged.name == "tool_approval_resolved"
    ]
    assert answer.facts["approved"] is False and "sk-secret" not in str(read_agent_events(begun))


def test_the_learners_extension_finds_the_bridge_that_it_imports():
    extension = Path(pinned_pi.__file__).with_name("learner.js")
    (bridge,) = re.findall(r'from "(\.[^"]+)"', extension.read_text())
    assert "export function bridge" in (extension.parent / bridge).read_text()


features = st.sets(st.sampled_from([*tool_locks.FEATURES, "unheard-of"]))


@given(features, features)
def test_more_features_never_lock_more(some, more):
    fewer = tool_locks.locked(some | more)
    assert fewer <= tool_locks.locked(some)
    assert set(tool_locks.hidden_tools(fewer)) <= set(
        tool_locks.hidden_tools(tool_locks.locked(some))
    )


@pytest.mark.parametrize(
    ("tool", "feature"),
    [("bash", "tool:bash"), ("glob", "tool:file"), ("mcp__a__b", "mcp"), ("task", "subagents")],
)
def test_a_feature_opens_its_tools(tool, feature):
    assert tool_locks.refusal(tool_locks.locked([]), tool)
    assert not tool_locks.refusal(tool_locks.locked([feature]), tool)


@pytest.mark.parametrize("title", ["短", "長い題" * 200])
@pytest.mark.parametrize("padding", ["", "a", "ab"])
def test_the_payload_is_cut_by_bytes_and_the_instructions_go_first(begun, title, padding):
    campaign = record_progress.read_campaign(Board(begun))
    quest = campaign.next_in_course._replace(title=title, description=padding + "説明🌿" * 500)
    vars(campaign)["next_in_course"] = quest

    text = prompts.quest_note(campaign)
    assert prompts.QUEST_NOTE_BYTES - 4 <= len(text.encode()) <= prompts.QUEST_NOTE_BYTES
    assert ("説明" in text) == text.endswith("badge.") == (title == "短")
