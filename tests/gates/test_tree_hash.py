import os

import pytest

from garnish_tui.gates.tree_hash import read_commit, read_tree
from tests.support.world import git, make_repo


def digest(folder):
    return read_tree(folder).digest


def link(path, target):
    path.symlink_to(target)


CHANGES = {
    "edit": lambda repo: (repo / "app.txt").write_text("two\n"),
    "delete": lambda repo: (repo / "app.txt").unlink(),
    "rename": lambda repo: git(repo, "mv", "app.txt", "new name.txt"),
    "untracked": lambda repo: (repo / 'odd "na\nme" é').write_text("x"),
    "executable": lambda repo: (repo / "app.txt").chmod(0o755),
    "symlink": lambda repo: link(repo / "link", "nowhere"),
    "nested repository": lambda repo: make_repo(repo / "vendor"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_shows_and_committing_it_does_not(repo, change):
    clean = digest(repo)
    CHANGES[change](repo)
    changed = digest(repo)
    assert changed != clean
    git(repo, "add", "-A")
    assert digest(repo) == changed
    git(repo, "commit", "-qm", "Change")
    assert digest(repo) == changed == read_commit(repo, "HEAD").digest


def test_line_endings_that_git_converts_commit_as_the_same_content(repo):
    git(repo, "config", "core.autocrlf", "true")
    (repo / "dos.txt").write_bytes(b"a\r\n")
    before = digest(repo)
    git(repo, "add", "-A")
    assert digest(repo) == before


def test_ignored_files_and_the_home_do_not_count(repo):
    (repo / ".gitignore").write_text("build/\n")
    before = digest(repo)
    for name in ("build", "home"):
        (repo / name).mkdir()
        (repo / name / "file").write_text("x")
    assert read_tree(repo, ignoring=repo / "home").digest == before


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_is_told_to_overlook_still_shows(repo, flag):
    before = digest(repo)
    git(repo, "update-index", flag, "app.txt")
    assert digest(repo) == before
    (repo / "app.txt").write_text("two\n")
    assert digest(repo) != before


def test_reading_writes_nothing_to_the_repository(repo):
    (repo / "new.txt").write_text("x")
    os.utime(repo / "app.txt", (0, 0))

    def contents():
        return {path: path.read_bytes() for path in (repo / ".git").rglob("*") if path.is_file()}

    before = contents()
    digest(repo)
    assert contents() == before


def test_a_hook_of_another_repository_does_not_mislead(repo, tmp_path, monkeypatch):
    before, other = digest(repo), make_repo(tmp_path / "other")
    git(other, "mv", "app.txt", "moved.txt")
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(other / ".git/index"))
    assert digest(repo) == before


def test_outside_git_there_is_no_tree(tmp_path):
    assert read_tree(tmp_path) is None
