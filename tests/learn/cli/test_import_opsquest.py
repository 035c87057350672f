import json
import sys
from pathlib import Path

import pytest

from garnish_tui.base import paths
from garnish_tui.board.board import Board
from garnish_tui.learn.campaign.packs import discovery
from garnish_tui.learn.campaign.progress.log import read_log
from garnish_tui.learn.play.missions import choose
from tests.support.cli import garnish, refused, succeeds
from tests.support.mission_files import numbered, write_missions

PROFILE = {
    "version": 2,
    "name": "operator",
    "onboarded": True,
    "xp": 135,
    "completed": {
        "m1": {"xp": 30, "hints_used": 1, "completed_at": "2026-03-01T10:00:00.123456789+01:00"},
        "m9": {"xp": 100, "hints_used": 0, "completed_at": "2026-02-01T10:00:00Z"},
    },
    "commands": {"grep": 3, "ls": 12},
    "hint_progress": {"m2": 1},
    "achievements": {"pipe-dream": "2026-03-02T10:00:00Z"},
}


@pytest.fixture(autouse=True)
def board(home, tmp_path, monkeypatch):
    monkeypatch.setattr(discovery, "shipped_root", lambda: tmp_path / "shipped")
    write_missions(home / "packs/chores", numbered(1), numbered(2))
    return Board(home)


def saved(profile=PROFILE, folder=Path(), **changes):
    folder.mkdir(parents=True, exist_ok=True)
    (path := folder / "profile.json").write_text(json.dumps(profile | changes, indent=2))
    return path


def test_a_profile_joins_the_progress_log(board):
    assert succeeds("import", "opsquest", saved()) == {
        "missions": ["m9", "m1"],
        "xp": 135,
        "achievements": ["pipe-dream", "first-fix"],
        "commands": ["grep", "ls"],
        "hints": 1,
        "rank": "Operator",
        "absent_missions": ["m9"],
        "unknown_achievements": [],
    }
    status = succeeds("status")
    assert (status["xpTotal"], status["completedQuests"]) == (135, ["m1"])
    assert status["career"] == {
        "rank": "Operator",
        "level": 2,
        "achievements": ["pipe-dream", "first-fix"],
        "commands": {"ls": 12, "grep": 3},
    }
    assert "Practised: ls×12, grep×3\n" in garnish("status", "--text").out
    assert read_log(paths.progress_log(board.home))[1]["at"] == "2026-03-01T09:00:00Z"
    assert choose.find(board, None).reward == 30
    write_missions(board.home / "packs/later", numbered(9))
    assert choose.find(board, "m9").solved and succeeds("status")["xpTotal"] == 135


def test_importing_again_adds_only_what_is_new(board):
    succeeds("import", "opsquest", saved())
    choose.note_practice(board, ["ls"], 1)
    logged = paths.progress_log(board.home).read_bytes()
    assert garnish("import", "opsquest", saved(), "--text").out.startswith("The profile has noth")
    assert paths.progress_log(board.home).read_bytes() == logged
    later = saved(xp=165, completed=PROFILE["completed"] | {"m2": {"xp": 30}}, commands={"ls": 14})
    told = garnish("import", "opsquest", later, "--text").out
    assert told.startswith("Imported 1 solved mission, 1 practised command, 30 XP. Your rank is")
    assert succeeds("status")["career"]["commands"] == {"ls": 15, "grep": 3}


def test_a_mission_already_won_here_is_not_paid_again(board):
    choose.award(board, choose.find(board, "m1"))
    gains = succeeds("import", "opsquest", saved())
    assert (gains["missions"], gains["xp"]) == (["m9"], 105)


def test_an_old_or_odd_profile_is_put_right(board):
    odd = {
        "version": 1,
        "xp": -5,
        "completed": {"m1": {"xp": 40.0, "hints_used": -1, "completed_at": "0001-01-01T00:00:00Z"}},
        "commands": None,
        "hint_progress": {"m1": 2, "m2": 10**12},
        "achievements": {"night-owl": "2026-03-02T10:00:00Z"},
    }
    (path := Path("old.json")).write_text(json.dumps(odd, indent=1), "utf-8-sig", newline="\r\n")
    result = garnish("import", "opsquest", path)
    assert (result.code, result.json["xp"], result.json["hints"]) == (0, 40, 5)
    assert "unknown achievements were left out: night-owl" in result.err
    assert choose.find(board, "m2").hints_used == 2


def test_without_a_file_it_looks_where_opsquest_saves(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "platform", "linux")
    assert "there is no profile at" in refused("import", "opsquest")
    saved({"xp": 7}, Path.home() / ".config/opsquest")
    assert succeeds("import", "opsquest")["xp"] == 7
    monkeypatch.setenv("OPSQUEST_HOME", str(saved({"xp": 9}, tmp_path / "elsewhere").parent))
    assert succeeds("import", "opsquest")["xp"] == 2
    assert "it is empty" in refused("import", "opsquest", "", code=2)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "profile.json:1: this is not JSON"),
        ('{"xp": 5,\n"completed": {', "profile.json:2: this is not JSON"),
        ("[]", "is not an OpsQuest profile"),
        (numbered(1), "is not an OpsQuest profile"),
        (PROFILE | {"version": 3, "xp": "lots"}, "has version 3"),
        (PROFILE | {"xp": "lots"}, "profile.json:5: xp: must be a whole number"),
        (PROFILE | {"xp": 10**30}, "xp: must be less than"),
        (PROFILE | {"completed": ["m1"]}, "completed: must be a mapping"),
        (PROFILE | {"completed": {"": {}}}, "'' must be lower-case letters"),
        (PROFILE | {"achievements": {"first-fix": "May"}}, "first-fix: 'May' must be a time"),
    ],
)
def test_a_bad_file_is_named_and_changes_nothing(board, content, words):
    text = content if isinstance(content, str) else json.dumps(content, indent=2)
    Path("profile.json").write_text(text)
    assert words in refused("import", "opsquest", "profile.json")
    assert read_log(paths.progress_log(board.home)) == []


def test_an_agent_may_not_import(board, monkeypatch):
    monkeypatch.setenv("GARNISH_SESSION", "s1")
    assert "import progress" in refused("import", "opsquest", saved())
    assert read_log(paths.progress_log(board.home)) == []
