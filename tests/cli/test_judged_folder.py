"""Every front end judges a quest in the same folder, and a verdict counts only for its content."""

import json
from pathlib import Path

import pytest

from tests.support.cli import garnish, refused, succeeds
from tests.support.world import auto, git, make_repo, write

pytestmark = pytest.mark.usefixtures("repo")


@pytest.fixture(autouse=True)
def quest(home):
    write(home, project="shop", gates=[auto("g", "cmd:! grep -rqs bad --include=*.txt .")])


@pytest.fixture
def feature(repo, tmp_path):
    git(repo, "worktree", "add", "-q", tmp_path / "feature")
    return tmp_path / "feature"


@pytest.fixture
def at(monkeypatch):
    def at(folder, *arguments, run=garnish):
        monkeypatch.chdir(folder)
        return run("quest", *arguments)

    return at


def folder_of(result):
    return Path(result.json["results"][0]["folder"])


def test_the_callers_checkout_then_the_last_checked_then_the_remembered(repo, feature, at):
    outside = repo.parent
    assert "--cwd" in at(outside, "check", "q1", run=refused)
    visited = (repo, outside, feature, outside)
    assert [folder_of(at(cwd, "check", "q1")) for cwd in visited] == [repo, repo, feature, feature]
    git(repo, "worktree", "remove", feature)
    assert folder_of(at(outside, "check", "q1")) == repo


def test_a_pass_in_one_worktree_does_not_count_for_other_code(repo, feature, at):
    at(repo, "check", "q1")
    assert at(feature, "view", "q1").json["runtime"]["states"] == {"g": "pass"}
    (feature / "app.txt").write_text("bad")
    runtime = at(feature, "view", "q1").json["runtime"]
    assert "it ran on other code" in runtime["caveats"]["g"]
    assert "g fails" in at(feature, "done", "q1", run=refused)
    assert (runtime["folder"], runtime["branch"]) == (str(feature), "feature")


def test_a_pass_counts_after_its_branch_is_merged(repo, feature, at):
    (feature / "app.txt").write_text("better")
    git(feature, "commit", "-qam", "Improve")
    at(feature, "check", "q1")
    git(repo, "merge", "-q", "feature")
    git(repo, "worktree", "remove", feature)
    assert at(repo, "done", "q1").code == 0


@pytest.mark.parametrize("empty", ["../empty", "empty"])
@pytest.mark.parametrize("caller", [".", ".."])
def test_cwd_is_for_that_call_alone(repo, at, empty, caller):
    (repo / "app.txt").write_text("bad")
    (repo / empty).mkdir()
    assert at(repo, "check", "q1").code == 1
    assert at(repo, "check", "q1", "--cwd", repo / empty).code == 0
    assert "g fails" in at(repo / caller, "done", "q1", run=refused)


def test_a_first_check_elsewhere_does_not_move_the_project_that_one_stands_in(repo, tmp_path, at):
    (tmp_path / "empty").mkdir()
    at(repo, "check", "q1", "--cwd", tmp_path / "empty")
    assert folder_of(at(tmp_path, "check", "q1")) == repo


def test_the_folder_of_an_attached_agent_is_judged_from_anywhere(repo, feature, at, monkeypatch):
    at(repo, "check", "q1")
    (feature / "app.txt").write_text("bad")
    (feature / "deep").mkdir()
    with monkeypatch.context() as agent:
        agent.setenv("GARNISH_SESSION", "s1")
        at(feature / "deep", "attach", "q1")
        at(feature, "detach")
    result = at(repo, "check", "q1")
    assert (result.code, folder_of(result)) == (1, feature)
    assert f"In {feature}:" in at(repo, "check", "q1", "--text").err
    git(repo, "worktree", "remove", "--force", feature)
    assert folder_of(at(repo, "check", "q1")) == repo


def test_an_agent_that_stands_in_another_repository_does_not_move_the_quest(repo, tmp_path, at):
    at(repo, "check", "q1")
    at(unrelated(tmp_path / "blog"), "attach", "q1", "--session", "s1")
    assert folder_of(at(tmp_path, "check", "q1")) == repo


def unrelated(folder):
    make_repo(folder)
    git(folder, "commit", "-q", "--amend", "-m", "Another start")
    return folder


def project_drafted_in(at, folder):
    name = at(folder, "new", "--title", "T").json["quest_id"]
    return succeeds("quest", "view", name)["quest"]["project"]


def test_a_repository_is_known_by_its_history_and_not_by_its_name(repo, feature, tmp_path, at):
    namesake, clone = unrelated(tmp_path / "other/shop"), tmp_path / "elsewhere/shop"
    git(tmp_path, "clone", "-q", repo, clone)
    names = [project_drafted_in(at, each) for each in (repo, feature, clone, namesake, namesake)]
    assert names == ["shop", "shop", "shop", "other/shop", "other/shop"]
    assert [folder_of(at(each, "check", "q1")) for each in (namesake, clone)] == [repo, clone]


@pytest.mark.parametrize("bare", ["blog.git", "blog/.bare"])
def test_a_worktree_of_a_bare_clone_is_named_after_the_clone(repo, tmp_path, at, bare):
    git(tmp_path, "clone", "-q", "--bare", repo, bare)
    git(tmp_path / bare, "worktree", "add", "-q", tmp_path / "main", "main")
    assert project_drafted_in(at, tmp_path / "main") == "blog"


def test_a_monorepos_subfolder_is_kept_in_every_checkout(home, repo, tmp_path, at):
    (api := repo / "services/api").mkdir(parents=True)
    (api / "app.txt").write_text("good")
    git(repo, "add", ".")
    git(repo, "commit", "-qm", "Add the API")
    git(repo, "worktree", "add", "-q", feature := tmp_path / "feature")
    write(home, "q2", project="api", gates=[auto("g", "cmd:grep -q good app.txt")])
    at(repo, "check", "q2", "--cwd", api)
    assert folder_of(at(repo, "check", "q2")) == api
    assert folder_of(at(feature, "check", "q2")) == feature / "services/api"
    assert [project_drafted_in(at, each) for each in (api, repo)] == ["api", "shop"]


def test_a_folder_remembered_by_name_alone_still_identifies_its_repository(
    home, repo, feature, tmp_path, at
):
    record = {"projects": {"shop": str(repo)}, "version": 1}
    (home / "folders.json").write_text(json.dumps(record))
    assert folder_of(at(unrelated(tmp_path / "other/shop"), "check", "q1")) == repo
    assert folder_of(at(feature, "check", "q1")) == feature
