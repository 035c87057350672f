"""Each Docker mission has two ways to win, and a near miss that does not."""

import os
import shutil

import pytest

from garnish_tui.learn.campaign.missions.schema import Mission
from tests.support.docker import wins
from tests.support.world import ROOT

MISSIONS = {
    mission.id: mission
    for path in sorted((ROOT / "packs" / "docker-missions").glob("*.json"))
    for mission in [Mission.model_validate_json(path.read_bytes())]
}


def _each(command, names):
    return "; ".join(f"{command} {name}" for name in names.split())


EMPTIED = _each("network disconnect just-for-now", "mount camera gallery kiosk")
LINKED = "network create pictures; " + _each("network connect pictures", "camera gallery")
ROUTES = {
    "dock-lights-out": (
        "stop relay-1 relay-2 relay-3; container restart lab-05 relay-1 relay-3",
        "stop relay-1 relay-2 relay-3; start tracker",
    ),
    "dock-green-comet": (
        "start stack-3; rm lab-02; container rm lab-03 lab-05; logs -n 2 lab-04",
        "logs stack-3; rm stack-1 stack-3 stack-4; logs stack-2",
    ),
    "dock-fair-weather-friend": (
        "stop rain-west; start spare-2; inspect spare-2",
        "stop rain-west; start spare-1 spare-2; ps -f health=healthy",
    ),
    "dock-open-evening": (
        f"rm thesis-demo; {EMPTIED}; network rm just-for-now; network disconnect lobby kiosk; "
        "network connect lobby camera; network disconnect control kiosk; network create screen; "
        + _each("network connect screen", "kiosk gallery"),
        f"rm thesis-demo; {EMPTIED}; network rm just-for-now; {LINKED}",
    ),
}
# Read before the environment is scrubbed.
REAL_ENVIRONMENT = dict(os.environ) if os.environ.get("GARNISH_TEST_DOCKER") == "1" else {}


async def _outcomes(id):
    routes = [[f"docker {line}" for line in route.split("; ")] for route in ROUTES[id]]
    return [await wins(MISSIONS[id], lines) for lines in (MISSIONS[id].solution, *routes)]


def test_they_make_one_world():
    assert list(MISSIONS) == list(ROUTES)
    assert [mission.number for mission in MISSIONS.values()] == [101, 102, 103, 104]
    assert len({mission.campaign for mission in MISSIONS.values()}) == 1


@pytest.mark.slow
@pytest.mark.parametrize("id", MISSIONS)
async def test_two_routes_win_and_the_near_miss_does_not(engine, id):
    assert await _outcomes(id) == [True, True, False]
    assert engine.is_empty


@pytest.mark.skipif(not REAL_ENVIRONMENT, reason="set GARNISH_TEST_DOCKER=1 to use your engine")
@pytest.mark.parametrize("id", MISSIONS)
async def test_on_a_real_engine(monkeypatch, id):
    monkeypatch.setenv("DOCKER_CONFIG", f"{REAL_ENVIRONMENT['HOME']}/.docker")
    for name, value in REAL_ENVIRONMENT.items():
        if name == "PATH" or name.startswith("DOCKER_"):
            monkeypatch.setenv(name, value)
    assert shutil.which("docker")
    assert await _outcomes(id) == [True, True, False]
