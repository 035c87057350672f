import pytest

from garnish_tui.board.board import Board
from garnish_tui.board.workspaces import read_workspace
from tests.support.changes import commit, edit, started
from tests.support.driver import using
from tests.support.world import auto, name_the_person, program, write

FIX = {"app.txt": "two\n"}


@pytest.fixture(autouse=True)
def person(repo):
    name_the_person(repo)


async def test_starting_asks_for_trust_and_shows_a_failed_set_up(home, repo):
    edit(repo, {".garnish.yml": "setup: echo no such package; exit 3\n"})
    write(home, project="shop", gates=[auto("t", "cmd:true")])
    async with using(home) as user:
        await user.press("B")
        await user.sees("Trust these commands?", "echo no such package")
        await user.press("y")
        await user.sees("its set-up failed", "the set-up failed: no such package (exit 3)")


@pytest.mark.slow
async def test_the_loop_starts_the_quest_and_d_lands_it(home, repo):
    write(home, project="shop", gates=[auto("t", "cmd:grep -q two app.txt")])
    (home / "config.yml").write_text("agent: [sh, -c, echo two > app.txt]\n")
    async with using(home) as user:
        await user.press("L")
        await user.sees("quest/quest-q1 → main", "M  app.txt", "every auto gate passes")
        assert (repo / "app.txt").read_text() == "one\n"
        await user.press("d")
        await user.sees("Land “Quest q1”?", "add one commit to main")
        await user.press("y")
        await user.sees("Landed “Quest q1” on main")
    assert (repo / "app.txt").read_text() == "two\n" and Board(home).load("q1").status == "done"


async def test_only_the_change_that_was_shown_is_landed(home, repo):
    edit(folder := started(home), FIX)
    async with using(home) as user:
        await user.sees("d land")
        await user.press("d")
        await user.sees("Land “Quest q1”?")
        edit(folder, {"late.txt": "x"})
        await user.press("y")
        await user.sees("moved on since it was shown")
    assert (repo / "app.txt").read_text() == "one\n"


@pytest.mark.slow
async def test_a_conflict_is_handed_to_the_agent(home, repo, tmp_path):
    commit(started(home), FIX)
    commit(repo, {"app.txt": "uno\n"})
    resolve = "grep -q 'git merge main' && git merge -q -X ours main"
    (home / "config.yml").write_text(f'agent: [sh, -c, "{resolve}"]\n')
    async with using(home) as user:
        await user.sees("d land")
        await user.press("d")
        await user.sees("Hand it to the agent?", "conflicts with main in app.txt")
        await user.press("y")
        await user.sees("every auto gate passes")
        await user.stops_seeing("cannot land")


@pytest.mark.slow
async def test_a_shell_opens_in_the_workspace_and_abandoning_asks_first(
    home, tmp_path, monkeypatch
):
    folder = started(home)
    shell = program(
        monkeypatch, tmp_path / "bin", "shell", "#!/bin/sh\necho $GARNISH_PORT > port\n"
    )
    monkeypatch.setenv("SHELL", str(shell))
    async with using(home) as user:
        await user.sees("d land")
        await user.press("!")
        assert int((folder / "port").read_text()) == read_workspace(home, "q1").port
        await user.press("ctrl+x", "y")
        await user.sees("Its work stays on quest/quest-q1")
    assert not folder.exists()


async def test_settings_that_already_use_a_new_key_stay_valid(home):
    write(home)
    (home / "config.yml").write_text("keys: {quests.copy_id: B}\n")
    async with using(home) as user:
        await user.press("B")
        await user.sees("Copied q1")
