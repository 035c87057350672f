"""Removing a workspace deletes only what can be made again."""

import errno
import os
import shutil

import pytest

from tests.support.changes import commit, edit, started
from tests.support.cli import garnish
from tests.support.world import git

pytestmark = pytest.mark.usefixtures("person")

FIX = {"app.txt": "two\n"}
IGNORED = {".gitignore": "data/\nout/\n.venv/\nnode_modules/\n*.db\n"}


def kept(home):
    folder = home / "workspaces/kept/quest-q1"
    return {str(p.relative_to(folder)) for p in folder.rglob("*") if not p.is_dir()}


@pytest.mark.parametrize("command", ["land", "abandon"])
def test_every_kind_of_file_is_moved_and_doctor_counts_it(home, repo, command):
    commit(repo, IGNORED)
    edit(folder := started(home), {**FIX, "data/a/labels": "x", "big.db": "\0" * 2_000_000})
    (folder / "link.db").symlink_to("nowhere")
    os.mkfifo(folder / "pipe")
    inode = (folder / "big.db").stat().st_ino
    assert "no commit holds big.db" in garnish("quest", command, "q1").err
    assert kept(home) == {"data/a/labels", "big.db", "link.db", "pipe"} and not folder.exists()
    assert (home / "workspaces/kept/quest-q1/big.db").stat().st_ino == inode
    report = garnish("doctor").json
    assert report["healthy"] and (report["kept"]["files"], report["kept"]["bytes"]) == (
        4,
        2_000_008,
    )
    assert "4 files (2.0 MB)" in garnish("doctor", "--text").out


def test_what_the_set_up_made_goes_unless_it_was_changed_or_added_to(home, repo):
    made = "data/seed data/edited out/a .venv/pyvenv.cfg out/node_modules/a"
    script = f"setup: mkdir -p data out/node_modules .venv; touch {made}\n"
    commit(repo, {**IGNORED, ".garnish.yml": script})
    later = ("data/edited", "data/new", ".venv/lib/more", "out/node_modules/b", "out/__pycache__/c")
    edit(started(home), FIX | dict.fromkeys(later, "x"))
    garnish("quest", "land", "q1")
    assert kept(home) == {"data/edited", "data/new"}


def test_an_ignored_file_in_a_submodule_is_kept(home, repo, tmp_path):
    git(repo, "config", "--global", "protocol.file.allow", "always")
    commit(repo, IGNORED)
    git(repo, "clone", "-q", ".", str(tmp_path / "library"))
    git(repo, "submodule", "add", "-q", str(tmp_path / "library"), "library")
    git(repo, "commit", "-qm", "Add the library")
    edit(started(home), {"library/notes.db": "x"})
    garnish("quest", "abandon", "q1")
    assert kept(home) == {"library/notes.db"}


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_move_that_is_cut_off_loses_nothing(home, repo, monkeypatch, is_killed):
    commit(repo, IGNORED)
    edit(folder := started(home), {"a.db": "a", "b.db": "b"})
    move = shutil.move

    def failing(old, new):
        if old.name == "b.db" or (is_killed and folder in new.parents):
            raise OSError(errno.ENOSPC, "No space left on device")
        move(old, new)

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "move", failing)
        assert "No space left" in garnish("quest", "abandon", "q1").err
    assert (folder / "a.db").exists() != is_killed
    assert garnish("quest", "abandon", "q1").code == 0
    assert kept(home) == {"a.db", "b.db"} and len([*home.glob("workspaces/kept/*")]) == 1
