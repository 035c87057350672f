import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from garnish_tui.learn.campaign.missions.schema import Condition, Mission
from garnish_tui.learn.labs.docker import client, lifecycle
from garnish_tui.learn.labs.docker.lab import DockerLab
from garnish_tui.learn.labs.environment import LabError
from tests.support.cli import garnish, succeeds
from tests.support.docker import FLAGS, STOPPED, wins
from tests.support.world import ROOT, wait_for

REAL_CLIENT = shutil.which("docker")  # Found before the fence goes up, and asked only for help.
IMAGE = f"toolbox@sha256:{'a' * 64}"
ODD_LOG = "-n '$(touch made)' \"`touch made`\"; touch made\n%s \\n $HOME * é"
CONTAINERS = [
    {"name": "web", "state": "running", "log": ODD_LOG, "networks": ["front", "back"]},
    {"name": "idle", "state": "stopped", "networks": ["back"]},
    {"name": "job", "state": "stopped", "log": "one\ntwo\n", "exit_code": 3},
]
LOOP = {"name": "loop", "state": "running", "log": "no", "exit_code": 9, "restart": "on-failure"}
SICK = {"name": "sick", "state": "running", "health": "unhealthy"}


def make_lab(containers=CONTAINERS):
    mission = json.loads((ROOT / "packs/docker-missions/101-lights-out.json").read_text())
    mission["validation"] = {"all": [{"type": "docker_container_count_equals", "count": 0}]}
    mission["docker"] = {
        "images": [{"alias": "tools", "reference": IMAGE}],
        "networks": [{"name": "front"}, {"name": "back"}],
        "containers": [{"image": "tools", **each} for each in containers],
    }
    return DockerLab(Mission.model_validate_json(json.dumps(mission)))


@pytest.fixture
async def lab(engine):
    await (lab := make_lab()).open()
    return lab


async def shown(lab, line):
    result = await lab.execute(line)
    assert (result.failed, result.stderr) == (False, ""), line
    return result.stdout


def everything(engine):
    return [*engine.containers.values(), *engine.networks.values()]


def labels(resource):
    return resource.get("Config", resource)["Labels"]


def abandon(engine):
    with subprocess.Popen(["true"]) as gone:
        pass
    for resource in everything(engine):
        labels(resource)["garnish.owner-pid"] = str(gone.pid)


def test_no_test_meets_the_real_client_by_accident():
    assert Path(shutil.which("docker")).parent == ROOT / "tests" / "support" / "fence"


@pytest.mark.skipif(not REAL_CLIENT, reason="the docker client is not installed")
def test_the_real_client_knows_every_command_and_flag(monkeypatch):
    # Even for help the client pings its engine, so it is given a socket that does not exist.
    monkeypatch.setenv("DOCKER_HOST", "unix://absent.sock")
    for command, flags in FLAGS.items():
        asked = [REAL_CLIENT, *command.split(), "--help"]
        text = subprocess.run(asked, capture_output=True, text=True, check=True).stdout
        assert re.search(rf"Usage:\s+docker {command}", text)
        listed = re.findall(r"(?m)^ +(?:-\w, )?--([\w-]+)( \w)?", text)
        assert set(flags.split()) <= {name + "=" * bool(value) for name, value in listed}, command


@pytest.mark.parametrize("name", ["33-crash-loop", "36-cant-reach-the-db"])
async def test_the_samples_routes(engine, samples, name):
    mission = Mission.model_validate_json((samples / f"opsquest/{name}.json").read_bytes())
    routes = json.loads((samples / "opsquest/solutions.json").read_text())[mission.id]
    outcomes = {route: await wins(mission, lines) for route, lines in routes.items()}
    assert outcomes == {"solve": True, "alternative": True, "incomplete": False}
    assert engine.is_empty


