"""Reading what a quest landed, and taking it back."""

import pytest

from garnish_tui.board.board import Board
from garnish_tui.board.catalog import listing
from garnish_tui.board.catalog.needs_you import NeedsYou
from garnish_tui.landing import revert
from garnish_tui.loop.ready import ready_rows
from tests.support.changes import commit, edit, started
from tests.support.cli import garnish, refused, succeeds
from tests.support.github_api import REPOSITORY, real_gh
from tests.support.world import git, write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("person")]

FIX = {"app.txt": "two\n", "new.txt": "x\n"}


def land(home, folder=None):
    commit(folder or started(home), FIX)
    return succeeds("quest", "land", "q1")["commit"]


def status():
    return succeeds("quest", "view", "q1")["quest"]["status"]


def changed():
    return [file["path"] for file in succeeds("quest", "diff", "q1")["files"]]


def test_a_done_quest_shows_what_it_landed_in_any_clone(home, repo, tmp_path, monkeypatch):
    land(home)
    commit(repo, {"later.txt": "x"})
    assert changed() == [*FIX] and "+two" in garnish("quest", "diff", "q1", "--text").out
    git(repo, "clone", "-q", "--no-local", ".", str(tmp_path / "other"))
    monkeypatch.chdir(tmp_path)
    repo.rename(tmp_path / "gone")
    assert "run this in a clone" in refused("quest", "diff", "q1")
    monkeypatch.chdir(tmp_path / "other")
    assert changed() == [*FIX]


def test_a_reverted_quest_says_so_and_waits_for_a_comment(home, repo):
    def needs_and_ready():
        overview = listing.overview(Board(home))
        needs = NeedsYou().needs(overview)
        return [need.kind for need in needs], [row.key for row in ready_rows(overview)]

    land(home)
    succeeds("quest", "revert", "q1")
    assert needs_and_ready() == (["reverted"], [])
    succeeds("quest", "comment", "add", "q1", "--anchor", "quest", "--body", "It broke the cart.")
    kinds, ready = needs_and_ready()
    assert "reverted" not in kinds and ready == ["q1"]


@pytest.mark.parametrize("method", ["squash", "merge"])
def test_a_landing_is_taken_back_mended_and_landed_again(home, repo, method):
    commit(repo, {".garnish.yml": f"land: {method}\n"})
    land(home)
    before = commit(repo, {"later.txt": "x"})
    git(repo, "switch", "-qc", "elsewhere")
    result = succeeds("quest", "revert", "q1")
    git(repo, "switch", "-q", "main")
    assert result == {"quest_id": "q1", "commit": git(repo, "rev-parse", "main")}
    assert git(repo, "diff", "--name-status", before, "main").split() == [
        "M",
        "app.txt",
        "D",
        "new.txt",
    ]
    assert (status(), changed()) == ("active", [*FIX])
    assert "no landing" in refused("quest", "revert", "q1")
    edit(home / "worktrees/shop/quest-q1", {"new.txt": "mended\n"})
    succeeds("quest", "land", "q1")
    assert git(repo, "diff", "--name-only", before, "main") == "new.txt"


@pytest.mark.parametrize(
    ("obstacle", "words"),
    [
        (lambda home, repo: commit(repo, {"app.txt": "three\n"}, "Go on"), "Go on"),
        (lambda home, repo: edit(repo, {"app.txt": "mine\n"}), "uncommitted work"),
        (lambda home, repo: git(repo, "revert", "--no-edit", "HEAD"), "already"),
        (lambda home, repo: git(repo, "reset", "-q", "--hard", "HEAD^"), "does not have"),
        (lambda home, repo: write(home, "q2", status="done", depends_on=["q1"]), "(q2)"),
    ],
)
def test_a_refusal_changes_nothing(home, repo, obstacle, words):
    land(home)
    obstacle(home, repo)
    refs = git(repo, "for-each-ref")
    assert words in refused("quest", "revert", "q1")
    assert (status(), git(repo, "for-each-ref")) == ("done", refs)


def test_the_commit_goes_through_the_hooks(home, repo):
    landed = land(home)
    edit(repo, {".git/hooks/commit-msg": '#!/bin/sh\ngrep -q TICKET "$1"\n'})
    (repo / ".git/hooks/commit-msg").chmod(0o755)
    assert "commit-msg hook refuses" in refused("quest", "revert", "q1")
    assert (status(), git(repo, "rev-parse", "main")) == ("done", landed)
    succeeds("quest", "revert", "q1", "--message", "TICKET 1: undo it")
    assert git(repo, "log", "-1", "--format=%s") == "TICKET 1: undo it"


def test_other_work_is_not_taken_back_with_work_that_was_merged_by_hand(home, repo):
    edit(started(home), FIX)
    commit(repo, {"theirs.txt": "x"})
    commit(repo, FIX)
    succeeds("quest", "land", "q1")
    assert "merged by hand, among 2 commits" in refused("quest", "revert", "q1")


@pytest.mark.parametrize("button", ["squash", "rebase"])
def test_a_merged_pull_request_is_taken_back_and_proposed_anew(
    home, repo, tmp_path, monkeypatch, button
):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    before = commit(repo, {".garnish.yml": "land: pr\n"})
    git(tmp_path, "init", "-q", "--bare", "-b", "main", remote := tmp_path / "remote.git")
    with real_gh(repo, monkeypatch) as github:
        github.remote = remote
        git(repo, "config", f"url.{remote}.insteadOf", f"{REPOSITORY}.git")
        git(repo, "push", "-qu", "origin", "main")
        commit(started(home), {"new.txt": "first\n"})
        land(home, home / "worktrees/shop/quest-q1")
        getattr(github, button)(github.pulls[0])
        succeeds("quest", "land", "q1")
        assert "push it" in garnish("quest", "revert", "q1").err
        assert (git(repo, "diff", before, "main"), changed()) == ("", [*FIX])
        git(repo, "push", "-q")
        assert succeeds("quest", "land", "q1")["pull_request"] == github.pulls[1]["url"]


def test_an_agent_cannot_revert(home, monkeypatch):
    land(home)
    with monkeypatch.context() as patch:
        patch.setenv("CLAUDECODE", "1")
        assert "person" in refused("quest", "revert", "q1")
    assert status() == "done"


@pytest.mark.parametrize("step", ["_reopen", "without_turn_in", "start"])
def test_the_next_run_completes_one_that_was_cut_off(home, repo, monkeypatch, step):
    def die(*_, **__):
        raise KeyboardInterrupt

    landed = land(home)
    with monkeypatch.context() as patch:
        patch.setattr(revert, step, die)
        assert garnish("quest", "revert", "q1").code
    succeeds("quest", "revert", "q1")
    assert git(repo, "rev-parse", "main^") == landed and (repo / "app.txt").read_text() == "one\n"
    assert (status(), changed()) == ("active", [*FIX])
