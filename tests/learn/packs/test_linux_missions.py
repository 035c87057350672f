"""The Linux missions, played in the real lab."""

import re
from contextlib import asynccontextmanager
from itertools import groupby
from pathlib import Path

import pytest

from garnish_tui.base import yaml
from garnish_tui.learn.campaign.missions.schema import Mission
from garnish_tui.learn.labs.attempt import Attempt
from garnish_tui.learn.labs.linux.lab import LinuxLab
from tests.support.world import ROOT

HERE = Path(__file__).parent
FILES = sorted((ROOT / "packs/linux-missions").glob("*.json"))
MISSIONS = [Mission.model_validate_json(file.read_bytes()) for file in FILES]
ROUTES = yaml.load((HERE / "linux_routes.yml").read_text("utf-8"))

each_mission = pytest.mark.parametrize("mission", MISSIONS, ids=lambda mission: mission.id)


async def no_editor(path, text):
    pytest.fail(f"no route edits {path}")


@asynccontextmanager
async def attempt_at(mission):
    attempt = Attempt(mission, no_editor, LinuxLab)
    try:
        await attempt.open()
        yield attempt
    finally:
        await attempt.lab.close()


async def wins(mission, lines):
    """Every line must run cleanly, so that a near miss cannot lose by a typing error."""
    async with attempt_at(mission) as attempt:
        for line in lines:
            assert not attempt.won, f"won before {line}"
            result = await attempt.enter(line)
            assert not result.failed and not result.stderr, f"{line}: {result.stderr}"
        return attempt.won


def test_there_are_three_worlds_of_six_and_they_get_harder():
    worlds = groupby(mission.campaign for mission in MISSIONS)
    assert [len(list(stages)) for _, stages in worlds] == [6, 6, 6]
    assert [mission.number for mission in MISSIONS] == list(range(1, 19))
    ladder = [difficulty for difficulty, _ in groupby(m.difficulty for m in MISSIONS)]
    assert ladder == ["beginner", "intermediate", "advanced"]


def test_no_id_can_clash_with_one_of_opsquest():
    assert not [m.id for m in MISSIONS if m.id.startswith(("linux-", "docker-"))]


def test_no_mission_lacks_its_routes():
    assert list(ROUTES) == [mission.id for mission in MISSIONS]
    for mission, routes in zip(MISSIONS, ROUTES.values(), strict=True):
        assert list(routes) == ["other", "miss"]
        assert mission.solution not in [route.splitlines() for route in routes.values()]


@each_mission
async def test_another_route_wins(mission):
    assert await wins(mission, ROUTES[mission.id]["other"].splitlines())


@each_mission
async def test_the_last_hint_wins(mission):
    assert await wins(mission, re.findall("`(.+?)`", mission.hints[-1]))


@each_mission
async def test_a_near_miss_does_not_win(mission):
    assert not await wins(mission, ROUTES[mission.id]["miss"].splitlines())


@each_mission
async def test_looking_around_does_not_win(mission):
    assert not await wins(mission, ["pwd", "ls -la"])