async def test_all_is_hardened_and_labelled(engine, lab):
    web, _, job = engine.containers.values()
    hardening = {
        "pull": "never",
        "read-only": "",
        "tmpfs": "/tmp:rw,noexec,nosuid,nodev,size=8m",
        "user": "65532:65532",
        "cap-drop": "ALL",
        "security-opt": "no-new-privileges",
        "pids-limit": "64",
        "memory": "128m",
        "cpus": "0.5",
        "ulimit": "nofile=256:256",
        "stop-timeout": "1",
    }
    assert all(hardening.items() <= each["flags"].items() for each in engine.containers.values())
    assert job["flags"]["network"] == "none"
    assert [each["Internal"] for each in engine.networks.values()] == [True, True]
    assert web["Name"] == f"/garnish-{labels(web)['garnish.session']}-c01"
    assert labels(web)["garnish.owner-pid"] == str(os.getpid())


async def test_a_log_stays_text(lab):
    assert await shown(lab, "docker logs web") == f"{ODD_LOG}\n"
    assert not Path("made").exists()
    assert await shown(lab, "docker logs idle") == ""
    for line in ("docker logs -n1 job", "docker container logs 'job' --tail=1 # why?"):
        assert await shown(lab, line) == "two\n"


async def test_what_the_player_sees(engine):
    await (lab := make_lab([*CONTAINERS, LOOP, SICK])).open()
    assert await shown(lab, "docker ps -a") == (
        "CONTAINER ID   IMAGE   STATUS           NAMES\n"
        "lab-01         tools   Up               web\n"
        "lab-02         tools   Created          idle\n"
        "lab-03         tools   Exited (3)       job\n"
        "lab-04         tools   Restarting (9)   loop\n"
        "lab-05         tools   Up (unhealthy)   sick\n"
    )
    for options, names in {
        "": "web loop sick",
        "-f status=exited --filter=status=created": "idle job",
        "-af health=none -f status=running": "web",
        "--filter health=unhealthy": "sick",
    }.items():
        rows = (await shown(lab, f"docker container ls {options}")).splitlines()[1:]
        assert [row.split()[-1] for row in rows] == names.split()
    loop = {
        "Id": "lab-04",
        "Name": "loop",
        "Image": "tools",
        "RestartCount": 2,
        "State": {"Running": True, "Restarting": True, "Status": "restarting", "ExitCode": 9},
        "HostConfig": {"RestartPolicy": "on-failure"},
        "NetworkSettings": {"Networks": []},
    }
    assert await shown(lab, "docker inspect loop") == json.dumps(loop, indent=2) + "\n"
    assert json.loads(await shown(lab, "docker network inspect back")) == {
        "Id": "net-02",
        "Name": "back",
        "Driver": "bridge",
        "Internal": True,
        "Containers": ["web", "idle"],
    }
    assert "net-01       front   bridge" in await shown(lab, "docker network ls")
    assert "docker network connect NETWORK CONTAINER" in await shown(lab, "help")
    assert (await lab.execute("clear")).clears and await shown(lab, " ") == ""


async def test_refusals_say_why_and_change_nothing(engine, lab):
    for name in "abcd":
        await shown(lab, f"docker network create {name}")
    before = json.dumps(everything(engine))
    for line, words in {
        "ls": "not in this lab",
        "docker run tools": "not a command of this lab",
        "docker --context other ps": "not a command of this lab",
        "docker stpo web": "did you mean stop?",
        "docker ps | grep web": "no shell",
        "docker stop web;docker ps": "no shell",
        "docker stop 'web": "unfinished",
        "docker stop": "usage: docker stop CONTAINER...",
        "docker rm -f web": "-f not recognized",
        "docker rm job web": "web is running",
        "docker stop web wbe": "no container called wbe",
        f"docker stop {next(iter(engine.containers))}": "no container called",
        "docker logs -n x web": "number of lines",
        "docker ps -f name=web": "status=… or health=…",
        "docker ps -f status=exitted": "did you mean exited?",
        "docker network rm a back": "disconnect web, idle first",
        "docker network create e": "4 networks already",
        "docker network create host": "taken",
        "docker network create front": "taken",
        "docker network create A=b": "small letters",
        "docker network connect front job": "switched off",
        "docker network connect front web": "already on front",
        "docker network disconnect front idle": "not on front",
    }.items():
        result = await lab.execute(line)
        assert result.failed and words in result.stderr and not result.commands, (line, result)
    assert json.dumps(everything(engine)) == before
    await shown(lab, "docker network rm a")
    await shown(lab, "docker network create e")


