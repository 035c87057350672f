"""``garnish pack test``."""

import os

import pytest

from tests.support.cli import garnish, succeeds
from tests.support.mission import MISSION, ROUTE
from tests.support.mission_files import DOCKER, KUBERNETES, write_missions
from tests.support.pack_files import EXISTS, runs, write_pack
from tests.support.world import ROOT

SOLVED = {"solution": "touch done.txt"}
CONFIRM = {"type": "confirm"}
EVENT = {"type": "event", "match": {"event": "agent_end"}}


def results(path, *options):
    ran = garnish("pack", "test", path, *options)
    assert ran.code == bool(ran.json["failed"])
    return {each["id"]: f"{each['status']}: {each['reason']}" for each in ran.json["results"]}


def pack(tmp_path, quests, **about):
    return write_pack(tmp_path / "mine", quests, requires={"adapters": []}, **about)


@pytest.mark.parametrize(
    ("quest", "expected"),
    [
        (SOLVED, "passed: "),
        ({"solution": "touch {sandbox}/done.txt"}, "passed: "),
        ({"solution": "touch other.txt"}, "failed: unmet after its solution: "),
        ({"solution": "false\ntouch done.txt"}, "failed: its solution failed: exit 1"),
        (runs("true") | SOLVED, "failed: it is met before"),
        (runs("true"), "failed: it is met before"),
        (runs("no-such-program") | SOLVED, "failed: unmet after"),
        ({}, "skipped: it is unmet at the start, but has no solution"),
        (SOLVED | {"checks": [CONFIRM]}, "skipped: only the learner's word"),
        (SOLVED | {"checks": [CONFIRM, EXISTS]}, "passed: what the learner confirms is not"),
        (SOLVED | {"checks": [EVENT, EXISTS]}, "skipped: it needs an agent"),
        (SOLVED | {"prereqs": ["tour/tour-draft"]}, "skipped: it comes after tour-draft"),
    ],
)
def test_a_quest(tmp_path, quest, expected):
    assert results(pack(tmp_path, {"one": quest}))["one"].startswith(expected)


def test_quests_share_a_folder_and_wait_for_the_level_before(tmp_path):
    levels = [{"id": name, "title": name, "order": n} for n, name in enumerate("xyz")]
    quests = {
        "d": SOLVED | {"level": "x"},
        "c": runs("test -f next") | {"level": "y", "solution": "cp done.txt next"},
        "b": runs("false") | {"level": "y"},
        "a": runs("true") | {"level": "z"},
    }
    found = results(pack(tmp_path, quests, levels=levels))
    assert found["d"] == found["c"] == "passed: "
    assert found["a"] == "skipped: it comes after b, which was not solved"


def test_a_quest_that_waits_for_a_later_level_fails(tmp_path):
    levels = [{"id": name, "title": name, "order": n} for n, name in enumerate("xy")]
    quests = {"a": {"level": "x", "prereqs": ["b"]}, "b": {"level": "y"}}
    assert "wait for each other: a -> b -> a" in results(pack(tmp_path, quests, levels=levels))["a"]


def test_the_real_home_is_left_alone(home, tmp_path):
    before, variables = sorted(tmp_path.rglob("*")), dict(os.environ)
    solution = 'touch ~/left-behind "$GARNISH_HOME/left-behind" done.txt'
    folder = pack(tmp_path, {"one": {"solution": solution}})
    assert results(folder) == {"one": "passed: "}
    assert [p for p in sorted(tmp_path.rglob("*")) if not p.is_relative_to(folder)] == before
    assert dict(os.environ) == variables


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "passed: "),
        ({"suggested_commands": ["cd", "for", "rm"]}, "passed: "),
        ({"suggested_commands": ["gre"]}, "failed: it suggests what the lab does not have: gre"),
        ({"solution": []}, "skipped: it is unmet at the start"),
        ({"solution": ROUTE[:1]}, "failed: unmet after its solution: notes.txt holds"),
        ({"solution": ["rm nothing", *ROUTE]}, "failed: line 1 of its solution failed: rm"),
        ({"solution": ["vi notes.txt"]}, "failed: line 1 of its solution failed: vi: a solution"),
        ({"solution": [*ROUTE, "ls"]}, "failed: it is won before line 3"),
        ({"validation": {"all": [{"type": "path_missing", "path": "/x"}]}}, "failed: it is met"),
        (
            {"validation": {"all": [{"type": "output_not_contains", "value": "x"}]}},
            "failed: it is met",
        ),
    ],
)
def test_a_mission(tmp_path, changes, expected):
    folder = write_missions(tmp_path / "labs", MISSION | {"solution": ROUTE} | changes)
    assert results(folder / "tidy-up.json")["tidy-up"].startswith(expected)


def test_an_engine_is_reached_only_when_asked_for(engine, tmp_path):
    folder = write_missions(
        tmp_path / "labs",
        DOCKER | {"solution": ["docker stop web"], "suggested_commands": ["docker"]},
        KUBERNETES | {"id": "fleet", "number": 2},
    )
    assert [each.partition(":")[0] for each in results(folder).values()] == ["skipped"] * 2
    assert not engine.calls
    assert results(folder, "--docker")["tidy-up"] == "passed: "
    assert engine.is_empty


def test_an_invalid_pack_is_not_tested(tmp_path):
    result = garnish("pack", "test", pack(tmp_path, {"one": {"xp": "lots"}}))
    assert result.code == 1 and "nothing was tested" in result.err


def test_a_new_pack_passes(tmp_path):
    succeeds("pack", "new", tmp_path / "fresh")
    text = garnish("pack", "test", tmp_path / "fresh", "--text").out
    assert text.endswith("1 passed, 0 failed, 1 skipped.\n")


@pytest.mark.slow
def test_the_shipped_linux_missions_pass():
    assert [*results(ROOT / "packs" / "linux-missions").values()] == ["passed: "] * 18


@pytest.mark.slow
def test_the_shipped_docker_missions_pass(engine):
    assert [*results(ROOT / "packs" / "docker-missions", "--docker").values()] == ["passed: "] * 4


def test_the_agent_course_is_skipped():
    assert {*results(ROOT / "packs" / "agent-course").values()} == {"skipped: it needs an agent"}
