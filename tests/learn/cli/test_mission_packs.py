import json

import pytest
from jsonschema import Draft202012Validator

from garnish_tui.learn.campaign.missions.schema import CONDITION_KEYS
from garnish_tui.learn.campaign.packs import discovery
from tests.support.cli import garnish, refused, succeeds
from tests.support.mission import MISSION, ROUTE
from tests.support.mission_files import DOCKER, KUBERNETES, numbered, write_missions
from tests.support.world import ROOT


@pytest.fixture(autouse=True)
def nothing_shipped(tmp_path, monkeypatch):
    monkeypatch.setattr(discovery, "shipped_root", lambda: tmp_path / "shipped")


@pytest.fixture
def folder(tmp_path):
    return write_missions(
        tmp_path / "My Missions",
        numbered(1, "Fleet", KUBERNETES),
        numbered(2, "Cellar"),
        numbered(5, "Cellar", DOCKER),
        numbered(10, "Cellar"),
        numbered(30, "Attic"),
    )


def places():
    return [(m["id"], m["world"], m["stage"]) for m in succeeds("mission", "ls")["missions"]]


def test_a_plain_folder_is_added_as_it_is(home, folder):
    (folder / "README.md").write_text("# Mine\n")
    (folder / "notes.md").write_text("---\ntitle: Notes\n---\nNo quest.\n")
    (folder / "routes.json").write_text('{"m2": ["ls"]}')
    files = sorted(folder.iterdir())
    added = garnish("pack", "add", folder, "--text").out
    assert added == "Added my-missions 0.0.0: 5 missions in 4 worlds, 1 unsupported.\n"
    assert sorted(folder.iterdir()) == files
    assert places() == [
        ("m2", "Cellar", 1),
        ("m10", "Cellar", 2),
        ("m30", "Attic", 1),
        ("m5", "Cellar", 1),
        ("m1", "Fleet", 1),
    ]
    [pack] = succeeds("pack", "ls")["packs"]
    assert (pack["missions"], pack["unsupported"], pack["trusted"]) == (5, ["m1"], True)
    (folder / "m10.json").unlink()
    assert succeeds("pack", "add", folder)["packs"][0]["updated"] and len(places()) == 4
    succeeds("pack", "remove", "my-missions")
    assert places() == []


def test_the_samples_are_added_as_they_are(home, samples):
    [pack] = succeeds("pack", "add", samples / "opsquest")["packs"]
    assert (pack["id"], pack["missions"], pack["levels"]) == ("opsquest", 10, 6)
    assert places()[1] == ("linux-find-logs", "First Day", 2)


def test_the_graph_has_a_level_for_each_world(folder):
    graph = succeeds("pack", "graph", folder)
    assert [(level["id"], level["title"]) for level in graph["levels"]] == [
        ("my-missions-linux-1", "Cellar"),
        ("my-missions-linux-2", "Attic"),
        ("my-missions-docker-1", "Cellar"),
        ("my-missions-kubernetes-1", "Fleet"),
    ]
    assert graph["quests"][0]["mission"] == numbered(1, "Fleet", KUBERNETES)
    (folder / "pack.yml").write_text("id: mine\ntitle: Mine\nversion: 2.0.0\n")
    assert succeeds("pack", "validate", folder)["packs"] == ["mine"]
    assert succeeds("pack", "validate", folder / "m2.json")["valid"]


@pytest.mark.parametrize(
    ("mission", "words"),
    [
        (numbered(40, "Attic", id="m2"), ":2: id: 'm2' is also the id of m2.json"),
        (numbered(30, "Attic", id="other"), ":3: number: 30 is also the number of m30.json"),
        (numbered(40, "Cellar"), ":5: campaign: the world 'Cellar' ended at number 10"),
        (numbered(40, "Attic", start_dir="/loft"), ":9: start_dir: the setup makes no directory"),
        ({"hints": []}, ":1: id: is missing"),
    ],
)
def test_one_bad_file_rejects_the_folder(home, folder, mission, words):
    (path := folder / "new.json").write_text(json.dumps(mission, indent=2))
    verdict = garnish("pack", "validate", folder)
    assert verdict.code == 1 and verdict.json["problems"][0].startswith(f"{path}{words}")
    result = garnish("pack", "add", folder)
    assert result.code == 1 and words in result.err and places() == []


def test_a_kubernetes_mission_breaks_nothing(home, tmp_path):
    folder = write_missions(tmp_path / "mix", numbered(1, "Fleet", KUBERNETES), numbered(2))
    succeeds("pack", "add", folder)
    result = garnish("mission", "play", "m1")
    assert result.code == 1 and "Kubernetes" in result.err
    assert "`garnish mission play m2` starts it" in garnish("quest", "--text").out
    assert garnish("mission", "play", stdin="\n".join(["hint", *ROUTE])).code == 0
    assert "is solved" in refused("mission", "play")
    status = [" ".join(line.split()) for line in garnish("status", "--text").out.splitlines()]
    assert status[:3] == [
        "30 XP · 1 of 2 quests done",
        "Rank: Intern, player level 1 · 70 XP to Operator",
        "Achievements: First Fix, Linux Completionist",
    ]
    assert status[-2:] == ["✓ Linux world 1 Chores 1/1", "· Kubernetes world 1 Fleet unsupported"]


@pytest.fixture
def schema():
    Draft202012Validator.check_schema(printed := succeeds("schema", "mission"))
    return Draft202012Validator(printed)


def test_the_schema_takes_sound_missions_and_refuses_slips(schema):
    shipped = [json.loads(path.read_text()) for path in ROOT.glob("packs/*-missions/*.json")]
    assert shipped and all(map(schema.is_valid, [*shipped, MISSION, DOCKER, KUBERNETES]))
    slips = [{"title": " "}, {"hints": ["a"] * 6}, {"setup": {"files": [{"path": "/a/../b"}]}}]
    for condition in ({"type": "nothing"}, {"type": "dir_exists"}, {"type": "cwd_equals"}):
        slips.append({"validation": {"all": [condition | {"value": "/", "path": "/"}]}})
    assert [slip for slip in slips if schema.is_valid(MISSION | slip)] == []


def test_the_schema_takes_the_samples(schema, samples):
    paths = list(samples.glob("opsquest/[0-9]*.json"))
    assert paths and all(schema.is_valid(json.loads(path.read_text())) for path in paths)


def test_the_manuals_example_can_be_won_and_no_condition_is_left_out(home, tmp_path):
    manual = (ROOT / "docs/reference/mission-format.md").read_text()
    (path := tmp_path / "keys.json").write_text(manual.split("```json")[1].split("```")[0])
    assert garnish("mission", "play", path, stdin="chmod 600 keys.txt\n").code == 0
    assert [kind for kind in CONDITION_KEYS if f"`{kind}`" not in manual] == []
