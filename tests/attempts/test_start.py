import shutil
from pathlib import Path

import pytest

from tests.support.changes import commit, edit, started
from tests.support.cli import garnish, refused, spawn, succeeds
from tests.support.world import auto, git, make_repo, toggle, write

pytestmark = pytest.mark.usefixtures("person")


def test_it_gets_a_branch_and_a_checkout_from_the_targets_tip(home, repo):
    write(home, title="Fix the Café's totals", project="shop")
    first = succeeds("quest", "start", "q1")
    folder = Path(first["folder"])
    assert (
        first["branch"] == git(folder, "branch", "--show-current") == "quest/fix-the-cafe-s-totals"
    )
    assert first["base"] == git(repo, "rev-parse", "main") and not folder.is_relative_to(repo)
    edit(folder, {"app.txt": "two\n"})
    assert succeeds("quest", "start", "q1") == first
    assert ((repo / "app.txt").read_text(), (folder / "app.txt").read_text()) == ("one\n", "two\n")


def test_checks_and_loops_use_the_workspace_with_its_variables(home, repo):
    folder = started(home, check='cmd:grep "$GARNISH_BASE" port && echo $GARNISH_PORT >> ~/ports')
    agent = ["sh", "-c", 'echo "$GARNISH_PORT $GARNISH_BASE" > port']
    assert garnish("quest", "loop", "q1", "--max-iters", "1", "--", *agent).code == 0
    port, base = (folder / "port").read_text().split()
    # The proof that follows has a port of its own.
    assert (Path.home() / "ports").read_text().split()[0] == port
    assert 10000 <= int(port) < 20000 and base == git(repo, "rev-parse", "HEAD")
    assert git(repo, "status", "--porcelain") == ""
    assert str(folder) in garnish("quest", "brief", "q1").out


def test_it_warns_of_uncommitted_work_that_the_workspace_lacks(home, repo):
    edit(repo, {"app.txt": "mine\n"})
    write(home, project="shop")
    assert "lack your uncommitted work in app.txt" in garnish("quest", "start", "q1").err


def test_a_set_up_needs_trust_and_is_never_read_from_the_change(home, repo, monkeypatch):
    commit(repo, {".garnish.yml": "setup: mkdir deps && echo $GARNISH_PORT > deps/port\n"})
    for name in ("q1", "q2"):
        write(home, name, project="shop")
    assert "--trust" in refused("quest", "start", "q1")
    assert git(repo, "branch", "--list", "quest/*") == ""
    monkeypatch.setenv("GARNISH_SESSION", "s1")
    assert "only a person" in refused("quest", "start", "q1", "--trust")
    monkeypatch.delenv("GARNISH_SESSION")
    first = Path(succeeds("quest", "start", "q1", "--trust")["folder"])
    assert succeeds("quest", "diff", "q1")["files"] == []
    edit(first, {".garnish.yml": "setup: touch hijacked\n"})
    monkeypatch.chdir(first)
    monkeypatch.setenv("GARNISH_SESSION", "s1")
    second = Path(succeeds("quest", "start", "q2")["folder"])
    assert (first / "deps/port").read_text() != (second / "deps/port").read_text()


def test_a_failed_set_up_stops_the_loop_and_can_be_mended(home, repo):
    edit(repo, {".garnish.yml": 'setup: "echo error: no such package; exit 3"\n'})
    write(home, project="shop", gates=[auto("t", "cmd:true")])
    assert "set-up failed: error: no such package (exit 3)" in refused(
        "quest", "start", "q1", "--trust"
    )
    assert "set-up failed" in refused("quest", "loop", "q1", "--", "touch", repo / "ran")
    assert "no such package" in garnish("quest", "view", "q1", "--text").out
    edit(repo, {".garnish.yml": "setup: true\n"})
    succeeds("quest", "start", "q1", "--trust")
    assert "no such package" not in garnish("quest", "view", "q1", "--text").out


def test_a_person_who_starts_again_gets_the_set_up_that_they_added(home, repo, monkeypatch):
    folder = started(home)
    edit(folder, {"work.txt": "mine\n"})
    edit(repo, {".garnish.yml": "setup: echo ran >> made\n"})
    with monkeypatch.context() as as_agent:
        as_agent.setenv("GARNISH_SESSION", "s1")
        succeeds("quest", "start", "q1")
    assert "--trust" in refused("quest", "start", "q1")
    assert not (folder / "made").exists()
    for _ in range(2):
        succeeds("quest", "start", "q1", "--trust")
    assert (folder / "made").read_text() == "ran\n"
    assert [file["path"] for file in succeeds("quest", "diff", "q1")["files"]] == ["work.txt"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("setpu: make", ":1: setpu: unknown key; did you mean setup?"),
        ("\nland: rebase", ":2: land"),
    ],
)
def test_a_fault_in_the_project_file_names_its_line(home, repo, text, complaint):
    edit(repo, {".garnish.yml": text})
    write(home, project="shop")
    assert f".garnish.yml{complaint}" in refused("quest", "start", "q1")


