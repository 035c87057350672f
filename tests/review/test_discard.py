import os
from time import time

import pytest

from garnish_tui.agents.briefs import quest_stamp
from garnish_tui.agents.sessions import change_session
from garnish_tui.attempts.diff import read_change
from garnish_tui.base import desktop, paths
from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import views
from garnish_tui.board.workspaces import change_workspace
from garnish_tui.landing.land import land
from garnish_tui.loop import briefing
from garnish_tui.proof.prove import prove
from garnish_tui.review.discard import discard, discard_again, discards_of, restore
from garnish_tui.review.file_diff import read_file_diff
from tests.support.changes import commit, edit, started
from tests.support.world import git, write

pytestmark = pytest.mark.usefixtures("person")

LINES = "".join(f"line {n}\n" for n in range(1, 41))
EDITED = LINES.replace("line 5\n", "five\n").replace("line 30\n", "")


def changed(home, key="q1"):
    return {file.path: file for file in read_change(Board(home), key).files}


def drop(home, path, hunk=None, key="q1"):
    diff = read_change(Board(home), key)
    file = next(file for file in diff.files if file.path == path)
    edits = [] if hunk is None else [read_file_diff(diff, file).edits[hunk]]
    return discard(Board(home), key, file, edits)


def on_disk(top):
    return {
        str(path.relative_to(top)): (
            os.readlink(path) if path.is_symlink() else (path.read_bytes(), path.stat().st_mode)  # noqa: PTH115
        )
        for path in top.rglob("*")
        if ".git" not in path.parts and (path.is_symlink() or path.is_file())
    }


def in_place(home, repo):
    write(home, "q1", project="shop")
    base = git(repo, "rev-parse", "HEAD")
    change_workspace(home, "q1", folder=str(repo), base=base, source=str(repo))
    return repo


@pytest.mark.slow
@pytest.mark.parametrize("kept", ["untracked", "staged", "committed", "in place"])
def test_every_kind_of_file_goes_and_comes_back_whole(home, repo, tmp_path, kept):
    (repo / "link").symlink_to("app.txt")
    git(repo, "add", "link")
    base = {"old.txt": LINES, "gone.sh": "exit\n", "logo": "\0a", "dos": "a\r\nb\r\n", "open": "x"}
    commit(repo, base | {"run": "true\n", "shared": "1\n", "turned": "file\n"})
    top = in_place(home, repo) if kept == "in place" else started(home)
    clean = on_disk(top)
    edit(top, {"old.txt": None, "gone.sh": None, "link": None, "turned": None, "shared": "2\n"})
    edit(top, {"to/new.txt": EDITED, "logo": "\0b", "dos": "a\r\nc\r\n", "open": "y", "-[*] é": ""})
    (top / "link").symlink_to("./nowhere/")
    (top / "turned").symlink_to(tmp_path / "outside")
    (tmp_path / "outside").hardlink_to(top / "shared")
    (top / "run").chmod(0o755)
    if kept != "untracked":
        git(top, "add", "-A")
    if kept == "committed":
        git(top, "commit", "-qm", "Work")
    work, index = on_disk(top), git(top, "ls-files", "--stage")
    assert changed(home)["to/new.txt"].status == "renamed"
    for path in changed(home):
        drop(home, path)
    assert (changed(home), on_disk(top)) == ({}, clean)
    assert (tmp_path / "outside").read_text() == "2\n"
    assert kept == "committed" or not git(top, "status", "--porcelain")
    for made in discards_of(home, "q1"):
        restore(Board(home), "q1", made)
    assert (on_disk(top), git(top, "ls-files", "--stage")) == (work, index)
    assert not discards_of(home, "q1")


@pytest.mark.slow
@pytest.mark.parametrize("autocrlf", ["false", "input", "true"])
def test_a_hunk_goes_alone_and_comes_back_among_later_edits(home, repo, autocrlf):
    def dos(text):
        return text.rstrip().replace("\n", "\r\n").encode()

    git(repo, "config", "core.autocrlf", autocrlf)
    file = repo / "long.txt"
    file.write_bytes(dos(LINES))
    git(repo, "add", "long.txt")
    git(repo, "commit", "-qm", "Long")
    in_place(home, repo)
    file.write_bytes(dos(f"{LINES}only staged"))
    git(repo, "add", "long.txt")
    file.write_bytes(dos(f"{EDITED}end"))
    first = drop(home, "long.txt", 0)
    assert file.read_bytes() == dos(LINES.replace("line 30\n", "") + "end")
    drop(home, "long.txt", 1)
    drop(home, "long.txt", 0)
    assert file.read_bytes() == dos(LINES)
    restore(Board(home), "q1", first)
    assert file.read_bytes() == dos(LINES.replace("line 5\n", "five\n"))
    discard_again(Board(home), "q1", first)
    file.write_bytes(mine := dos(LINES.replace("line 5\n", "mine\n")))
    with pytest.raises(Refusal, match=r"take what you need from .*1/before/long\.txt"):
        restore(Board(home), "q1", first)
    assert file.read_bytes() == mine and "only staged" in git(repo, "show", ":long.txt")


