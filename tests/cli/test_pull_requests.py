"""Which local code a pull request proves."""

import json

import pytest

from garnish_tui.git.remote import repository_at
from tests.support.cli import garnish, refused, succeeds
from tests.support.gh import scripted_gh
from tests.support.github_api import ci_run, real_gh
from tests.support.world import auto, git, program, write


def commit(folder, name, text):
    (folder / name).write_text(text)
    git(folder, "add", name)
    git(folder, "commit", "-qm", f"Write {name}")
    return git(folder, "rev-parse", "HEAD")


@pytest.fixture
def pull(repo, tmp_path, monkeypatch):
    """Sets the fields of a green, approved pull request from the branch topic."""
    git(repo, "switch", "-qc", "topic")
    known = {"headRefOid": commit(repo, "app.txt", "two\n"), "reviewDecision": "APPROVED"}
    known |= {"headRefName": "topic", "baseRefName": "main"}
    checks = [{"bucket": "pass"}]
    return lambda **fields: scripted_gh(monkeypatch, tmp_path / "bin", checks, **known | fields)


def state():
    return succeeds("quest", "view", "q1")["runtime"]["states"]["g"]


def checked():
    return garnish("quest", "check", "q1").json["results"][0]["state"]


@pytest.mark.parametrize(
    ("check", "stage"),
    [("pr-approved", "OPEN"), ("checks", "MERGED"), ("merged", "MERGED"), ("merged:7", "MERGED")],
)
def test_a_pull_request_proves_no_later_work_on_its_branch(home, repo, pull, check, stage):
    pull(state=stage)
    write(home, project="shop", gates=[auto("g", f"github:{check}")])
    assert checked() == "pass"
    (repo / "app.txt").write_text("not pushed\n")
    assert (state(), checked()) == ("stale", "stale")
    git(repo, "commit", "-qam", "More")
    assert (state(), checked()) == ("stale", "stale")
    assert "g is stale" in refused("quest", "done", "q1")
    git(repo, "reset", "-q", "--hard", "HEAD~")
    assert state() == "pass"


def test_one_that_was_merged_before_the_quest_counts_only_by_its_number(home, pull):
    pull(state="MERGED", mergedAt="2020-01-01T00:00:00Z")
    write(home, project="shop", gates=[auto("g", "github:merged"), auto("n", "github:merged:7")])
    assert garnish("quest", "check", "q1").json["unmet"] == ["g"]
    assert checked() == "fail"


def test_a_branch_that_was_made_anew_does_not_inherit_one(home, repo, pull):
    write(home, project="shop", gates=[auto("g", "github:merged")])
    pull(state="MERGED", mergeCommit={"oid": git(repo, "rev-parse", "HEAD")})
    git(repo, "branch", "-M", "main")
    git(repo, "switch", "-qc", "topic")
    assert checked() == "fail"


@pytest.mark.parametrize(
    ("url", "repository"),
    [
        ("https://me:token@example.com:8443/acme/shop.js.git/", "example.com/acme/shop.js"),
        ("git@example.com:acme/shop.git", "example.com/acme/shop"),
        ("work:acme/shop", "example.com/acme/shop"),
        ("ssh://git@work:443/acme/shop", "example.com/acme/shop"),
        ("srv/acme/shop", ""),
        ("file:///acme/shop", ""),
    ],
)
def test_the_repository_of_an_address(monkeypatch, tmp_path, url, repository):
    program(monkeypatch, tmp_path / "bin", "ssh", "#!/bin/sh\necho hostname example.com\n")
    assert repository_at(url) == repository


def test_a_named_merge_can_be_someone_elses_work(home, repo, pull):
    pull(state="MERGED", headRefName="theirs", headRefOid="a" * 40)
    write(home, project="shop", gates=[auto("g", "github:merged:7")])
    assert checked() == "pass"
    commit(repo, "app.txt", "mine\n")
    assert succeeds("quest", "done", "q1")["status"] == "done"


def test_a_stored_verdict_that_names_no_digest_is_stale(home, repo, pull):
    pull(state="MERGED")
    write(home, project="shop", gates=[auto("g", "github:merged")])
    stored = {"status": "pass", "check": "github:merged", "tree": "merged", "folder": str(repo)}
    (home / "runtime").mkdir(exist_ok=True)
    (home / "runtime/q1.json").write_text(json.dumps({"gates": {"g": stored}}))
    commit(repo, "app.txt", "later\n")
    assert state() == "stale"
    assert "g is stale" in refused("quest", "done", "q1")


def test_a_forks_main_is_not_the_target(home, repo, pull):
    git(repo, "branch", "-M", "main")
    pull(state="MERGED", headRefName="main")
    write(home, project="shop", gates=[auto("g", "github:merged")])
    git(repo, "remote", "add", "origin", "https://example.com/me/shop.git")
    git(repo, "remote", "add", "upstream", "https://example.com/shop.git")
    assert checked() == "pass"
    git(repo, "update-ref", "refs/remotes/origin/main", commit(repo, "app.txt", "later\n"))
    assert (state(), checked()) == ("stale", "stale")


@pytest.fixture
def github(repo, monkeypatch):
    with real_gh(repo, monkeypatch) as github:
        yield github


@pytest.mark.slow
@pytest.mark.parametrize(("check", "how"), [("merged", "--squash"), ("checks", "--no-ff")])
def test_a_merge_keeps_counting_as_the_target_moves_on(home, repo, github, check, how):
    def pull_new_commit(name):
        git(repo, "update-ref", "refs/remotes/origin/main", commit(repo, name, "theirs\n"))

    before = commit(repo, "before.txt", "theirs\n")
    git(repo, "switch", "-qc", "topic", "HEAD~")
    head = commit(repo, "app.txt", "two\n")
    git(repo, "switch", "-q", "main")
    git(repo, "merge", "-q", "--no-commit", how, "topic")
    git(repo, "commit", "-qm", "Merge")
    merge = git(repo, "rev-parse", "HEAD")
    github.open_pull("topic", head, state="MERGED", mergeCommit={"oid": merge})
    github.checks[head] = [ci_run("unit", "SUCCESS")]
    pull_new_commit("after.txt")
    write(home, project="shop", gates=[auto("g", f"github:{check}")])

    git(repo, "switch", "-q", "topic")
    assert checked() == "pass"
    git(repo, "merge", "-q", "--no-edit", "main")
    assert checked() == "pass"
    git(repo, "switch", "-qC", "main", before)
    assert "g is stale" in refused("quest", "done", "q1")
    git(repo, "merge", "-q", "origin/main")
    assert checked() == "pass"
    (repo / "app.txt").write_text("later work\n")
    assert "g is stale" in refused("quest", "done", "q1")
    git(repo, "commit", "-qam", "Not pushed")
    assert checked() == "stale"
    git(repo, "reset", "-q", "--hard", "origin/main")
    assert checked() == "pass"
    pull_new_commit("much-later.txt")
    assert state() == "pass"
    assert succeeds("quest", "done", "q1")["status"] == "done"
