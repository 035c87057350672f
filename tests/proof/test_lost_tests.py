"""A recheck notices gates that pass only because the quest's tests are gone."""

import pytest

from tests.support.changes import commit, edit, started
from tests.support.cli import garnish, succeeds
from tests.support.world import git

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("person")]

GATE = "cmd:for t in tests/*.sh; do sh $t || exit 1; done"
TEST, OLD = "grep -qs two app.txt other.txt\n", {"app.txt": "one\n"}


@pytest.mark.parametrize(
    ("later", "holds"),
    [
        (OLD, False),
        ({}, False),
        ({"app.txt": "three\n"}, False),
        ({"tests/moved.sh": TEST}, True),
        ({"tests/new.sh": "grep -q deux app.txt\n", "app.txt": "deux\n"}, True),
        ({**OLD, "other.txt": "two\n", "tests/moved.sh": TEST}, True),
    ],
    ids=["reverted", "deleted", "rewritten", "moved", "evolved", "done otherwise"],
)
def test_after_its_test_file_has_gone(home, repo, later, holds):
    commit(repo, {"tests/old.sh": "true\n"})
    edit(started(home, check=GATE), {"app.txt": "two\n", "tests/new.sh": TEST})
    succeeds("quest", "land", "q1")
    git(repo, "rm", "-q", "tests/new.sh")
    commit(repo, later, "Later work")
    report = garnish("quest", "recheck").json
    assert report["held" if holds else "regressed"] == ["q1"], report
    if not holds:
        assert "proved is gone from main" in garnish("quest", "view", "q1", "--text").out
        assert report["regressions"]["q1"]["commits"][0].endswith("Later work")


def test_a_change_that_turned_nothing_green_holds_until_it_is_taken_out(home, repo):
    edit(started(home, check="cmd:true", refactor=True), {"app.txt": "two\n"})
    succeeds("quest", "land", "q1")
    assert garnish("quest", "recheck").json["held"] == ["q1"]
    git(repo, "revert", "--no-edit", "HEAD")
    assert garnish("quest", "recheck").json["regressed"] == ["q1"]
