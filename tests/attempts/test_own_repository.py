"""A workspace's repository is the agent's to spoil, and the person's is theirs."""

import shutil
import stat
import subprocess
from pathlib import Path

import pytest

from garnish_tui.board import linked_worktree
from garnish_tui.board.workspaces import read_workspace
from garnish_tui.git.folders import borrowed_paths
from tests.support.changes import commit, edit, started
from tests.support.cli import garnish, refused, succeeds
from tests.support.gh import scripted_gh
from tests.support.world import auto, git, make_repo, write

pytestmark = pytest.mark.usefixtures("person")

FIX, BRANCH = {"app.txt": "two\n"}, "quest/quest-q1"


def changed():
    return [file["path"] for file in succeeds("quest", "diff", "q1")["files"]]


def script(path, text):
    edit(path.parent, {path.name: f"#!/bin/sh\n{text}\n"})
    path.chmod(0o755)
    return path


def add_library(repo):
    git(repo, "config", "--global", "protocol.file.allow", "always")
    git(repo, "submodule", "add", "-q", make_repo(repo.parent / "library"), "lib")
    git(repo, "commit", "-qm", "Add the library")


def collect_garbage(repo):
    git(repo, "reflog", "expire", "--expire=now", "--all")
    git(repo, "gc", "-q", "--prune=now")


def test_the_agents_branches_and_settings_change_neither_diff_nor_landing(home, repo):
    before = git(repo, "rev-parse", "main")
    commit(folder := started(home), FIX)
    git(folder, "branch", "-f", "main")
    git(folder, "config", "user.name", "Bot")
    collect_garbage(folder)
    assert changed() == ["app.txt"] and git(folder, "rev-parse", "main") == before
    succeeds("quest", "land", "q1")
    assert git(repo, "log", "-1", "--format=%an %P") == f"tester {before}"
    assert git(repo, "for-each-ref", "--format=%(refname)") == "refs/heads/main"


def test_no_program_that_a_workspace_names_is_run(home, repo, tmp_path):
    add_library(repo)
    gates = [auto("tests", "cmd:true"), auto("tidy", "git:{dirty: true}")]
    edit(folder := started(home, gates=gates), FIX)
    tell = script(tmp_path / "tell", f"touch {tmp_path}/ran; cat")
    for top in (folder, folder / "lib"):
        for key in ("core.fsmonitor", "filter.x.clean", "filter.x.smudge", "diff.external"):
            git(top, "config", key, tell)
        edit(top, {".git/info/attributes": "* filter=x\n"})
        for hook in ("post-index-change", "reference-transaction"):
            script(top / ".git/hooks" / hook, str(tell))
        (top / "app.txt").touch()
    commit(repo, {"later": "x"})
    assert garnish("quest", "check", "q1").code == 0 and changed() == ["app.txt"]
    succeeds("quest", "abandon", "q1")
    assert not (tmp_path / "ran").exists()


def test_an_edit_in_a_submodule_is_still_seen(home, repo):
    add_library(repo)
    edit(started(home, check="git:{clean_tree: true}") / "lib", FIX)
    assert "uncommitted: lib" in garnish("quest", "check", "q1").out


def test_it_has_no_credentials_and_can_push_nowhere(home, repo):
    git(repo, "remote", "add", "origin", "https://me:made-up@example.invalid/shop.git")
    git(repo, "remote", "add", "disk", repo)
    git(repo, "config", "http.extraHeader", "Authorization: made-up")
    folder = started(home)
    assert "made-up" not in git(folder, "config", "--list")
    assert git(folder, "remote", "get-url", "origin") == "https://example.invalid/shop.git"
    for place in ("disk", repo):
        with pytest.raises(subprocess.CalledProcessError):
            git(folder, "push", place, "HEAD:refs/heads/pushed")
    assert repo / ".git/objects" in borrowed_paths(folder)


def test_the_persons_rewrite_and_gc_break_nothing(home, repo):
    commit(repo, {"doomed": "x"})
    git(repo, "tag", "-am", "One", "v1")
    folder = started(home)
    commit(repo, {"also doomed": "y"})
    changed()
    git(folder, "merge", "-q", "main")
    git(repo, "reset", "-q", "--hard", "HEAD~2")
    git(repo, "tag", "-d", "v1")
    git(repo, "branch", "-D", BRANCH)
    collect_garbage(repo)
    git(folder, "fsck", "--full")
    assert git(folder, "describe").startswith("v1-1-")


def test_looking_brings_the_branch_back_unless_the_person_has_it(home, repo):
    first = commit(folder := started(home), FIX)
    changed()
    git(repo, "switch", "-q", BRANCH)
    commit(folder, {"second": "x"})
    changed()
    assert git(repo, "rev-parse", "HEAD") == first
    mine = commit(repo, {"mine": "x"})
    git(repo, "switch", "-q", "main")
    changed()
    assert git(repo, "rev-parse", BRANCH) == mine
    succeeds("quest", "abandon", "q1")
    assert git(repo, "show", f"{BRANCH}:second") and git(repo, "branch", "--contains", mine)


def test_a_landing_reaches_the_other_workspaces(home, repo):
    other = started(home, "q2")
    edit(started(home), FIX)
    landed = succeeds("quest", "land", "q1")["commit"]
    assert git(other, "rev-parse", "main") == landed


