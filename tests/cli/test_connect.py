import json
import os
import subprocess
import sys

import pytest

from garnish_tui.agents.sessions import read_session
from garnish_tui.loop.hook_handlers import PATIENCE_SECONDS
from tests.support.claude import payload
from tests.support.cli import garnish, refused, succeeds
from tests.support.world import git

SETTINGS = ".claude/settings.local.json"
THEIR_GROUP = {"hooks": [{"type": "command", "command": "say café"}]}
THEIRS = {"permissions": {"allow": ["Read"]}, "hooks": {"Stop": [THEIR_GROUP]}, "model": "m"}
PRETTY = json.dumps(THEIRS, indent=2, ensure_ascii=False) + "\n"


def save(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def stop_hooks(repo):
    return json.loads((repo / SETTINGS).read_bytes())["hooks"]["Stop"]


@pytest.mark.parametrize("agent", ["claude", "pi"])
def test_connecting_twice_and_removing_leaves_no_trace(repo, agent):
    before = sorted(repo.iterdir())
    planned = succeeds("connect", agent, "--dry-run")
    assert planned["changes"] and sorted(repo.iterdir()) == before
    assert succeeds("connect", agent) == planned | {"written": True}
    assert not git(repo, "status", "--short") and git(repo, "status", "--short", "--ignored")
    assert succeeds("connect", agent)["changes"] == []
    assert succeeds("connect", agent, "--remove")["written"]
    assert sorted(repo.iterdir()) == before
    assert succeeds("connect", agent, "--remove")["changes"] == []


@pytest.mark.parametrize(
    "text",
    [
        PRETTY,
        "\ufeff" + PRETTY.replace("\n", "\r\n"),
        "\n" + PRETTY.replace(",\n", ",\n\n"),
        json.dumps(THEIRS, indent="\t"),
        json.dumps(THEIRS, separators=(",", ":")),
        '{\n    "a": [1.50, 1e3],\n    "hooks": { "Stop": [ ' + json.dumps(THEIR_GROUP) + " ] }\n}",
    ],
    ids=["plain", "windows", "blank lines", "tabs", "minified", "mixed"],
)
def test_other_settings_keep_their_bytes(repo, text):
    save(repo / SETTINGS, text)
    succeeds("connect", "claude")
    theirs, ours = stop_hooks(repo)
    assert theirs == THEIR_GROUP and ours["hooks"][0]["timeout"] > PATIENCE_SECONDS
    merged = (repo / SETTINGS).read_bytes().decode()
    assert merged.count("\r\n") == (merged.count("\n") if "\r" in text else 0)
    succeeds("connect", "claude", "--remove")
    assert (repo / SETTINGS).read_bytes() == text.encode()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{\n// mine\n"a": 1}', "line 2 is not valid JSON"),
        ("[]", "not a JSON object"),
        ('{"a": 1, "a": 2}', '"a" is given twice'),
        ('{"mcpServers": []}', '"mcpServers" is not an object'),
        ('{"mcpServers": {"garnish": {"command": "herbs"}}}', "already called"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_one_bad_file_leaves_all_untouched(repo, content, cause):
    save(repo / ".mcp.json", content)
    before = (repo / ".mcp.json").read_bytes()
    error = refused("connect", "claude")
    assert ".mcp.json" in error and cause in error
    assert (repo / ".mcp.json").read_bytes() == before and not (repo / ".claude").exists()


def test_the_hook_needs_no_path_and_carries_the_home(repo, tmp_path):
    home = tmp_path / "it's my $home"
    succeeds("connect", "claude")
    assert "--home" not in stop_hooks(repo)[0]["hooks"][0]["command"]
    succeeds("connect", "claude", "--home", home)
    (group,) = stop_hooks(repo)
    (repo / "json.py").write_text("raise SystemExit(2)")
    subprocess.run(
        ["/bin/sh", "-c", group["hooks"][0]["command"] + "; exit $?"],
        input=json.dumps(payload("Stop")).encode(),
        env={"HOME": os.environ["HOME"], "PATH": "/nowhere"},
        check=True,
    )
    session = read_session(home, "s1")
    assert session.state == "waiting"
    assert session.pid == os.getpid() or sys.platform != "linux"
    server = json.loads((repo / ".mcp.json").read_text())["mcpServers"]["garnish"]
    assert server["args"][-3:] == ["--home", str(home), "mcp"]


def test_a_terminal_sees_the_diff_and_is_asked(repo, monkeypatch):
    (repo / "src").mkdir()
    monkeypatch.chdir(repo / "src")
    declined = garnish("connect", "claude", stdin="n\n", terminal=True)
    assert declined.code == 1 and f"+++ {SETTINGS}" in declined.err
    assert not (repo / SETTINGS).exists()
    assert garnish("connect", "claude", stdin="y\n", terminal=True).code == 0
    assert (repo / SETTINGS).exists()


def test_an_agent_cannot_take_its_hooks_away(repo, monkeypatch):
    succeeds("connect", "claude")
    monkeypatch.setenv("GARNISH_SESSION", "s1")
    assert "only a person" in refused("connect", "claude", "--remove")
    assert stop_hooks(repo)


@pytest.mark.parametrize("rules", [b"", b"*.log", b"# mine\r\n/.mcp.json\r\n"])
def test_the_users_ignore_rules_keep_their_bytes(repo, rules):
    save(repo / ".git/info/exclude", rules)
    succeeds("connect", "claude")
    assert not git(repo, "status", "--short")
    succeeds("connect", "claude", "--remove")
    assert (repo / ".git/info/exclude").read_bytes() == rules


def test_disconnecting_one_worktree_leaves_the_other_ignored(repo, tmp_path, monkeypatch):
    git(repo, "worktree", "add", "-b", "other", str(tmp_path / "other"))
    succeeds("connect", "claude")
    monkeypatch.chdir(tmp_path / "other")
    succeeds("connect", "claude")
    monkeypatch.chdir(repo)
    succeeds("connect", "claude", "--remove")
    assert (tmp_path / "other" / SETTINGS).exists()
    assert not git(tmp_path / "other", "status", "--short")


def test_a_tracked_file_cannot_be_ignored_so_it_is_named(repo):
    save(repo / ".mcp.json", "{}")
    git(repo, "add", ".mcp.json")
    assert "Git tracks .mcp.json" in garnish("connect", "claude").err
