"""``land: pr`` with the real gh, a stand-in for GitHub, and a remote on disk."""

import shutil
from pathlib import Path

import pytest

from garnish_tui.agents.caller import Caller
from garnish_tui.base.config_values import LoopLimits
from garnish_tui.board.receipt import receipt_of
from garnish_tui.loop import attachment, turn
from garnish_tui.process.job import Job
from tests.support.changes import commit, edit, started
from tests.support.cli import garnish, refused, succeeds
from tests.support.github_api import HOST, REPOSITORY, ci_run, real_gh
from tests.support.world import auto, git, toggle

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("person")]

FIX, BRANCH = {"app.txt": "two\n"}, "quest/quest-q1"
TESTS = auto("tests", "cmd:grep -q two app.txt")


@pytest.fixture(autouse=True)
def github(repo, tmp_path, monkeypatch):
    """The remote has GitHub's address, which git takes to a folder."""
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    commit(repo, {".garnish.yml": "land: pr\n"})
    git(tmp_path, "init", "-q", "--bare", "-b", "main", "remote.git")
    git(repo, "remote", "add", "disk", tmp_path / "remote.git")
    git(repo, "push", "-qu", "disk", "main")
    with real_gh(repo, monkeypatch) as github:
        git(repo, "remote", "remove", "origin")
        git(repo, "remote", "set-url", "disk", REPOSITORY)
        git(repo, "config", f"url.{tmp_path}/remote.git.insteadOf", REPOSITORY)
        github.remote = tmp_path / "remote.git"
        yield github


@pytest.fixture
def teammate(github, tmp_path):
    def pushes(branch, files):
        git(tmp_path, "clone", "-q", "-b", branch, github.remote, "theirs")
        made = commit(tmp_path / "theirs", files)
        git(tmp_path / "theirs", "push", "-q")
        return made

    return pushes


def status():
    return succeeds("quest", "view", "q1")["quest"]["status"]


def proposed(home, **fields):
    edit(folder := started(home, **fields), FIX)
    succeeds("quest", "land", "q1")
    return folder


def test_from_opening_to_turning_in(home, repo, github):
    gates = [TESTS, auto("ci", "github:checks"), toggle("read", before="pr"), toggle("announce")]
    edit(folder := started(home, gates=gates, title="--web `now`"), FIX)
    before = git(repo, "rev-parse", "main")
    assert ": read is not ticked." in refused("quest", "land", "q1") and not github.pulls
    succeeds("quest", "gate-toggle", "q1", "read")
    answer = succeeds("quest", "land", "q1")
    (pull,) = github.pulls
    assert (answer["pull_request"], pull["title"]) == (pull["url"], "--web `now`")
    for words in ("Reach the goal.", "[x] `tests`: pass", "[x] `read`", "[ ] `ci`: due"):
        assert words in pull["body"]
    facts = git(github.remote, "log", "-1", "--format=%H|%an|%P", pull["headRefName"])
    assert facts == f"{answer['commit']}|tester|{before}"
    assert git(folder, "status", "--porcelain") == "" and git(repo, "rev-parse", "main") == before
    assert "stays active until" in garnish("quest", "land", "q1", "--text").out
    merge = github.squash(pull)
    github.checks[answer["commit"]] = [ci_run("build", "SUCCESS")]
    assert ": announce is not ticked." in refused("quest", "land", "q1") and status() == "active"
    succeeds("quest", "gate-toggle", "q1", "announce")
    assert succeeds("quest", "land", "q1")["commit"] == merge == git(repo, "rev-parse", "HEAD")
    assert (status(), folder.exists(), len(github.pulls)) == ("done", False, 1)
    assert git(repo, "branch", "--list", "quest/*") == git(repo, "status", "--porcelain") == ""


def test_it_is_judged_with_the_remote_target(home, github, teammate):
    edit(started(home, check="cmd:! test -e theirs"), FIX)
    teammate("main", {"theirs": ""})
    assert "tests fails once merged" in refused("quest", "land", "q1")
    assert git(github.remote, "branch", "--list", "quest/*") == ""
    succeeds("quest", "land", "q1", "--force")
    assert "[ ] `tests`: **fail, and overridden**" in github.pulls[0]["body"]


def test_new_work_goes_to_the_same_pull_request_even_after_a_rewrite(home, github):
    folder = proposed(home)
    first = git(folder, "rev-parse", "HEAD")
    edit(folder, {"app.txt": "two and more\n"})
    git(folder, "commit", "-qa", "--amend", "-m", "Rewritten")
    second = succeeds("quest", "land", "q1")["commit"]
    (pull,) = github.pulls
    assert git(github.remote, "show", f"{BRANCH}:app.txt") == "two and more"
    assert first in git(github.remote, "rev-list", BRANCH) and second[:7] in pull["remarks"][0]