def test_a_git_folder_that_leads_to_the_persons_is_refused(home, repo):
    shutil.rmtree((folder := started(home)) / ".git")
    edit(folder, {".git": f"gitdir: {repo}/.git\n"})
    assert "no longer the checkout" in refused("quest", "abandon", "q1")
    assert "no longer a checkout" in garnish("doctor").json["findings"][0]["problem"]


def test_hooks_in_a_folder_of_the_persons_checkout_run_too(home, repo):
    script(repo / "hooks/post-checkout", "touch installed")
    git(repo, "config", "core.hooksPath", repo / "hooks")
    assert (started(home) / "installed").exists()


def test_commits_on_its_other_branches_outlive_it(home, repo):
    folder = started(home)
    git(folder, "switch", "-q", "main")
    on_main = commit(folder, {"a": "x"})
    git(folder, "switch", "-qc", "idea", BRANCH)
    idea = commit(folder, {"b": "x"})
    git(folder, "switch", "-q", BRANCH)
    assert f"{BRANCH}-idea" in garnish("quest", "abandon", "q1").err
    assert all(git(repo, "branch", "--contains", each) for each in (on_main, idea))


def test_a_branch_below_the_name_and_a_target_that_lags(home, repo):
    git(repo, "switch", "-qc", f"{BRANCH}/try")
    commit(repo, {"ahead": "x"})
    git(repo, "switch", "-q", "main")
    git(repo, "branch", "-u", f"{BRANCH}/try")
    write(home, project="shop")
    result = garnish("quest", "start", "q1")
    assert result.json["branch"] == f"{BRANCH}-1" and "main is 1 commit behind" in result.err


def test_it_is_private_and_has_what_a_link_meant(home, repo, tmp_path):
    (home / "worktrees").mkdir(parents=True, mode=0o755)
    commit(repo, {".gitignore": ".env\n", ".worktreeinclude": ".env\n"})
    edit(tmp_path, {"shared.env": "blue"})
    (repo / ".env").symlink_to("../shared.env")
    assert (started(home) / ".env").read_text() == "blue"
    assert stat.S_IMODE((home / "worktrees").stat().st_mode) == 0o700


def test_the_checkout_hook_sets_up_each_checkout_and_its_failure_is_named(home, repo):
    hook = script(repo / ".git/hooks/post-checkout", "exit 141")
    write(home, "q0", project="shop")
    assert "post-checkout hook failed" in refused("quest", "start", "q0")
    script(hook, 'echo "$COMPOSE_PROJECT_NAME" > installed')
    edit(folder := started(home, check="cmd:grep garnish- installed && grep two app.txt"), FIX)
    own = (folder / "installed").read_text()
    succeeds("quest", "prove", "q1")
    succeeds("quest", "land", "q1")
    (clean,) = home.glob("cache/checkouts/*/*/shop/installed")
    assert clean.read_text() != own and not (repo / "installed").exists()


def test_an_agents_commits_are_pushed_for_a_github_gate(home, repo, tmp_path, monkeypatch):
    git(tmp_path, "clone", "-q", "--bare", repo, remote := tmp_path / "remote.git")
    git(repo, "remote", "add", "origin", remote)
    scripted_gh(monkeypatch, tmp_path / "bin")
    work = commit(folder := started(home, check="github:checks"), FIX)
    garnish("quest", "check", "q1")
    assert git(remote, "branch", "--list", BRANCH) == ""
    monkeypatch.setenv("GARNISH_SESSION", "s1")
    garnish("quest", "check", "q1")
    assert git(remote, "rev-parse", BRANCH) == work == git(folder, "rev-parse", f"origin/{BRANCH}")
    git(folder, "commit", "-q", "--amend", "-m", "Other words")
    assert "merge it there first" in garnish("quest", "check", "q1").out
    assert git(remote, "rev-parse", BRANCH) == work


@pytest.mark.parametrize("cut_at", ["", "note_loan", "_complete", "_adopt_submodules"])
def test_a_linked_worktree_is_converted_with_all_its_work(home, repo, monkeypatch, cut_at):
    add_library(repo)
    folder = started(home)
    shutil.rmtree(folder.parent)
    git(repo, "worktree", "add", "-q", folder, BRANCH)
    git(folder, "submodule", "update", "-q", "--init")
    commit(folder, {"committed": "x"})
    edit(folder, {"staged": "only here"})
    git(folder, "add", "staged")
    edit(folder, {**FIX, "staged": "later"})
    before = git(folder, "status", "--short", "--branch")
    if cut_at:
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(linked_worktree, cut_at, lambda *_: 1 / 0)
            linked_worktree.convert(home, read_workspace(home, "q1"))
    assert garnish("quest", "check", "q1").code == 0
    collect_garbage(repo)
    assert (folder / ".git").is_dir() and str(folder) not in git(repo, "worktree", "list")
    assert git(folder, "status", "--short", "--branch") == before
    assert git(folder, "show", ":staged") == "only here"
    assert Path(git(folder / "lib", "rev-parse", "--show-toplevel")) == folder / "lib"
    assert changed() == ["app.txt", "committed", "staged"]


def test_clean_checkouts_that_are_linked_worktrees_are_cleared(home, repo):
    edit(started(home), FIX)
    git(repo, "worktree", "add", "-q", "--detach", old := home / "cache/checkouts/a/2/shop")
    succeeds("quest", "land", "q1")
    assert not old.exists() and len(git(repo, "worktree", "list").splitlines()) == 1
