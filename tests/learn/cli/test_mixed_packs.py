"""Packs that hold both quests and missions, and the warnings of ``pack validate``."""

import json

import pytest

from garnish_tui.board.board import Board
from garnish_tui.learn.play import record_progress
from tests.support.cli import garnish, succeeds
from tests.support.mission import MISSION, ROUTE
from tests.support.mission_files import numbered, write_missions
from tests.support.pack_files import write_pack

NO_AGENT = {"adapters": []}


@pytest.mark.parametrize("about", [{"requires": NO_AGENT, "folder": "ask"}, {}])
def test_a_mission_is_open_at_once_and_opens_the_quest_that_waits_for_it(home, tmp_path, about):

    quests = {"after": {"prereqs": ["tidy-up"]}}
    folder = write_pack(tmp_path / "both", quests, **about)
    write_missions(folder / "labs", MISSION, numbered(902, "Upstairs"))
    added = garnish("pack", "add", folder, "--text")
    assert "1 quest in 1 level and 2 missions in 2 worlds" in added.out
    campaign = record_progress.read_campaign(Board(home))
    assert [campaign.standing(each) for each in ("after", "tidy-up")] == ["locked", "open"]
    assert not campaign.obstacle(campaign.quest("tidy-up"))
    assert not [quest for quest in campaign.open_quests if quest.mission]
    assert garnish("mission", "play", "901", stdin="\n".join(ROUTE) + "\n").code == 0
    campaign = record_progress.read_campaign(Board(home))
    assert [campaign.standing(each) for each in ("after", "tidy-up")] == ["open", "done"]
    assert campaign.next_mission.id == "m902"
    assert "World 2  Upstairs" in garnish("status", "--text").out.replace(" · ", "  ")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (json.dumps({k: v for k, v in MISSION.items() if k != "rewards"}), "rewards"),
        (json.dumps(MISSION)[:-1], "lab.json:1:"),
        (json.dumps(MISSION | {"id": "both-quest"}), "is also the id of lab.json"),
    ],
)
def test_a_broken_mission_rejects_the_pack(home, tmp_path, text, words):
    (write_pack(folder := tmp_path / "both") / "lab.json").write_text(text)
    assert words in garnish("pack", "validate", folder).json["problems"][0]
    assert garnish("pack", "add", folder).code == 1


def test_a_level_cannot_take_the_id_of_a_world(tmp_path):
    levels = [{"id": "both-linux-1", "title": "A level", "order": 0}]
    folder = write_pack(tmp_path / "both", {"one": {"level": "both-linux-1"}}, levels=levels)
    [problem] = garnish("pack", "validate", write_missions(folder, MISSION)).json["problems"]
    assert "is the id of the world 'Chores'" in problem


def test_other_json_in_a_pack_of_quests_is_left_alone(tmp_path):
    folder = write_pack(tmp_path / "data", requires=NO_AGENT)
    (folder / "1-order.json").write_text('{"id": 4, "number": 2, "story": "x"}')
    (folder / "fix-me.json").write_text("{")
    assert succeeds("pack", "validate", folder) == {
        "valid": True,
        "packs": ["data"],
        "problems": [],
    }


@pytest.mark.parametrize(
    ("about", "warns"),
    [
        ({}, True),
        ({"requires": {"features": []}}, True),
        ({"requires": NO_AGENT}, False),
        ({"requires": {"adapters": ["pi"]}}, False),
    ],
)
def test_validate_warns_when_a_pack_joins_the_course_unasked(tmp_path, about, warns):
    result = garnish("pack", "validate", write_pack(tmp_path / "mine", **about), "--text")
    assert (result.code, "join the agent course" in result.out) == (0, warns)


def test_validate_warns_of_a_mission_beside_the_packs(tmp_path):
    write_pack(tmp_path / "all" / "one", requires=NO_AGENT)
    write_missions(tmp_path / "all" / "labs", MISSION)
    [warning] = succeeds("pack", "validate", tmp_path / "all")["warnings"]
    assert "tidy-up.json:1: this mission is in no pack" in warning
