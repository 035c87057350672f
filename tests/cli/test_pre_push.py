"""The hook in the guide, as it is printed there, guarding real pushes."""

import re
import subprocess

import pytest

from tests.support.cli import succeeds
from tests.support.world import ROOT, auto, git, toggle, write

QUEST = "quest-1781000000"


@pytest.fixture(autouse=True)
def hook(home, repo, tmp_path):
    guide = (ROOT / "docs/guide/pull-requests.md").read_text()
    path = repo / ".git/hooks/pre-push"
    path.parent.mkdir(exist_ok=True)
    path.write_text(re.search(r"```sh\n(#!/bin/sh\n.*?)```", guide, re.DOTALL)[1])
    path.chmod(0o755)
    git(tmp_path, "init", "-q", "--bare", "remote")
    git(repo, "remote", "add", "origin", tmp_path / "remote")


def guard(home, *more):
    gates = [auto("a", "cmd:grep -q one app.txt", before="pr"), auto("later", "cmd:false"), *more]
    write(home, QUEST, project="shop", gates=gates)


def refusal(folder, *refs):
    with pytest.raises(subprocess.CalledProcessError) as stopped:
        git(folder, "push", "origin", *refs)
    return stopped.value.stdout


def test_toggles_count_and_a_clean_checkout_keeps_its_ignored_files(home, repo):
    (repo / ".git/info").mkdir(exist_ok=True)
    (repo / ".git/info/exclude").write_text("installed\n")
    (repo / "installed").touch()
    guard(home, toggle("b", before="pr"), auto("c", "cmd:test -e installed", before="pr"))
    assert "b is not ticked" in refusal(repo, "main")
    succeeds("quest", "gate-toggle", QUEST, "b")
    git(repo, "push", "origin", "main")


def test_the_pushed_commit_is_judged_and_not_the_working_tree(home, repo):
    guard(home)
    (repo / "app.txt").write_text("broken\n")
    git(repo, "push", "origin", "main")
    git(repo, "commit", "-qam", "Break it")
    (repo / "app.txt").write_text("one, mended but not committed\n")
    assert "✗ a" in refusal(repo, "main")
    assert (repo / "app.txt").read_text() == "one, mended but not committed\n"
    assert len(git(repo, "worktree", "list").splitlines()) == 1


def test_every_pushed_branch_is_judged_from_a_linked_worktree(home, repo, tmp_path):
    guard(home)
    git(repo, "branch", "good")
    git(repo, "worktree", "add", "-q", "--detach", linked := tmp_path / "linked")
    (repo / "app.txt").write_text("broken\n")
    git(repo, "commit", "-qam", "Break it")
    (linked / "notes.txt").touch()
    git(linked, "add", "notes.txt")
    assert re.findall("[✓✗] a", refusal(linked, "good", "main")) == ["✓ a", "✗ a"]
    assert git(linked, "status", "--porcelain") == "A  notes.txt"


def test_a_deletion_goes_through_while_the_gates_fail(home, repo):
    guard(home, toggle("b", before="pr"))
    git(repo, "push", "--no-verify", "origin", "main:old")
    git(repo, "push", "origin", ":old")
    assert git(repo, "ls-remote", "origin") == ""
