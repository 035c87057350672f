"""Past each limit in docs/reference/limits.md comes a refusal that names it."""

import json

import pytest

from tests.support.cli import garnish, refused
from tests.support.pack_files import write_pack
from tests.support.world import auto, put, write

BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 12)
)
DEEP = "[" * 5000 + "]" * 5000


def grow(path):
    """To one byte more than any reader takes."""
    with path.open("ab") as file:
        file.truncate(32 * 2**20 + 1)
    return path


def test_a_huge_quest_file_is_named_and_the_others_are_listed(home):
    put(home)
    put(home, "q2")
    grow(home / "quests" / "q2.html")
    assert "32 MiB" in refused("quest", "view", "q2")
    assert "Quest q1" in garnish("quest", "ls").out
    assert "no quest" in refused("quest", "view", "q3")


@pytest.mark.parametrize(
    "command", ["quest new --from", "quest apply q1 --file", "import opsquest", "mission play"]
)
def test_a_huge_file_on_the_command_line_is_refused(home, tmp_path, command):
    put(home)
    assert "MiB" in garnish(*command.split(), grow(tmp_path / "huge.json")).err


@pytest.mark.parametrize("name", ["pack.yml", "drills-quest.md"])
def test_a_huge_file_in_a_pack_is_refused(home, tmp_path, name):
    grow(write_pack(tmp_path / "drills") / name)
    result = garnish("pack", "validate", tmp_path / "drills")
    assert result.code == 1 and "MiB" in result.out + result.err


def test_huge_settings_are_refused(home):
    put(home)
    grow(home / "config.yml")
    assert "MiB" in refused("quest", "new")


def test_a_deeply_nested_quest_is_refused(home):
    assert "64 levels" in refused("quest", "new", "--from", "-", stdin=f'{{"id": {DEEP}}}')


@pytest.mark.parametrize(("text", "reason"), [(BOMB, "aliases"), (f"a: {DEEP}", "64 deep")])
def test_yaml_that_explodes_is_refused_wherever_it_is(home, tmp_path, text, reason):
    (write_pack(tmp_path / "drills") / "pack.yml").write_text(text)
    result = garnish("pack", "validate", tmp_path / "drills")
    assert reason in result.out + result.err
    assert reason in refused("quest", "new", "--from", "-", stdin=f"---\n{text}\n---\n# Plan\n")
    put(home)
    (home / "config.yml").write_text(text)
    assert reason in refused("quest", "new")


def test_a_regex_that_never_ends_is_stopped(home, repo, monkeypatch):
    monkeypatch.setattr("garnish_tui.gates.js_regex.SECONDS", 0.05)
    check = {"command": f"echo {'a' * 60}!", "stdout": {"regex": "^(a|aa)+$"}}
    write(home, project="shop", gates=[auto("slow", f"command:{json.dumps(check)}")])
    result = garnish("quest", "check", "q1")
    assert result.code == 1 and "simplify it" in result.out
