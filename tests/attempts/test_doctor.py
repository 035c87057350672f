"""Each fault in a workspace is found, and the repair that is named clears it."""

import re
import shlex
import shutil
import subprocess

import pytest

from garnish_tui.board.workspaces import change_workspace
from tests.support.changes import commit, edit, started
from tests.support.cli import garnish, refused, succeeds
from tests.support.world import git

pytestmark = pytest.mark.usefixtures("person")

FIX, BRANCH = {"app.txt": "two\n"}, "quest/quest-q1"


def findings():
    return garnish("doctor").json["findings"]


def repair(words, command=0):
    """Run one of the commands in the repair of the only finding."""
    (finding,) = findings()
    assert words in finding["problem"]
    program, *arguments = shlex.split(re.findall("`(.*?)`", finding["repair"])[command])
    if program == "garnish":
        assert (result := garnish(*arguments)).code == 0, result
    else:
        subprocess.run([program, *arguments], check=True, capture_output=True)
    assert findings() == []


def test_workspaces_in_use_are_no_fault(home):
    edit(started(home), FIX)
    started(home, "q2")
    succeeds("quest", "abandon", "q2")
    assert findings() == []


@pytest.mark.parametrize("command", [0, 1])
def test_removed_by_hand(home, repo, command):
    git(folder := started(home), "switch", "-q", "--detach")
    commit(folder, FIX)
    succeeds("quest", "diff", "q1")
    shutil.rmtree(folder)
    repair("was removed", command)
    assert git(repo, "show", f"{BRANCH}:app.txt") == "two"


@pytest.mark.parametrize("command", [0, 1])
def test_a_deleted_quest(home, repo, command):
    edit(folder := started(home), FIX)
    succeeds("quest", "delete", "q1")
    repair("deleted or renamed", command)
    assert folder.exists() if command else git(repo, "show", f"{BRANCH}:app.txt") == "two"


def test_done_and_merged_by_hand(home, repo):
    commit(folder := started(home), FIX)
    garnish("quest", "done", "q1", "--force")
    assert findings() == []
    git(repo, "merge", "-q", BRANCH)
    repair("done and on main")
    assert not folder.exists() and git(repo, "for-each-ref", "refs/garnish") == ""


@pytest.mark.parametrize("state", ["creating", "setting-up", "removing"])
def test_work_in_a_half_finished_workspace_survives_the_repair(home, repo, state):
    edit(started(home), FIX)
    change_workspace(home, "q1", state=state)
    repair("was cut off", -1)
    assert git(repo, "show", f"{BRANCH}:app.txt") == "two"


def test_a_damaged_record_and_the_folder_that_it_leaves(home):
    folder = started(home)
    (record := home / "workspaces/q1.json").write_text("{")
    assert "q1.json is damaged" in findings()[0]["problem"]
    record.unlink()
    repair("the workspace of no quest")
    assert not folder.exists()


def test_a_repository_that_is_gone(home, repo, tmp_path, monkeypatch):
    edit(folder := started(home), FIX)
    monkeypatch.chdir(tmp_path)
    shutil.rmtree(repo)
    for command in ("start", "land", "abandon"):
        assert "garnish doctor" in refused("quest", command, "q1")
    assert "move the folder out" in findings()[0]["repair"]
    folder.rename(tmp_path / "saved")
    repair("is gone")


def test_a_repository_that_was_moved(home, repo, tmp_path, monkeypatch):
    edit(started(home), FIX)
    monkeypatch.chdir(moved := repo.rename(tmp_path / "moved"))
    repair("is gone")
    succeeds("quest", "land", "q1")
    assert (moved / "app.txt").read_text() == "two\n"


def test_a_home_that_was_moved(home, repo, tmp_path, monkeypatch):
    edit(started(home), FIX)
    monkeypatch.setenv("GARNISH_HOME", str(home.rename(tmp_path / "new home")))
    assert garnish("quest", "check", "q1").code == 0
    assert findings() == []
    succeeds("quest", "land", "q1")
    assert (repo / "app.txt").read_text() == "two\n" and "quest" not in git(repo, "branch")


def test_a_copied_home_leaves_the_first_ones_workspaces_alone(home, tmp_path, monkeypatch):
    folder = started(home)
    monkeypatch.setenv("GARNISH_HOME", str(shutil.copytree(home, tmp_path / "copy")))
    assert "belongs to another home" in findings()[0]["problem"]
    assert "not among this home's" in refused("quest", "abandon", "q1") and folder.exists()


@pytest.mark.parametrize("command", [0, 1])
def test_a_target_that_was_renamed(home, repo, command):
    started(home)
    git(repo, "branch", "-m", "trunk")
    repair("the branch main", command)