def test_a_reviewers_commit_is_never_overwritten(home, github, teammate):
    folder = proposed(home)
    theirs = teammate(BRANCH, {"suggestion": ""})
    edit(folder, {"more": ""})
    assert f"disk/{BRANCH} has commits that the workspace lacks" in refused("quest", "land", "q1")
    assert git(github.remote, "rev-parse", BRANCH) == theirs
    git(folder, "merge", "-q", f"disk/{BRANCH}")
    succeeds("quest", "land", "q1")
    assert {"more", "suggestion"} <= set(
        git(github.remote, "ls-tree", "--name-only", BRANCH).split()
    )


def test_what_was_merged_is_judged_with_the_reviewers_commits(home, github, teammate):
    folder = proposed(home, gates=[TESTS, auto("merged", "github:pr-merged")])
    teammate(BRANCH, {"app.txt": "three\n"})
    github.squash(github.pulls[0])
    assert "tests fails" in refused("quest", "land", "q1")
    assert succeeds("quest", "land", "q1", "--force")["override"]["gates"] == ["tests fails"]
    assert not folder.exists()


def test_a_closed_one_says_so_and_a_new_start_opens_another(home, github):
    proposed(home)
    github.pulls[0]["state"] = "CLOSED"
    assert "pull/1 was closed" in refused("quest", "land", "q1") and status() == "active"
    assert garnish("quest", "abandon", "q1").code == garnish("quest", "start", "q1").code == 0
    assert succeeds("quest", "land", "q1")["pull_request"].endswith("pull/2")


@pytest.mark.parametrize("later", [{"late": "x"}, {"extra": None}])
def test_work_that_the_pull_request_lacks_is_kept(home, github, later):
    edit(folder := started(home), {**FIX, "extra": "x"})
    succeeds("quest", "land", "q1")
    github.squash(github.pulls[0])
    edit(folder, later)
    assert "is kept" in garnish("quest", "land", "q1").err and status() == "done"
    assert git(folder, "status", "--porcelain").endswith(*later)


def test_later_work_can_mend_a_merge_that_fails(home, github, teammate):
    folder = proposed(home, check="cmd:test -e mended || { grep two app.txt && ! test -e theirs; }")
    teammate("main", {"theirs": ""})
    github.squash(github.pulls[0])
    edit(folder, {"mended": ""})
    assert garnish("quest", "land", "q1").json["pull_request"].endswith("pull/2")
    github.squash(github.pulls[1])
    assert garnish("quest", "land", "q1").code == 0 and not folder.exists()


def test_the_persons_edits_keep_their_target_from_following(home, repo, github):
    proposed(home)
    github.squash(github.pulls[0])
    edit(repo, {"app.txt": "mine"})
    assert "your main is behind disk" in garnish("quest", "land", "q1").err
    assert (status(), (repo / "app.txt").read_text()) == ("done", "mine")


def test_the_persons_unpushed_commits_are_not_published(home, repo, github):
    commit(repo, {"private": "x"})
    edit(started(home), FIX)
    assert "push main first" in refused("quest", "land", "q1")
    assert git(github.remote, "branch", "--list", "quest/*") == ""


def test_one_that_is_open_already_is_taken_over(home, github):
    head = commit(started(home), FIX)
    succeeds("quest", "diff", "q1")
    git(Path(), "push", "-q", "disk", BRANCH)
    pull = github.open_pull(BRANCH, head)
    assert succeeds("quest", "land", "q1")["pull_request"] == pull["url"] and len(github.pulls) == 1


def test_a_refused_push_can_be_repeated_without_a_second_commit(home, repo, github):
    (hook := repo / ".git/hooks/pre-push").write_text("#!/bin/sh\necho not today >&2; exit 1\n")
    hook.chmod(0o755)
    edit(started(home), FIX)
    assert "not today" in refused("quest", "land", "q1") and not github.pulls
    hook.unlink()
    succeeds("quest", "land", "q1")
    assert git(github.remote, "rev-list", "--count", f"main..{BRANCH}") == "1"


def test_after_rebase_and_merge_the_base_is_the_target_before_it(home, board, github, teammate):
    commit(folder := started(home), FIX)
    commit(folder, {"notes": "x"})
    succeeds("quest", "land", "q1")
    before = teammate("main", {"theirs": ""})
    github.rebase(github.pulls[0])
    succeeds("quest", "land", "q1")
    assert receipt_of(board.load("q1")).base == before


@pytest.mark.parametrize(("name", "setting"), [("origin", ""), ("mine", "remote.pushDefault")])
def test_the_branch_goes_to_the_fork(home, repo, github, tmp_path, name, setting):
    git(tmp_path, "clone", "-q", "--bare", github.remote, fork := tmp_path / "fork.git")
    github.forks["me"] = fork
    git(repo, "remote", "add", name, f"http://{HOST}/me/shop")
    git(repo, "config", f"url.{fork}.insteadOf", f"http://{HOST}/me/shop")
    if setting:
        git(repo, "config", setting, name)
    proposed(home, gates=[TESTS, auto("merged", "github:merged")])
    assert git(fork, "show", f"{BRANCH}:app.txt") == "two"
    assert git(github.remote, "branch", "--list", "quest/*") == ""
    github.squash(github.pulls[0])
    succeeds("quest", "land", "q1")
    assert status() == "done"


