import json

import pytest

from garnish_tui.learn.campaign.missions.schema import Mission
from garnish_tui.learn.labs.attempt import Attempt
from garnish_tui.learn.labs.linux.lab import LinuxLab

SAMPLES = [
    "04-workspace",
    "05-missing-logs",
    "08-environment",
    "10-processes",
    "11-archive",
    "12-pipeline",
    "17-ownership",
    "29-scope-creep",
]


@pytest.mark.parametrize("route", ["solve", "alternative", "incomplete"])
@pytest.mark.parametrize("name", SAMPLES)
async def test_a_sample_is_won_by_its_winning_routes_alone(samples, name, route):
    folder = samples / "opsquest"
    mission = Mission.model_validate(json.loads((folder / f"{name}.json").read_text()))
    attempt = Attempt(mission, editor=None, factory=LinuxLab)
    await attempt.open()
    for line in json.loads((folder / "solutions.json").read_text())[mission.id][route]:
        assert not attempt.won
        await attempt.enter(line)
    assert attempt.won == (route != "incomplete")
    await attempt.lab.close()