@pytest.mark.slow
def test_nothing_goes_that_was_not_seen_or_while_an_agent_works(home, repo, tmp_path):
    commit(repo, {"long.txt": LINES, "local": "base\n", "lib/a": "a\n"})
    top = started(home)
    git(top, "rm", "-qr", "local", "lib")
    edit(top, {"long.txt": EDITED, ".gitignore": "local\n", "local": "private\n"})
    (tmp_path / "outside").mkdir()
    (top / "lib").symlink_to(tmp_path / "outside")
    seen = changed(home)["long.txt"]
    edit(top, {"long.txt": f"{EDITED}more\n"})
    work = on_disk(top)
    with pytest.raises(Refusal, match="changed since it was drawn"):
        discard(Board(home), "q1", seen)
    for path in ("local", "lib/a"):
        with pytest.raises(Refusal, match="in the way"):
            drop(home, path)
    change_session(home, "mine", lambda s: s._replace(quest="q1", state="working", seen=time()))
    with pytest.raises(Refusal, match="agent is at work"):
        drop(home, "long.txt")
    assert on_disk(top) == work and not discards_of(home, "q1")


@pytest.mark.slow
def test_the_agent_is_told_the_proof_goes_stale_and_the_copy_outlives_the_landing(home, repo):
    board, top = Board(home), started(home)
    commit(top, {"app.txt": "two\n", "extra.txt": "unasked\n"})
    prove(board, "q1")
    change_session(home, "mine", lambda s: s._replace(quest="q1"))
    assert "discarded" not in briefing.news(board, "mine")
    stamp = quest_stamp(home, "q1")
    made = drop(home, "extra.txt")
    assert quest_stamp(home, "q1") != stamp and views.view(board, "q1").proof_state == "stale"
    assert "- the new file extra.txt" in briefing.news(board, "mine")
    assert not briefing.news(board, "mine")
    assert "Do not put them back" in briefing.working_brief(board, "q1")
    land(board, "q1")
    assert git(repo, "show", "--name-only", "--format=") == "app.txt"
    assert (paths.discards(home, "q1") / "1/before/extra.txt").read_text() == "unasked\n"
    for act in (lambda: drop(home, "app.txt"), lambda: restore(board, "q1", made)):
        with pytest.raises(Refusal, match="only for reading"):
            act()


@pytest.mark.slow
def test_a_stacked_quest_goes_back_to_its_blockers_work(home, repo):
    edit(started(home), {"app.txt": "two\n"})
    prove(Board(home), "q1")
    top = started(home, "q2", "cmd:grep -q three app.txt", depends_on=["q1"])
    edit(top, {"app.txt": "two\nthree\n"})
    drop(home, "app.txt", key="q2")
    assert (top / "app.txt").read_text() == "two\n" and not changed(home, "q2")


@pytest.mark.parametrize(
    ("editor", "expected"),
    [
        ("nvim", ["+7", "FILE"]),
        ("code --wait", ["--wait", "--goto", "FILE:7"]),
        ("hx", ["FILE:7"]),
        ("idea.sh", ["--line", "7", "FILE"]),
        ("unheard-of", ["FILE"]),
    ],
)
def test_the_editor_is_told_the_line_in_its_own_way(tmp_path, monkeypatch, editor, expected):
    program, heard = tmp_path / editor.split()[0], tmp_path / "heard"
    program.write_text(f"#!/bin/sh\nprintf '%s\\n' \"$@\" > {heard}\n")
    program.chmod(0o755)
    monkeypatch.setenv("VISUAL", f"{tmp_path}/{editor}")
    file = tmp_path / "a $(b); {line}.py"
    desktop.run_editor_at(file, 7)
    assert heard.read_text().splitlines() == [each.replace("FILE", str(file)) for each in expected]
