import os
import shutil
import sys
from pathlib import Path

import pytest

from garnish_tui.board.verdicts import folder_events, watched_code
from garnish_tui.board.verdicts.freshness import code_in
from garnish_tui.board.verdicts.watched_code import WatchedCode
from tests.support.changes import edit
from tests.support.world import git, make_repo

needs_events = pytest.mark.skipif(sys.platform != "linux", reason="only Linux reports writes")


class Board:
    """Rounds as an open board makes them. Audits are off, so only an event can show a change."""

    def __init__(self, monkeypatch):
        self.home, self.read = Path.home(), []
        self.watched, real = WatchedCode(self.home), watched_code.tree_digest
        monkeypatch.setattr(watched_code, "AUDIT_SHARE", 1e-9)
        monkeypatch.setattr(
            watched_code, "tree_digest", lambda *given: self.read.append(given[0]) or real(*given)
        )

    def round(self, *folders):
        self.read.clear()
        seen = [self.watched.code_in(folder) for folder in folders]
        self.watched.end_round(0)
        assert seen == [code_in(self.home, folder) for folder in folders]
        return seen


@pytest.fixture
def board(monkeypatch):
    board = Board(monkeypatch)
    yield board
    board.watched.close()


def write(name, text="new\n"):
    return lambda repo: edit(repo, {name: text})


def replace_whole(repo):
    repo.parent.rename(moved := repo.parent.with_name("moved"))
    shutil.copytree(moved, repo.parent)
    edit(repo, {"app.txt": "new\n"})


CHANGES = {
    "an edit": write("src/deep/code.txt"),
    "a deletion": write("src/deep/code.txt", None),
    "a mode": lambda repo: (repo / "app.txt").chmod(0o755),
    "a renamed folder": lambda repo: (repo / "src/deep").rename(repo / "src/other"),
    "a file in an empty folder": write(":empty/inner/file"),
    "a file beside ignored ones": write("logs/file"),
    "a tracked file in an ignored folder": write("build/kept/file"),
    "a nested repository with its own rules": write("vendor/build/file"),
    "a rule that is dropped": write(".gitignore", ""),
    "a private rule": write(".git/info/exclude", "loose\n"),
    "an ignored file that is added": lambda repo: git(repo, "add", "-f", "logs/run.log"),
    "another checkout at the same path": replace_whole,
}


@pytest.mark.parametrize("change", CHANGES)
def test_each_kind_of_change_shows_in_the_next_round(board, tmp_path, change):
    repo = make_repo(tmp_path / "above" / "project")
    make_repo(repo / "vendor")
    names = ("src/deep/code.txt", "logs/run.log", "build/kept/file", "vendor/build/file", "loose")
    edit(repo, dict.fromkeys(names, "old\n") | {".gitignore": "build/\n*.log\n"})
    edit(repo, {".git/info/exclude": ""})
    (repo / ":empty/inner").mkdir(parents=True)
    git(repo, "add", "-f", "src", "build")
    before = board.round(repo)
    CHANGES[change](repo)
    assert not board.watched.is_quiet()
    assert board.round(repo) != before


def test_a_new_folder_is_watched_from_then_on(board, repo):
    board.round(repo)
    (repo / "new/inner").mkdir(parents=True)
    before = board.round(repo)
    edit(repo, {"new/inner/file": "x"})
    assert board.round(repo) != before


@needs_events
def test_only_the_checkout_that_was_written_to_is_read(board, repo, tmp_path):
    git(repo, "worktree", "add", "-q", other := tmp_path / "other")
    edit(repo, {".gitignore": "build/\n", "build/output": "1"})
    board.round(repo, other)
    edit(repo, {"build/output": "2"})
    git(repo, "log")
    assert board.watched.is_quiet()
    board.round(repo, other)
    assert board.read == []
    edit(other, {"app.txt": "two\n"})
    board.round(repo, other)
    assert board.read == [other]


@needs_events
def test_lost_events_count_as_a_write_to_every_checkout(board, repo, tmp_path):
    other = make_repo(tmp_path / "other")
    before = board.round(other, repo)
    for number in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) + 1):
        os.utime(other / "app.txt" if number % 2 else other)  # Equal events would be merged.
    edit(repo, {"app.txt": "two\n"})
    assert board.round(other, repo) != before


@pytest.mark.parametrize("obstacle", [("_SHARE_OF_LIMIT", 0), ("_LOCAL_FILE_SYSTEMS", {})])
def test_a_checkout_that_cannot_be_watched_is_read_in_every_round(
    board, repo, monkeypatch, obstacle
):
    monkeypatch.setattr(folder_events, *obstacle)
    for _ in range(3):
        board.round(repo)
        assert board.read == [repo] and not board.watched.is_quiet()


def test_a_change_with_no_event_is_found_by_an_audit(board, repo, tmp_path, monkeypatch):
    monkeypatch.setattr(watched_code, "LONGEST_AUDIT_REST", 0)
    (tmp_path / "link").hardlink_to(repo / "app.txt")
    before = board.round(repo)
    (tmp_path / "link").write_text("two\n")
    assert board.round(repo) != before


@needs_events
def test_a_checkout_that_is_no_longer_asked_about_gives_up_its_watches(board, repo):
    def watches():
        facts = Path(f"/proc/self/fdinfo/{board.watched._events._file}").read_text()
        return facts.count("inotify wd:")

    board.round(repo)
    assert watches()
    board.round()
    assert not watches()