def test_a_looped_agent_gets_its_pull_request_once_the_gates_before_it_hold(home, board, github):
    def end_turn():
        return turn.judge_turn(board, "s1", LoopLimits(), Job())

    folder = started(
        home,
        gates=[auto("ci", "github:checks"), auto("tests", "cmd:grep -q two app.txt", before="pr")],
    )
    github.open_pull(BRANCH, "1" * 40, state="MERGED", mergedAt="2020-01-01T00:00:00Z")
    attachment.attach(board, "q1", "s1")
    board.caller = Caller("s1")
    commit(folder, {"notes": "x"})
    assert "no pull request yet, since tests fails" in end_turn().feedback
    edit(folder, FIX)
    assert "commit the rest" in end_turn().feedback and len(github.pulls) == 1
    github.checks[commit(folder, FIX)] = [ci_run("build", "SUCCESS")]
    assert "every auto gate passes" in end_turn().summary
    assert len(github.pulls) == 2 and "Reach the goal." in github.pulls[1]["body"]


def hook(repo, name, line):
    (path := repo / ".git/hooks" / name).write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)


def test_the_commit_hooks_run_and_the_message_gives_the_title(home, repo, github, sandbox):
    hook(repo, "pre-commit", "echo two, tidy > app.txt; git add app.txt")
    hook(repo, "commit-msg", 'grep -q ^fix: "$1" || { echo no type; exit 1; }')
    edit(folder := started(home), FIX)
    assert "no type" in refused("quest", "land", "q1") and not github.pulls
    succeeds("quest", "land", "q1", "--message", "fix: count\n\nAt last.")
    assert github.pulls[0]["title"] == "fix: count"
    assert git(github.remote, "show", f"{BRANCH}:app.txt") == "two, tidy"
    assert git(folder, "status", "--porcelain") == ""


def test_nothing_unfit_is_pushed_for_an_agent(home, repo, github, monkeypatch, sandbox):
    folder = started(home, check="github:checks")
    monkeypatch.setenv("GARNISH_SESSION", "s1")
    commit(folder, {".env": "TOKEN=made-up\n"})
    commit(folder, {".env": None, **FIX})
    assert "would publish .env" in garnish("quest", "check", "q1").out
    git(folder, "reset", "-q", "--hard", "main")
    commit(folder, FIX)
    hook(repo, "pre-push", "echo not today; exit 1")
    assert "not today" in garnish("quest", "check", "q1").out
    assert git(github.remote, "branch", "--list", "quest/*") == ""
    hook(repo, "pre-push", "true")
    garnish("quest", "check", "q1")
    assert len(github.pulls) == 1


def test_a_commit_that_was_taken_off_the_target_is_not_published(home, repo, github):
    commit(repo, {"private": "x"})
    edit(started(home), FIX)
    git(repo, "reset", "-q", "--hard", "HEAD~")
    assert "taken off main" in refused("quest", "land", "q1")


def test_a_confined_agent_with_no_login_gets_it_merged(home, github, teammate, sandbox):
    def loop(script):
        return garnish("quest", "loop", "q1", "--max-iters", "1", "--", "sh", "-c", script)

    started(home, check="github:merged")
    loop('test -z "$GH_TOKEN" && echo two > app.txt && git commit -qam Two')
    assert git(github.remote, "show", f"{BRANCH}:app.txt") == "two"
    teammate(BRANCH, {"app.txt": "three\n"})
    github.squash(github.pulls[0])
    loop("true")
    assert len(github.pulls) == 1


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")
def test_lfs_files_are_uploaded_with_the_branch(home, repo, github):
    git(repo, "lfs", "install", "--local")
    git(repo, "config", "lfs.url", f"file://{github.remote}")
    edit(started(home), {**FIX, ".gitattributes": "*.bin filter=lfs -text\n", "a.bin": "large"})
    succeeds("quest", "land", "q1", "--force")
    assert [path.read_text() for path in github.remote.glob("lfs/objects/*/*/*")] == ["large"]


def test_a_stack_gets_one_pull_request_after_the_other(home, repo, github):
    edit(started(home), FIX)
    succeeds("quest", "prove", "q1")
    edit(started(home, "q2", "cmd:test -e more", depends_on=["q1"]), {"more": ""})
    succeeds("quest", "prove", "q2")
    succeeds("quest", "land", "q1")
    assert "builds on q1" in refused("quest", "land", "q2")
    merged = github.squash(github.pulls[0])
    succeeds("quest", "land", "q1")
    assert succeeds("quest", "view", "q2")["runtime"]["proof"] == "proven"
    pushed = succeeds("quest", "land", "q2")["commit"]
    assert git(
        github.remote, "log", "--format=%an", "--name-only", f"{merged}..{pushed}"
    ).split() == [
        "tester",
        "more",
    ]
