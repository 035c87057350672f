"""What a careless person or agent does to a workspace must lose no work."""

import os
import subprocess
from pathlib import Path

import pytest

from garnish_tui.board.attempt import Journal, current_attempt, read_attempt
from garnish_tui.board.verdicts import projects
from garnish_tui.git.worktrees import delete_folder
from tests.support.changes import commit, edit, started
from tests.support.cli import garnish, refused, succeeds
from tests.support.mishaps import in_a_child
from tests.support.world import git, make_repo, write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("person")]

FIX, BRANCH = {"app.txt": "two\n"}, "quest/quest-q1"


def files(repo, branch="main"):
    return set(git(repo, "ls-tree", "-r", "--name-only", branch).split("\n"))


def kept(home):
    folder = home / "workspaces/kept/quest-q1"
    return {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if p.is_file()}


def test_what_the_set_up_made_joins_the_change_once_it_is_worked_on(home, repo):
    script = "mkdir -p gen env/lib; touch gen/a gen/b notes env/pyvenv.cfg"
    edit(repo, {".garnish.yml": f"setup: {script}\n"})
    edit(started(home), {**FIX, "gen/a": "edited", "gen/new": "x", "env/lib/package": "x"})
    succeeds("quest", "land", "q1")
    assert files(repo) == {"app.txt", "gen/a", "gen/new"}


def test_an_included_secret_never_lands_and_its_edits_are_kept(home, repo):
    edit(repo, {".gitignore": ".env\n", ".worktreeinclude": ".env\n", ".env": "secret"})
    edit(started(home), {**FIX, ".env": "new secret"})
    assert "no commit holds .env" in garnish("quest", "land", "q1").err
    assert (files(repo), kept(home)) == ({"app.txt"}, {".env": "new secret"})


def test_ignored_files_that_someone_wrote_are_kept(home, repo):
    ignored = {".gitignore": "*.local\nbuild/\n", ".garnish.yml": "setup: echo x > made.local\n"}
    commit(repo, ignored)
    edit(started(home), {"new/plan.local": "My plan", "build/out": "x", "object.local": "\0"})
    assert garnish("quest", "abandon", "q1").code == 0
    assert kept(home) == {"new/plan.local": "My plan", "build/out": "x", "object.local": "\0"}


@pytest.mark.parametrize("command", ["land", "abandon"])
def test_a_rebase_that_stopped_midway_is_neither_landed_nor_removed(home, repo, command):
    commit(folder := started(home), FIX)
    commit(folder, {"later": "x"})
    subprocess.run(["git", "rebase", "-x", "false", "main"], cwd=folder, capture_output=True)
    assert "a rebase is under way" in refused("quest", command, "q1") and folder.exists()


def test_a_branch_that_the_agent_left_is_kept_and_named(home, repo):
    commit(folder := started(home), {"first try": "x"})
    git(folder, "switch", "-qc", "second-try", "main")
    edit(folder, FIX)
    assert f"the branch {BRANCH} is kept" in garnish("quest", "land", "q1").err
    assert "first try" in files(repo, BRANCH) - files(repo)


def test_a_workspace_on_the_target_itself_does_not_land(home, repo):
    folder = started(home)
    git(repo, "switch", "-q", "--detach")
    git(folder, "switch", "-q", "main")
    edit(folder, FIX)
    assert "is on main itself" in refused("quest", "land", "q1")


def test_a_branch_that_the_person_has_checked_out_is_not_moved_under_them(home, repo):
    git(folder := started(home), "switch", "-q", "--detach")
    edit(folder, FIX)
    git(repo, "switch", "-q", BRANCH)
    assert "is checked out in" in refused("quest", "abandon", "q1")
    assert git(repo, "status", "--porcelain") == "" and folder.exists()


def test_stashed_work_is_no_change_and_is_pointed_out(home, repo):
    edit(folder := started(home, check="cmd:true"), FIX)
    git(folder, "stash", "-q")
    assert "The change is empty" in refused("quest", "land", "q1")
    assert f"kept on the branch {BRANCH}-stash-0" in garnish("quest", "land", "q1", "--force").err
    assert git(repo, "stash", "list") == ""
    git(repo, "stash", "apply", f"{BRANCH}-stash-0")
    assert (repo / "app.txt").read_text() == "two\n"


def test_abandoning_keeps_what_is_only_staged(home, repo):
    edit(folder := started(home), FIX)
    git(folder, "add", ".")
    edit(folder, {"app.txt": "three\n"})
    succeeds("quest", "abandon", "q1")
    assert [git(repo, "show", f"{BRANCH}~{n}:app.txt") for n in (0, 1)] == ["three", "two"]


@pytest.mark.parametrize("setting", ["user.useConfigOnly", "commit.gpgSign"])
def test_a_person_who_cannot_commit_is_told_and_can_still_abandon(home, repo, setting):
    if setting.startswith("user"):
        git(repo, "config", "--global", "--remove-section", "user")
    git(repo, "config", "gpg.program", "false")
    git(repo, "config", setting, "true")
    edit(started(home), FIX)
    assert "check user.name" in refused("quest", "land", "q1")
    succeeds("quest", "abandon", "q1")
    assert git(repo, "show", f"{BRANCH}:app.txt") == "two"


@pytest.mark.slow
def test_a_quest_that_is_withdrawn_while_its_gates_run_does_not_land(home, repo):
    edit(started(home, check="cmd:env -u GARNISH_SESSION garnish quest withdraw q1"), FIX)
    assert "is a draft" in refused("quest", "land", "q1")
    assert (repo / "app.txt").read_text() == "one\n"


