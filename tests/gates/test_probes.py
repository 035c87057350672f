import json
import os
from pathlib import Path

import pytest

from tests.support.world import git, make_repo, program

DATA = {"a": {"x": 1, "y": [0, True]}, "pre-commit": "v1.2", "nil": None, "zero": 0, "80": ""}


def test_file_exists(judge, tmp_path):
    check, variables = "file_exists:{path: '{sandbox}/a b'}", {"sandbox": str(tmp_path)}
    assert judge(check, variables=variables).status == "fail"
    (tmp_path / "a b").touch()
    verdict = judge(check, variables=variables)
    assert (verdict.status, verdict.where) == ("pass", str(tmp_path / "a b"))
    assert judge(check).status == "error"


@pytest.mark.parametrize("kind", ["json_path", "yaml_path"])
@pytest.mark.parametrize(
    ("path", "holds", "fails"),
    [
        ("$.nil", "exists", "non_empty"),
        ("$.nil", "{equals: null}", "missing"),
        ("$.zero", "non_empty", "{equals: false}"),
        ("$.80", "exists", "non_empty"),
        ("$.gone", "missing", "{equals: null}"),
        ("$.a", "{equals: {y: [0, true], x: 1.0}}", "{equals: {y: [0, 1], x: 1}}"),
        ("$['a'].y", "{contains: true}", "{contains: 1}"),
        ("$.a", "{contains: 1}", "{contains: x}"),
        ("$.a.y[*]", "{equals: true}", "missing"),
        ("$.pre-commit", r"{matches: '^v\d'}", "{contains: 1}"),
        ("$.pre-commit[0]", "missing", "exists"),
        ("$..x", "{equals: 1}", "{matches: '1'}"),
        ("$[?@.x == 1].y[-1]", "{equals: true}", "missing"),
    ],
)
def test_values(judge, kind, path, holds, fails):
    Path("data").write_text("\ufeff" + json.dumps(DATA, indent=1), newline="\r\n")
    check = f'{kind}:{{file: data, path: "{path}", assert: %s}}'
    assert (judge(check % holds).status, judge(check % fails).status) == ("pass", "fail")


@pytest.mark.parametrize("kind", ["json_path", "yaml_path"])
def test_a_bad_file_fails_even_for_missing(judge, kind):
    Path("broken").write_text("{")
    os.mkfifo("pipe")
    for file in ("gone", "broken", "pipe", "."):
        assert judge(f"{kind}:{{file: {file}, path: $.a, assert: missing}}").status == "fail"


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ("'exit 3', exit_code: 3.0", "pass"),
        ("'exit 3'", "fail"),
        ("[printf, ok], stdout: ok", "pass"),
        ("[echo, ok], stdout: ok", "fail"),
        ("'echo no >&2', stderr: {starts_with: n, contains: o}", "pass"),
        ("'echo no >&2', stdout: {contains: 'no'}", "fail"),
        ("[no-such-program], exit_code: 1", "error"),
        ("no-such-program", "error"),
        ("'sleep 60', exit_code: 1, timeout_ms: 50", "error"),
        ("'seq 400000', stdout: {starts_with: '1', contains: '399999'}", "pass"),
        ("'seq 400000', stdout: {ends_with: x}", "fail"),
        ("'seq 400000', stdout: {contains: '200000'}", "error"),
        ("'seq 400000', stdout: {contains: left out}", "error"),
        ("[garnish, --help], stdout: {contains: quest}", "pass"),
    ],
)
def test_command(judge, fields, status):
    assert judge(f"command:{{command: {fields}}}").status == status


def test_garnish_bin(judge):
    check = "command:{command: [garnish, hi], stdout: {contains: hi}}"
    assert judge(check, environment={"GARNISH_BIN": "echo"}).status == "pass"


@pytest.mark.parametrize(
    "word", ["{sandbox}", '"{sandbox}"', "'{sandbox}'", '"$(printf %s {sandbox})"']
)
def test_a_value_stays_one_word_of_text(judge, word):
    value = "a  b'\"$(echo c)*"
    fields = json.dumps({"command": f"printf '<%s>' {word}", "stdout": f"<{value}>"})
    assert judge(f"command:{fields}", variables={"sandbox": value}).status == "pass"


def test_git_in_a_worktree(judge, repo, tmp_path, monkeypatch):
    def holds(fields):
        return {"pass": True, "fail": False}[judge(f"git:{{{fields}}}").status]

    git(repo, "worktree", "add", "-q", "-b", "topic/a", tmp_path / "other tree")
    git(repo, "config", "status.showUntrackedFiles", "no")
    (repo / "app.txt").write_text("only in the main tree")
    monkeypatch.chdir(tmp_path / "other tree")
    assert holds("clean_tree: true, commit_count: 1, file_restored: app.txt")
    assert holds("branch_exists: {starts_with: topic/}") and not holds("branch_exists: topic")
    assert not holds("dirty: true") and not holds("commit_count: {min: 2}")
    assert not holds("file_restored: never.txt") and not holds("file_restored: '*.txt'")
    Path("né w").touch()
    assert holds("dirty: true") and not holds("diff_contains: né w")
    git(".", "add", ".")
    Path("app.txt").write_text("two")
    assert holds("diff_contains: né w") and holds("diff_contains: app.txt")
    assert not holds("file_restored: app.txt") and not holds("file_restored: né w")


def test_git_before_there_is_anything(judge):
    assert judge("git:{clean_tree: true}").status == "fail"
    git(".", "init", "-q")
    assert judge("git:{commit_count: 0}").status == "pass"


def test_git_only_reads_even_inside_a_hook(judge, repo, tmp_path, monkeypatch):
    monitor = program(monkeypatch, tmp_path / "bin", "monitor", "#!/bin/sh\ntouch $0.ran\n")
    git(repo, "config", "core.fsmonitor", monitor)
    other = make_repo(tmp_path / "other")
    (other / "app.txt").unlink()
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    monkeypatch.setenv("GIT_WORK_TREE", str(other))
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "index"))
    os.utime("app.txt", (1, 1))
    index = (repo / ".git/index").read_bytes()
    assert judge("git:{clean_tree: true, file_restored: app.txt}").status == "pass"
    assert judge("git:{diff_contains: app.txt}").status == "fail"
    assert (repo / ".git/index").read_bytes() == index
    assert not monitor.with_suffix(".ran").exists()


@pytest.mark.parametrize(
    ("place", "loaded"),
    [
        ("agent/skills/a/SKILL.md", True),
        (".claude/skills/a/SKILL.md", True),
        ("agent/skills/a/notes.md", False),
        ("drafts/a/SKILL.md", False),
    ],
)
def test_skills(judge, place, loaded):
    def status(discovery):
        fields = json.dumps({"path": place, "discovery": discovery})
        return judge(f"skill_valid:{fields}", variables={"agent_dir": "agent"}).status

    skill = Path(place)
    skill.parent.mkdir(parents=True)
    skill.write_text("\ufeff---\r\nname: a\r\ndescription: Does it.\r\n---\r\nBody")
    assert (status(loaded), status(not loaded)) == ("pass", "fail")
    for text in ("Body", "---\nname: a\n---", "---\nname: 1\ndescription: b\n---", "---\n[\n---"):
        skill.write_text(text)
        assert status(loaded) == "fail"
