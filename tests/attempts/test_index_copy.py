import os
import subprocess

import pytest

from garnish_tui.attempts import index_copy
from garnish_tui.attempts.snapshot import take_snapshot
from garnish_tui.board.workspaces import read_workspace
from garnish_tui.git.folders import git_folder
from tests.support.changes import commit, edit, started
from tests.support.world import git

pytestmark = pytest.mark.usefixtures("person")


@pytest.fixture(autouse=True)
def refreshed_at_once(monkeypatch):
    monkeypatch.setattr(index_copy, "SETTLED_SECONDS", -1)


def frozen(home):
    snapshot = take_snapshot(home, read_workspace(home, "q1"))
    names = git(snapshot.top, "ls-tree", "--name-only", snapshot.tree).split()
    return {name: git(snapshot.top, "show", f"{snapshot.tree}:{name}") for name in names}


def test_a_kept_copy_hides_no_edit_and_the_real_index_is_not_written(home, repo):
    folder = started(home)
    before = (git_folder(folder) / "index").read_bytes()
    assert frozen(home) == {"app.txt": "one"}
    assert index_copy.index_cache(home, folder).exists()
    edit(folder, {"app.txt": "two\n"})
    assert frozen(home) == {"app.txt": "two"}
    edit(folder, {"app.txt": None})
    assert frozen(home) == {}
    assert (git_folder(folder) / "index").read_bytes() == before


def test_a_copy_is_dropped_when_the_index_changes(home, repo):
    edit(folder := started(home), {".gitignore": "*.log\n", "run.log": "x\n"})
    assert "run.log" not in frozen(home)
    git(folder, "add", "-f", "run.log")
    assert "run.log" in frozen(home)


def test_a_copy_is_refreshed_once_and_keeps_the_time_that_git_goes_by(home, repo, tmp_path):
    refreshed = []

    def copied(name):
        def refresh():
            refreshed.append(name)
            os.utime(copy, (1000, 1000))

        index_copy.copy_index(home, repo, copy := tmp_path / name, refresh)
        return copy.read_bytes(), copy.stat().st_mtime

    assert copied("first") == copied("second") == ((repo / ".git/index").read_bytes(), 1000)
    assert refreshed == ["first"]


def test_files_in_conflict_are_still_known(home, repo):
    commit(folder := started(home), {"app.txt": "two\n"})
    commit(repo, {"app.txt": "six\n"})
    take_snapshot(home, read_workspace(home, "q1"))  # The workspace learns of the new main.
    subprocess.run(["git", "merge", "main"], cwd=folder, capture_output=True)
    for _ in range(2):
        assert take_snapshot(home, read_workspace(home, "q1")).unmerged == ("app.txt",)
