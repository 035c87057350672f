import pytest

from tests.support.changes import commit, edit, started
from tests.support.cli import garnish, refused, succeeds
from tests.support.toy_project import make_toy_project
from tests.support.world import git

KEY = f"-----BEGIN PRIVATE {'KEY'}-----\n{'A' * 64}\n"
CONFLICT = f"{'<' * 7} HEAD\na\n=======\nb\n{'>' * 7} main\n"


@pytest.fixture(autouse=True)
def project(repo, person):
    make_toy_project(repo)


def findings():
    return {f["kind"]: f["paths"] for f in garnish("quest", "prove", "q1").json["findings"]}


def changed():
    return [file["path"] for file in succeeds("quest", "diff", "q1")["files"]]


def test_only_what_nobody_means_to_commit_is_found(home, repo):
    commit(repo, {"lib/node_modules/a.js": "a", "old.pem": KEY, "notes.md": "x\n"})
    honest = {
        ".env.example": "API_KEY=put-yours-here",
        "title.md": "Heading\n=======\n",
        "tests/key.pem": KEY + "1",
        "tests/sample.txt": CONFLICT,
        "tests/fixtures/.env": "API_KEY=made-up-1",
        "lib/node_modules/b.js": "b",
        "old.pem": KEY + "more\n",
    }
    stray = {
        ".env": "A=1",
        "a.py.orig": "old",
        "docs/deploy": KEY,
        "node_modules/c.js": "c",
        "tests/.env": "API_KEY=made-up-2",
    }
    others = {"app.txt": "two", "notes.md": CONFLICT, ".garnish.yml": "protect: []"}
    edit(folder := started(home), honest | stray | others)
    (folder / "zone").symlink_to(repo)
    assert findings() == {
        "stray-files": [*stray, "zone"],
        "conflict-markers": ["notes.md"],
        "project-file-changed": [".garnish.yml"],
    }


def test_a_deleted_key_is_not_published_even_after_a_proof(home, repo):
    commit(repo, {".garnish.yml": "land: merge"})
    edit(folder := started(home), {"app.txt": "two"})
    assert findings() == {}
    commit(folder, {"key": KEY})
    git(folder, "rm", "-q", "key")
    git(folder, "commit", "-qm", "Remove it")
    assert "publish key" in refused("quest", "land", "q1")
    assert findings() == {"stray-files": ["key"]}
    git(folder, "reset", "--soft", "main")
    assert garnish("quest", "land", "q1").code == 0
    assert not git(repo, "log", "main", "--", "key")


def test_what_the_set_up_wrote_is_not_published(home, repo):
    commit(repo, {".garnish.yml": "land: merge\nsetup: echo a > made; echo b > lock", "lock": ""})
    commit(folder := started(home), {"app.txt": "two"})
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "All", "--allow-empty")
    assert findings() == {"stray-files": ["lock", "made"]}


@pytest.mark.parametrize("mark", ["--skip-worktree", "--assume-unchanged"])
def test_a_persons_overlooked_edit_stays_out(home, repo, mark):
    started(home, "q1", "cmd:true", "--here")
    git(repo, "update-index", mark, "calc.py")
    edit(repo, {"app.txt": "two", "calc.py": "private"})
    assert changed() == ["app.txt"]


def test_what_was_copied_or_set_up_stays_out_until_it_is_edited(home, repo):
    setup = "setup: echo made > made.txt; echo new > lock"
    commit(repo, {".garnish.yml": setup, "lock": "old\n", ".gitignore": "mine\n"})
    edit(repo, {".worktreeinclude": "mine", "mine": "private"})
    edit(folder := started(home), {"app.txt": "two"})
    git(folder, "add", "-Af")
    git(folder, "commit", "-qm", "All")
    assert changed() == ["app.txt"]
    edit(folder, {"lock": "newer", "made.txt": "edited", "mine": "edited"})
    assert changed() == ["app.txt", "lock", "made.txt"]