async def test_a_removed_container_is_neither_stopped_nor_isolated(lab):
    conditions = [
        Condition(type="docker_container_stopped", container="job"),
        Condition(type="docker_containers_isolated", containers=["web", "job"]),
        Condition(type="docker_container_count_equals", count=3),
        Condition(type="docker_container_absent", container="job"),
    ]
    assert [await lab.observe(each) for each in conditions] == [True, True, True, False]
    await shown(lab, "docker rm job")
    assert [await lab.observe(each) for each in conditions] == [False, False, False, True]


async def test_completion(lab):
    await shown(lab, "docker rm job")
    await shown(lab, "docker network create fresh")
    for line, words in {
        "do": "docker",
        "docker st": "start stop",
        "docker container l": "logs ls",
        "docker network c": "connect create",
        "docker  stop ": "idle web",
        "docker stop web ": "idle",
        "docker logs --tail 2 w": "web",
        "docker logs --": "--tail",
        "docker ps -f health=un": "health=unhealthy",
        "docker network connect fr": "fresh front",
        "docker network connect front i": "idle",
        "docker inspect web ": "",
        "help ": "",
    }.items():
        stem = line[: line.rfind(" ") + 1]
        assert await lab.complete(line) == [stem + word for word in words.split()]


@pytest.mark.parametrize(
    ("context", "platform", "reason", "advice"),
    [
        ("default", "linux", STOPPED, "sudo systemctl start docker"),
        ("default", "linux", "connect: permission denied", "docker group"),
        ("default", "darwin", STOPPED, "docker context use orbstack"),
        ("orbstack", "darwin", STOPPED, "orb start"),
        ("desktop-linux", "darwin", STOPPED, "Open Docker Desktop"),
        ("elsewhere", "linux", STOPPED, "docker context ls"),
    ],
)
async def test_advice_for_a_stopped_engine(engine, monkeypatch, context, platform, reason, advice):
    engine.current_context, engine.down = context, reason
    monkeypatch.setattr(sys, "platform", platform)
    with pytest.raises(LabError, match=advice):
        await (lab := make_lab()).open()
    await lab.close()


async def test_a_missing_image_is_never_pulled(engine):
    engine.has_images = False
    with pytest.raises(LabError, match=f"Run: docker pull {IMAGE}$"):
        await make_lab().open()
    assert engine.is_empty and not any("pull" in call for call in engine.calls)