def test_included_files_are_copied_but_never_a_virtual_environment(home, repo):
    commit(
        repo, {".gitignore": ".env\n.venv\nother\n", ".worktreeinclude": ".env\r\n.venv\nnotes\n"}
    )
    edit(repo, dict.fromkeys([".env", "other", "notes", ".venv/pyvenv.cfg", ".venv/lib/a"], "x"))
    names = {path.name for path in started(home).iterdir()}
    assert names == {".git", ".gitignore", ".worktreeinclude", ".env", "app.txt"}


def test_submodules_are_checked_out(home, repo, tmp_path):
    git(repo, "config", "--global", "protocol.file.allow", "always")
    git(repo, "submodule", "add", "-q", make_repo(tmp_path / "library"), "lib")
    git(repo, "commit", "-qm", "Add the library")
    assert (started(home) / "lib/app.txt").exists()


@pytest.mark.slow
def test_racing_starts_each_get_their_own(home, repo):
    names = ["q1", "q2", "q3", "q1"]
    for name in names[:3]:
        write(home, name, title="Same", project="shop")
    answers = [each.communicate() for each in [spawn("quest", "start", name) for name in names]]
    assert [err for _, err in answers] == [""] * 4 and len({out for out, _ in answers}) == 3
    assert len(git(repo, "branch", "--list", "quest/*").splitlines()) == 3


@pytest.mark.parametrize("stand_in", ["shop.git", "my work"])
def test_a_bare_repository_with_another_default_branch(repo, tmp_path, monkeypatch, stand_in):
    git(repo, "branch", "-m", "trunk")
    (outer := tmp_path / "with space").mkdir()
    git(outer, "clone", "-q", "--bare", repo, "shop.git")
    git(outer / "shop.git", "worktree", "add", "-q", outer / "my work", "trunk")
    monkeypatch.chdir(outer / stand_in)
    monkeypatch.setenv("GARNISH_HOME", str(outer / "the home"))
    edit(started(outer / "the home"), {"app.txt": "two\n"})
    succeeds("quest", "land", "q1")
    assert (outer / "my work/app.txt").read_text() == "two\n"


@pytest.mark.parametrize(("init", "reason"), [(False, "not in git"), (True, "no commit yet")])
def test_without_a_commit_it_says_so_and_works_in_place(home, repo, init, reason):
    shutil.rmtree(repo / ".git")
    if init:
        git(repo, "init", "-q")
    write(home, project="shop", gates=[auto("t", "cmd:true")])
    result = garnish("quest", "start", "q1")
    assert reason in result.err and (result.json["folder"], result.json["branch"]) == (
        str(repo),
        "",
    )
    assert garnish("quest", "check", "q1").code == garnish("quest", "done", "q1").code == 0


def test_here_takes_this_checkout_with_head_as_the_base(home, repo):
    assert started(home, "q1", "cmd:true", "--here") == repo
    commit(repo, {"app.txt": "two\n"})
    assert [file["path"] for file in succeeds("quest", "diff", "q1")["files"]] == ["app.txt"]
    assert "commit the change yourself" in refused("quest", "land", "q1")
    succeeds("quest", "abandon", "q1")
    assert (repo / "app.txt").read_text() == "two\n"


def test_a_workspace_that_was_removed_is_made_again_from_its_branch(home, repo):
    commit(folder := started(home), {"app.txt": "two\n"})
    succeeds("quest", "diff", "q1")
    shutil.rmtree(folder)
    assert "not ready" in refused("quest", "loop", "q1", "--", "true")
    succeeds("quest", "start", "q1")
    assert (folder / "app.txt").read_text() == "two\n"


def test_a_tick_covers_the_change_as_it_then_was(home):
    folder = started(home, gates=[toggle("review")])

    def state():
        return succeeds("quest", "view", "q1")["runtime"]["states"]["review"]

    edit(folder, {"app.txt": "two\n"})
    succeeds("quest", "gate-toggle", "q1", "review")
    git(folder, "commit", "-qam", "The same change")
    assert state() == "ticked"
    edit(folder, {"more.txt": "x"})
    assert state() == "stale" and "review is stale" in refused("quest", "land", "q1")
    assert succeeds("quest", "gate-toggle", "q1", "review")["checked"] and state() == "ticked"
