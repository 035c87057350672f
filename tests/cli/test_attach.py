import json

import pytest

from tests.support.cli import garnish, refused, spawn, succeeds
from tests.support.world import write


def test_briefs_are_text_unless_json_is_asked_for(home):
    write(home)
    text = garnish("quest", "brief", "q1").out
    assert text.startswith("# Quest q1: Quest q1\n")
    assert succeeds("quest", "brief", "q1", "--json") == {"quest_id": "q1", "brief": text[:-1]}
    assert garnish("quest", "brief", "--authoring").out.startswith("# Writing a quest")
    assert "not both" in refused("quest", "brief", "q1", "--authoring", code=2)
    assert "Give a quest's ID" in refused("quest", "brief", code=2)


def test_a_session_attaches_reads_its_brief_and_detaches(home, monkeypatch):
    write(home)
    monkeypatch.setenv("GARNISH_SESSION", "s1")
    assert "on no quest" in refused("quest", "brief")
    assert succeeds("quest", "attach", "q1") == {"quest_id": "q1", "session_id": "s1"}
    assert succeeds("quest", "brief", "--json")["quest_id"] == "q1"
    assert succeeds("quest", "view", "q1")["runtime"]["sessions"] == ["s1"]
    assert succeeds("quest", "detach") == {"quest_id": "q1", "session_id": "s1"}
    assert "not on a quest" in refused("quest", "detach")


def test_attaching_takes_a_session_and_an_active_quest(home):
    write(home, status="wip")
    for command in (["attach", "q1"], ["detach"], ["next", "--attach"], ["detach", "--session="]):
        assert "--session" in refused("quest", *command, code=2)
    assert "approve" in refused("quest", "attach", "q1", "--session", "s1")


def test_next_skips_drafts_and_taken_quests(home):
    write(home, "draft", status="wip")
    write(home)
    assert succeeds("quest", "next") == {"quest_id": "q1", "title": "Quest q1"}
    assert succeeds("quest", "next", "--attach", "--session", "s1")["session_id"] == "s1"
    assert "no quest is ready" in refused("quest", "next")
    succeeds("quest", "detach", "--session", "s1")
    assert succeeds("quest", "next")["quest_id"] == "q1"


def test_a_session_can_leave_a_deleted_quest(home):
    write(home)
    succeeds("quest", "attach", "q1", "--session", "s1")
    succeeds("quest", "delete", "q1")
    assert succeeds("quest", "detach", "--session", "s1")["quest_id"] == "q1"


@pytest.mark.slow
def test_ten_racing_agents_get_ten_different_quests(home):
    ids = {write(home, f"q{n}").id for n in range(10)}
    racers = [spawn("quest", "next", "--attach", "--session", f"s{n}") for n in range(10)]
    answers = [racer.communicate(timeout=60) for racer in racers]
    assert [err for _, err in answers] == [""] * 10
    assert {json.loads(out)["quest_id"] for out, _ in answers} == ids
