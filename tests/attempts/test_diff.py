import subprocess

import pytest

from tests.support.changes import commit, edit, started
from tests.support.cli import garnish, refused, succeeds
from tests.support.world import git, write

pytestmark = pytest.mark.usefixtures("person")

LONG = "".join(f"line {n}\n" for n in range(20))


def files():
    return {f.pop("path"): tuple(f.values()) for f in succeeds("quest", "diff", "q1")["files"]}


def test_commits_edits_and_untracked_files_all_count(home, repo):
    commit(repo, {"old.txt": LONG, "gone.txt": "x\n", ".gitignore": "*.log\n"})
    folder = started(home)
    commit(folder, {"gone.txt": None})
    edit(folder, {"app.txt": "two\nthree\n", "old.txt": None, "new name é.txt": LONG})
    edit(folder, {"a.log": "x", "__pycache__/a.pyc": "x", "logo.png": "\0"})
    git(folder, "update-index", "--assume-unchanged", "app.txt")
    assert files() == {
        "app.txt": ("modified", 2, 1),
        "gone.txt": ("deleted", 0, 1),
        "logo.png": ("added", 0, 0),
        "new name é.txt": ("renamed", 0, 0),
    }
    assert "4 files  +2 −2" in garnish("quest", "diff", "q1", "--stat", "--text").out


def test_only_this_quests_work_shows_after_the_target_moves_or_is_merged_in(home, repo):
    commit(folder := started(home), {"app.txt": "two\n"})
    tip = commit(repo, {"theirs.txt": "x\n"})
    assert [*files()] == ["app.txt"]
    git(folder, "merge", "-q", "--no-commit", "main")
    assert [*files()] == ["app.txt"]
    git(folder, "commit", "-qm", "Merge")
    assert [*files()] == ["app.txt"] and succeeds("quest", "diff", "q1")["base"] == tip


def test_the_patch_applies_and_cannot_steer_a_terminal(home, repo):
    edit(folder := started(home), {"Makefile": "a:\n\ttrue\r\n"})
    patch = garnish("quest", "diff", "q1", "--text").out
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=repo, check=True)
    assert (repo / "Makefile").read_bytes() == (folder / "Makefile").read_bytes()
    edit(folder, {"app.txt": "\x1b]0;title\x07"})
    assert "\x1b" not in garnish("quest", "diff", "q1", "--text").out


def test_attaching_records_a_base_and_reading_writes_nothing_to_the_repository(home, repo):
    write(home, project="shop")
    assert "no change yet" in refused("quest", "diff", "q1")
    succeeds("quest", "attach", "q1", "--session", "s1")
    commit(repo, {"app.txt": "two\n"})
    edit(repo, {"new.txt": "x\n"})
    succeeds("quest", "attach", "q1", "--session", "s2")

    def contents():
        return {path: path.read_bytes() for path in (repo / ".git").rglob("*") if path.is_file()}

    before = contents()
    assert [*files()] == ["app.txt", "new.txt"] and contents() == before