def test_a_landing_that_never_reached_the_target_is_shown_again(home):
    work = commit(started(home), FIX)
    read_attempt(home, "q1").with_landing(journal=Journal(commit=work))
    assert current_attempt(home, "q1").landing.journal == Journal()


def test_a_monorepo_folder_may_be_new_or_get_renamed(home, board, repo):
    (repo / "till").mkdir()
    projects.remember(board, projects.entry_for("shop", "q1"), repo / "till")
    edit(folder := started(home, check="cmd:test -e new"), {"new": "x"})
    succeeds("quest", "land", "q1")
    assert folder.name == "till" and files(repo) == {"app.txt", "till/new"}
    (folder := started(home, "q2")).rename(folder.with_name("counter"))
    assert "counter/new" in files(repo, succeeds("quest", "abandon", "q2")["branch"])


def test_a_sparse_checkout_lands_edits_outside_it_and_deletes_nothing(home, repo):
    commit(repo, {"in/a": "1", "out/b": "1", "out/c": "1"})
    git(repo, "sparse-checkout", "set", "in")
    edit(started(home), {**FIX, "out/b": "2", "out/new": "x"})
    succeeds("quest", "land", "q1")
    assert files(repo) == {"app.txt", "in/a", "out/b", "out/c", "out/new"}
    assert git(repo, "show", "main:out/b") == "2"


def test_symlinked_paths(home, repo, tmp_path, monkeypatch):
    home.mkdir()
    (tmp_path / "link").symlink_to(tmp_path)
    monkeypatch.setenv("GARNISH_HOME", str(tmp_path / "link/home"))
    monkeypatch.chdir(tmp_path / "link/shop")
    edit(folder := started(home), FIX)
    (folder / "outside").symlink_to(repo)
    assert "outside (a link out of the project)" in refused("quest", "land", "q1")
    succeeds("quest", "accept", "q1", "stray-files", "--why", "It is meant.")
    succeeds("quest", "land", "q1")
    assert (repo / "app.txt").read_text() == "two\n" and not folder.exists()


def test_a_link_in_the_place_of_the_workspace_is_not_followed(home, repo, tmp_path):
    (folder := started(home)).rename(tmp_path / "elsewhere")
    folder.symlink_to(repo)
    edit(repo, {"mine": "x"})
    assert "no longer the checkout" in refused("quest", "abandon", "q1")
    assert (repo / "mine").exists() and "mine" not in files(repo, BRANCH)


def test_a_person_who_stands_in_the_workspace_is_told_where_to_go(home, repo, monkeypatch):
    edit(folder := started(home), FIX)
    monkeypatch.chdir(folder)
    result = garnish("quest", "land", "q1")
    assert result.code == 0 and f"cd {repo}" in result.err


def test_read_only_folders_are_removed(tmp_path):
    def as_an_ordinary_user():
        os.chdir(tmp_path)
        if os.getuid() == 0:
            tmp_path.chmod(0o777)
            os.setuid(12345)
        edit(Path("cache"), {"module/file": "x"})
        for path in ("cache/module/file", "cache/module", "cache"):
            Path(path).chmod(0o500)
        delete_folder(Path("cache"))
        return Path("cache").exists()

    assert in_a_child(as_an_ordinary_user) is False


@pytest.fixture
def library(repo, tmp_path):
    git(repo, "config", "--global", "protocol.file.allow", "always")
    git(repo, "submodule", "add", "-q", make_repo(tmp_path / "library"), "lib")
    git(repo, "commit", "-qm", "Add the library")


@pytest.mark.parametrize("work", [edit, commit])
def test_work_in_a_submodule_is_neither_left_behind_nor_removed(home, library, work):
    edit(folder := started(home), FIX)
    work(folder / "lib", FIX)
    assert "the work in lib cannot land" in refused("quest", "land", "q1")
    assert "the work in lib" in refused("quest", "abandon", "q1")


def test_a_submodule_with_no_work_is_no_obstacle(home, library):
    edit(folder := started(home), FIX)
    succeeds("quest", "land", "q1")
    assert not folder.exists()


@pytest.mark.parametrize("is_worktree", [False, True])
def test_a_checkout_in_an_ignored_folder_keeps_the_workspace(home, repo, is_worktree):
    commit(repo, {".gitignore": "scratch/\n"})
    folder = started(home)
    if is_worktree:
        git(folder, "worktree", "add", "-q", "scratch/helper")
    else:
        make_repo(folder / "scratch")
    assert "the work in scratch/" in refused("quest", "abandon", "q1")


def test_the_include_file_as_windows_saves_it(home, repo):
    commit(repo, {".gitignore": ".env\n"})
    edit(repo, {".env": "x"})
    (repo / ".worktreeinclude").write_bytes("  .env\t\r\n# Secrets\r\n".encode("utf-8-sig"))
    assert (started(home) / ".env").exists()
    (repo / ".worktreeinclude").write_bytes(".env".encode("utf-16"))
    write(home, "q2", project="shop")
    assert ".worktreeinclude is not UTF-8" in refused("quest", "start", "q2")


def test_a_tools_cache_is_not_copied_out(home, repo):
    cache = {".tool/.gitignore": "*\n", ".tool/CACHEDIR.TAG": "Signature\n", ".tool/a": "x\n"}
    commit(repo, {".gitignore": ".coverage\n"})
    edit(started(home), cache | {".coverage": "x", "app.txt": "two\n"})
    succeeds("quest", "land", "q1")
    assert not (home / "workspaces" / "kept").exists()
