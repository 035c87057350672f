"""Which local code a pull request proves."""

import pytest

from tests.support.cli import garnish, refused, succeeds
from tests.support.gh import scripted_gh
from tests.support.world import auto, git, write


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
