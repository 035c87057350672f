"""Only what was approved is proven, and a receipt says no more than it may."""

import json

import pytest

from garnish_tui.board.board import Board
from garnish_tui.board.edit import elements
from quests_store.folder import read
from quests_store.page import render
from quests_store.places import OBJECTIVE
from tests.support.changes import commit, edit, started
from tests.support.cli import garnish, succeeds
from tests.support.world import auto, toggle, write

pytestmark = pytest.mark.usefixtures("person", "repo")


def outside(home, **changes):
    """Edit the quest as another program would."""
    path = Board(home).folder.find("q1")
    quest = read(path).replace(**changes)
    path.write_text(render(quest) if path.suffix == ".html" else json.dumps(quest.to_dict()))


def refusal():
    result = garnish("quest", "done", "q1")
    assert result.code == 1
    return result.err


def runtime():
    return succeeds("quest", "view", "q1")["runtime"]


@pytest.fixture
def in_place(home):
    write(home, gates=[auto("tests", "cmd:true")])
    succeeds("quest", "approve", "q1")
    succeeds("quest", "check", "q1")


@pytest.mark.parametrize(
    "change", [{"gates": []}, {"scope": ["src"]}, {"refactor": True}, {"summary": "Less."}]
)
def test_a_change_from_outside_stops_a_turn_in_until_it_is_approved(home, in_place, change):
    outside(home, **change)
    assert "plan-changed" in refusal()
    assert garnish("quest", "approve", "q1").code == 0
    assert succeeds("quest", "done", "q1")["status"] == "done"


def test_triage_and_a_persons_own_edit_stay_approved(home, in_place):
    outside(home, priority="high", labels=["soon"])
    board = Board(home)
    elements.change(board, "q1", board.load("q1"), OBJECTIVE, {"summary": "Mine."})
    assert succeeds("quest", "done", "q1")["status"] == "done"


def test_an_acceptance_lasts_until_the_next_change(home, in_place):
    outside(home, summary="Less.")
    succeeds("quest", "accept", "q1", "plan-changed", "--why", "Agreed.")
    outside(home, summary="Still less.")
    assert "plan-changed" in refusal()
    outside(home, summary="Less.")
    assert garnish("quest", "done", "q1").json["status"] == "done"


def test_approving_again_needs_no_new_proof(home):
    edit(started(home), {"app.txt": "two"})
    outside(home, summary="Less.")
    assert not garnish("quest", "prove", "q1").json["proven"]
    assert runtime()["proof"] == "findings"
    succeeds("quest", "approve", "q1")
    assert runtime()["proof"] == "proven"


@pytest.mark.parametrize("gate", [auto("tests", "cmd:false"), toggle("read")])
def test_a_receipt_does_not_speak_for_a_gate_that_it_never_ran(home, in_place, gate):
    succeeds("quest", "done", "q1")
    assert runtime()["receipt"] == "verified"
    outside(home, gates=[gate])
    assert runtime()["receipt"] == "outdated"
    words = f"Not proven: the receipt did not judge {gate['name']}."
    assert words in garnish("quest", "view", "q1", "--text").out
    assert words in render(Board(home).load("q1"))


def test_a_receipt_has_nothing_that_a_gate_printed(home, repo):
    (repo / "check.sh").write_text("echo 3 passed in 1s; echo on hunter2\n")
    write(home, gates=[auto("tests", "cmd:sh check.sh")])
    succeeds("quest", "approve", "q1")
    succeeds("quest", "check", "q1")
    succeeds("quest", "done", "q1")
    receipt = Board(home).load("q1").extra["proof"]
    assert receipt["gates"][0]["story"] == "3 passed"
    assert "hunter2" not in json.dumps(receipt)


def test_a_finding_shows_a_gates_words_here_but_not_in_the_receipt(home, repo):
    commit(repo, {"test.sh": "grep -q one app.txt || { echo Error: hunter2; exit 1; }\n"})
    folder = started(home, check="cmd:sh test.sh")
    edit(folder, {"app.txt": "two", "test.sh": "grep -q two app.txt\n"})
    assert "hunter2" in garnish("quest", "prove", "q1").json["findings"][0]["summary"]
    succeeds("quest", "accept", "q1", "old-tests-fail", "--why", "It is two now.")
    assert garnish("quest", "land", "q1").code == 0
    receipt = Board(home).load("q1").extra["proof"]
    assert receipt["findings"][0]["summary"] == "tests fails with its old tests and settings."
    assert "hunter2" not in json.dumps(receipt)