def test_a_machine_without_docker_is_healthy(home, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(LabError, match="not on the PATH"):
        asyncio.run(make_lab().open())
    report = succeeds("doctor", "--cleanup")
    assert report["healthy"] and "not on the PATH" in report["advice"][0]


async def test_a_lab_stays_with_the_context_that_it_began_in(engine):
    engine.context = engine.current_context = "orbstack"
    await (lab := make_lab()).open()
    engine.current_context = "default"
    await lab.close()
    assert engine.is_empty


@pytest.mark.parametrize(
    ("command", "after"),
    [
        ("network create", 1),
        ("container create", 2),
        ("network connect", 0),
        ("container start", 1),
    ],
)
async def test_a_failed_set_up_is_cleaned_up(engine, command, after):
    engine.fail(command, after)
    with pytest.raises(LabError, match=r"could not be set up.*disk is full"):
        await (lab := make_lab()).open()
    assert not engine.is_empty
    await lab.close()
    assert engine.is_empty


async def test_a_fixture_that_never_settles_is_named(engine, monkeypatch):
    monkeypatch.setattr(lifecycle, "SETTLE_SECONDS", 0)
    with pytest.raises(LabError, match="sick did not come up"):
        await make_lab([SICK]).open()


@pytest.mark.parametrize(
    ("command", "left"), [("container rm", 3), ("network rm", 1), ("container inspect", 5)]
)
async def test_a_failed_clean_up_can_be_retried(engine, lab, command, left):
    engine.fail(command)
    with pytest.raises(LabError, match=r"could not be cleaned up.*disk is full"):
        await lab.close()
    assert len(everything(engine)) == left
    await lab.close()
    assert engine.is_empty
    engine.down = STOPPED
    await lab.close()


async def test_clean_up_passes_over_what_has_gone_or_is_not_its_own(engine, lab):
    web, idle, job = engine.containers
    labels(engine.containers[job])["garnish.mission"] = "another"
    vanishing = {"container inspect": web, "container rm": idle}
    engine.before = lambda command: engine.containers.pop(vanishing.get(command), None)
    await lab.close()
    assert [each["Id"] for each in everything(engine)] == [job]


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("container create", None),
        ("container start", None),
        ("network create", "docker network create late"),
        ("container stop", "docker stop web"),
    ],
)
async def test_cancelling_leaves_nothing_that_close_misses(engine, command, line):
    lab, reached, release = make_lab(), threading.Event(), threading.Event()
    if line:
        await lab.open()
    engine.before = lambda called: called == command and (reached.set(), release.wait(30))
    task = asyncio.create_task(lab.execute(line) if line else lab.open())
    await asyncio.to_thread(wait_for, reached.is_set)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    if command == "container stop":
        assert "web" in await shown(lab, "docker ps")
    closing = asyncio.create_task(lab.close())
    # Only a creation holds the clean-up back, however long the engine takes over it.
    await asyncio.wait([closing], timeout=0.3 if "create" in command else 30)
    assert closing.done() != ("create" in command)
    release.set()
    await closing
    assert engine.is_empty


async def test_an_engine_that_hangs_is_a_command_error(engine, lab, monkeypatch):
    release = threading.Event()
    engine.before = lambda command: release.wait(30)
    monkeypatch.setattr(client, "CALL_SECONDS", 0.05)
    result = await lab.execute("docker ps")
    release.set()
    assert result.failed and "timed out" in result.stderr


async def test_an_attempt_sweeps_only_true_orphans(engine):
    names = ["dead", "old", "alive", "remote", "renamed", "newer", "unmarked"]
    await make_lab([{"name": name, "state": "stopped"} for name in names]).open()
    abandon(engine)
    _, old, alive, remote, renamed, newer, unmarked = engine.containers.values()
    old["Created"] = "2020-01-01T00:00:00.123456789+02:00"
    labels(old)["garnish.owner-host"] = labels(remote)["garnish.owner-host"] = "far-away"
    labels(alive)["garnish.owner-pid"] = str(os.getpid())
    renamed["Name"] = "/keepsake"
    labels(newer)["garnish.schema"] = "2"
    del labels(unmarked)["garnish.mission"]
    await (lab := make_lab()).open()
    await lab.close()
    assert [labels(each)["garnish.alias"] for each in everything(engine)] == names[2:]


def test_the_doctor_advises_and_cleans_up_when_asked(engine, home):
    asyncio.run(make_lab().open())
    assert succeeds("doctor", "--cleanup")["removed"] == []
    abandon(engine)
    assert "5 Docker leftovers" in succeeds("doctor")["advice"][0]
    engine.fail("network rm")
    result = garnish("doctor", "--cleanup")
    assert result.code == 1 and len(result.json["removed"]) == 4
    assert "disk is full" in result.json["findings"][0]["problem"]
    assert "✓ Docker\n    removed network garnish-" in garnish("doctor", "--cleanup", "--text").out
    assert engine.is_empty
    engine.down = STOPPED
    result = garnish("doctor", "--text")
    assert result.code == 0 and "· Docker (optional)" in result.out
