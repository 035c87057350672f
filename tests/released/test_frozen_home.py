"""A home as a released Garnish stored it opens whole. Never edit one: add another beside it."""

from pathlib import Path

import pytest

from garnish_tui.agents.sessions import read_session
from garnish_tui.base.config import read_config
from garnish_tui.board.board import Board
from garnish_tui.board.verdicts import projects
from garnish_tui.learn.campaign import folders
from garnish_tui.learn.campaign.progress import agent_events
from tests.cli.test_import import task
from tests.support.cli import garnish, succeeds
from tests.support.driver import using
from tests.support.frozen import import_commits, thaw_home
from tests.support.team import bare_repository

FROZEN = Path(__file__).with_name("version-1")


@pytest.fixture(autouse=True)
def thawed(home, repo, tmp_path):
    thaw_home(FROZEN, home)
    (repo / "app.out").write_text("built\n")
    import_commits(FROZEN / "remote.fast-export", bare_repository(tmp_path / "quests.git"))


def test_quests_and_their_history(home):
    shelf = Board(home).load("shelf")
    assert (shelf.extra, str(shelf.comments[0].anchor)) == (
        {"priority": "high", "labels": ["wood"]},
        "block:steps#item:1",
    )
    assert succeeds("quest", "view", "paint")["runtime"]["blocked_by"] == ["shelf"]
    revisions = Board(home).folder.history("shelf").newest_first()
    assert [each.quest.gates[2].checked for each in revisions] == [True, False]
    succeeds("quest", "restore", "gone")
    assert Board(home).load("gone").title == "Deleted"


def test_verdicts_trust_folders_and_sessions(home, repo):
    runtime = succeeds("quest", "view", "shelf")["runtime"]
    assert runtime["gates"]["build"] == "pass"  # It began before its own output was there.
    assert runtime["states"] == {"build": "stale", "lint": "fail", "review": "ticked"}
    (repo / "app.out").unlink()
    assert succeeds("quest", "view", "shelf")["runtime"]["states"]["build"] == "pass"
    assert "line too long" in garnish("quest", "check", "shelf").out
    assert projects.Projects(home).get(("projects", "shop")).folder == repo
    assert read_session(home, "s1").quest == "shelf"


def test_progress_and_packs(home):
    status = succeeds("status")
    assert (status["completedQuests"], status["xpTotal"]) == (["tidy-up", "first"], 40)
    assert status["career"]["commands"] == {"rm": 1, "echo": 1}
    assert "first-fix" in status["career"]["achievements"]
    assert [deed.facts for deed in agent_events.read_agent_events(home)] == [{"quest_id": "first"}]
    assert folders.setup(home)["runtime"]["agent"] == "claude"
    added = {pack["id"]: pack for pack in succeeds("pack", "ls")["packs"] if not pack["shipped"]}
    assert (added["drills"]["trusted"], added["chores"]["missions"]) == (True, 3)


def test_imports_and_sync_know_what_they_have_done(home, tmp_path):
    task(project := tmp_path / "backlog-project", "task-1")
    assert succeeds("import", "backlog", project)["added"] == []
    succeeds("quest", "delete", "paint")
    outcome = succeeds("sync")
    assert (outcome["sent"], outcome["received"]) == (["paint"], [])


async def test_settings_and_the_place_on_the_board(home):
    config = read_config(home)
    assert (config.author, config.agent, config.loop.max_time) == ("Quest Giver", ["pi", "-p"], 300)
    async with using(home) as user:
        await user.sees("High priority")
        assert (user.app.theme, user.board.list.key) == ("light", "paint")
