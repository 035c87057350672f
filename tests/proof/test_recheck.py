import shutil

import pytest

from garnish_tui.board.board import Board
from garnish_tui.board.catalog.catalog import Catalog
from garnish_tui.board.catalog.needs_you import NeedsYou
from tests.support.changes import commit, edit, started
from tests.support.cli import garnish, succeeds
from tests.support.world import auto, git, put, write

GATE = "cmd:grep -q two app.txt"
pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("person")]


def land(home):
    edit(started(home, check=GATE), {"app.txt": "two\n"})
    return succeeds("quest", "land", "q1")["commit"]


def recheck(*options):
    result = garnish("quest", "recheck", *options)
    assert result.code == bool(result.json["regressed"] or result.json["errors"]), result
    return result.json


def subjects():
    return [line.partition(" ")[2] for line in recheck()["regressions"]["q1"]["commits"]]


def test_a_regression_names_the_commits_since_it_last_held(home, repo):
    land(home)
    stored = [*home.glob("quests/*.html"), *home.glob("runtime/**/*.json")]
    before = [file.read_bytes() for file in stored]
    commit(repo, {"notes.txt": "a"}, "Add notes")
    commit(repo, {"app.txt": "three\n"}, "Break it")
    assert subjects() == ["Break it", "Add notes"]
    commit(repo, {"app.txt": "two\n"}, "Mend it")
    edit(repo, {"app.txt": "uncommitted\n"})
    assert recheck()["held"] == ["q1"]
    commit(repo, {"app.txt": "four\n"}, "Break it again")
    assert subjects() == subjects() == ["Break it again"]
    assert "1 commit since it last passed" in garnish("quest", "recheck", "--text").out
    assert [file.read_bytes() for file in stored] == before


def test_a_regression_needs_the_person_until_it_holds_or_is_turned_in_again(home, repo):
    def needs():
        catalog = Catalog(Board(home))
        return [need.kind for need in NeedsYou().needs(catalog.read_all())]

    land(home)
    for text, expected in (("three", ["regressed"]), ("two", []), ("four", ["regressed"])):
        commit(repo, {"app.txt": text})
        recheck()
        assert needs() == expected
    succeeds("quest", "approve", "q1")
    garnish("quest", "done", "q1", "--force")
    assert needs() == []


def test_it_judges_the_target_from_any_branch_or_folder(home, repo, tmp_path, monkeypatch):
    land(home)
    git(repo, "switch", "-qc", "experiment")
    commit(repo, {"app.txt": "three\n"})
    monkeypatch.chdir(tmp_path)
    assert recheck()["held"] == ["q1"]


def test_a_shared_command_runs_once_and_an_untrusted_one_never(home, repo, tmp_path):
    log = tmp_path / "log"
    for name in ("q1", "q2"):
        write(home, name, project="shop", status="done", gates=[auto(name, f"cmd:echo a >>{log}")])
    put(home, "q3", project="shop", status="done", gates=[auto("t", f"cmd:echo b >>{log}")])
    result = recheck()
    assert (result["held"], log.read_text()) == (["q1", "q2"], "a\n")
    assert result["skipped"] == {"q3": "its commands are not trusted"}
    assert recheck("--trust")["held"] == ["q1", "q2", "q3"]


def test_unlanded_work_is_no_regression_here_or_elsewhere(home, repo, tmp_path, monkeypatch):
    edit(started(home, check=GATE), {"app.txt": "two\n"})
    succeeds("quest", "prove", "q1")
    garnish("quest", "done", "q1")
    assert recheck()["skipped"] == {"q1": "it is not landed"}
    shutil.copytree(home / "quests", tmp_path / "other" / "quests")
    monkeypatch.setenv("GARNISH_HOME", str(tmp_path / "other"))
    assert "its work is not seen" in recheck("--trust")["skipped"]["q1"]


def test_an_overridden_gate_cannot_regress(home, repo):
    write(home, project="shop", gates=[auto("tests", GATE)])
    garnish("quest", "done", "q1", "--force")
    assert recheck()["skipped"] == {"q1": "no gate of it passed on the code"}


def test_a_set_up_needs_trust_and_its_failure_is_no_regression(home, repo):
    land(home)
    commit(repo, {".garnish.yml": "setup: exit 3\n"})
    assert "not trusted" in recheck()["skipped"]["q1"]
    result = recheck("--trust")
    assert "set-up failed" in result["errors"]["q1"] and not result["regressed"]
