"""Each rule of a mission's file, broken once."""

import json
from copy import deepcopy

import pytest

from garnish_tui.learn.campaign.packs import mission_loader
from tests.support.mission import MISSION
from tests.support.mission_files import DOCKER, KUBERNETES

GONE = object()
FULL = MISSION | {
    "setup": {
        "directories": [{"path": "/desk/drawer", "mode": "2775"}],
        "files": [{"path": "/desk/a.txt", "content": "", "mode": "600", "owner": "Night Porter"}],
        "archives": [{"path": "/box/old.tar", "entries": [{"path": "a/b"}, {"path": "..c"}]}],
        "processes": [{"pid": 7, "command": "fan"}, {"pid": 8, "command": "lamp"}],
        "environment": {"MOOD": ""},
    }
}


def changed(mission, field, value):
    mission = place = deepcopy(mission)
    steps = field.replace("[", ".").replace("]", "").split(".")
    *above, last = (int(step) if step.isdigit() else step for step in steps)
    for step in above:
        place = place[step]
    if value is GONE:
        del place[last]
    else:
        place[last] = value
    return mission


@pytest.fixture
def faults(tmp_path):
    def faults(mission):
        (path := tmp_path / "m.json").write_text(json.dumps(mission))
        mission_loader.read_mission(source := mission_loader.read_source(path))
        return [problem.removeprefix(f"{path}:1: ") for problem in source.problems]

    return faults


@pytest.mark.parametrize(
    "mission",
    [
        FULL,
        DOCKER,
        KUBERNETES,
        DOCKER | {"setup": {}, "start_dir": ""},
        *(FULL | {"start_dir": path} for path in ("/", "/box", "/home", "/home/operator")),
        changed(FULL, "validation.all[1].value", ""),
    ],
)
def test_sound_missions(faults, mission):
    assert faults(mission) == []


LINUX_SLIPS = [
    ("id", "Tidy_Up", "lower-case letters and digits"),
    ("number", 0, "greater than 0"),
    *((key, " \n", "not blank") for key in ("title", "campaign", "story", "objective")),
    ("explanation", GONE, "is missing"),
    ("difficulty", "hard", "is unknown"),
    ("environment", "docker", "must be simulated on the linux track"),
    ("suggested_commands", [], "must not be empty"),
    ("suggested_commands[0]", "rm -r", "a command's name alone"),
    ("hints", [], "must not be empty"),
    ("hints", ["Look."] * 6, "has 6 items, and the limit is 5"),
    ("hints[1]", "\t", "not blank"),
    ("rewards.xp", 0, "greater than 0"),
    ("rewards.hint_penalty", -1, "greater than or equal to 0"),
    ("start_dir", GONE, "is missing"),
    ("start_dir", "desk", "an absolute path"),
    ("start_dir", "/dsk", "makes no directory /dsk; did you mean /desk?"),
    ("start_dir", "/desk/a.txt", "makes no directory"),
    ("docker", DOCKER["docker"], "only for the docker track"),
    ("kubernetes", KUBERNETES["kubernetes"], "only for the kubernetes track"),
    *(
        ("setup.files[0].path", path, "an absolute path")
        for path in ("a", "//a", "/a/", "/a/../b", "/a/.", "/a//b", "/a\0")
    ),
    ("setup.files[0].path", "/" + "é" * 2048, "has 4,097 bytes"),
    ("setup.files[0].path", "/desk/drawer", "given twice"),
    ("setup.files[0].path", "/home", "a directory in every lab"),
    ("setup.files[0].owner", " ", "not blank"),
    ("setup.files[0].ownr", "me", "did you mean owner?"),
    ("setup.directories[0].path", "/box/old.tar/x/y", "below /box/old.tar, which is a file"),
    *(("setup.directories[0].mode", mode, "octal") for mode in ("888", "17777", "rwx", "0o7")),
    ("setup.files[0].mode", 644, "put it in quotes"),
    *(
        ("setup.archives[0].entries[1].path", path, "a relative path")
        for path in ("/a", "../a", "a/../..", "./a", ".", "")
    ),
    ("setup.archives[0].entries[1].path", "a/b", "given twice"),
    ("setup.archives[0].entries[1].path", "a/b/c", "which is a file"),
    ("setup.processes[1].pid", 7, "given twice"),
    ("setup.processes[1].pid", 0, "greater than 0"),
    ("setup.environment.A=B", "", "a variable's name"),
    ("validation.all", [], "must not be empty"),
]
DOCKER_SLIPS = [
    ("environment", GONE, "must be docker on the docker track"),
    ("docker", GONE, "is missing"),
    ("start_dir", "/", "only for the linux track"),
    ("setup", MISSION["setup"], "only for the linux track"),
    ("docker.images", [], "must not be empty"),
    ("docker.images", DOCKER["docker"]["images"] * 9, "the limit is 16"),
    ("docker.images[1].alias", "tools", "given twice"),
    ("docker.images[0].reference", "busybox:latest", "pinned"),
    ("docker.images[0].reference", f"--privileged@sha256:{'a' * 64}", "pinned"),
    ("docker.networks", [{"name": "n"}] * 9, "the limit is 8"),
    ("docker.networks[1].name", "host", "Docker's own network"),
    ("docker.networks[1].name", "front", "given twice"),
    ("docker.containers", DOCKER["docker"]["containers"] * 11, "the limit is 32"),
    ("docker.containers[1].name", "web", "given twice"),
    ("docker.containers[1].name", "-f", "lower-case letters"),
    ("docker.containers[0].image", "tols", "not in docker.images; did you mean tools?"),
    ("docker.containers[0].log", "é" * 4097, "the limit is 8,192"),
    ("docker.containers[0].log", "a\0", "without a NUL"),
    ("docker.containers[0].networks", list("abcde"), "the limit is 4"),
    ("docker.containers[0].networks[0]", "attic", "not in docker.networks"),
    ("docker.containers[1].exit_code", 256, "255 at most"),
    ("docker.containers[1].state", "running", "must be stopped in a job"),
    ("docker.containers[1].log", GONE, "a job needs something to print"),
    ("docker.containers[1].health", "healthy", "only for a service"),
    ("docker.containers[2].state", "stopped", "must be running in a crash loop"),
    ("docker.containers[2].exit_code", 0, "1 to 255"),
    ("docker.containers[2].exit_code", GONE, "1 to 255"),
    ("docker.containers[2].restart", "always", "is unknown"),
]
SLIPS = [
    *((FULL, *slip) for slip in LINUX_SLIPS),
    *((DOCKER, *slip) for slip in DOCKER_SLIPS),
    (FULL | {"suggested_commands": ["rm", "ls"]}, "suggested_commands[1]", "rm", "given twice"),
    (KUBERNETES, "kubernetes", GONE, "is missing"),
    (KUBERNETES, "kubernetes", KUBERNETES["kubernetes"] * 5, "the limit is 4"),
]


@pytest.mark.parametrize(("mission", "field", "value", "words"), SLIPS, ids=[s[1] for s in SLIPS])
def test_a_slip_is_one_fault_that_names_its_field(faults, mission, field, value, words):
    [fault] = faults(changed(mission, field, value))
    assert fault.startswith(f"{field}: ") and words in fault


@pytest.mark.parametrize(
    ("mission", "kind", "keys", "words"),
    [
        (FULL, "file_exist", {"path": "/a"}, "type: 'file_exist' is unknown; did you mean"),
        (FULL, "docker_container_absent", {"container": "web"}, "type: docker_container_absent"),
        (FULL, "deployment_ready", {"value": "a", "count": 1}, "type: deployment_ready cannot"),
        (DOCKER, "file_exists", {"path": "/a"}, "type: file_exists cannot be judged on the docker"),
        (FULL, "file_exists", {"path": "/a", "value": ""}, "value: is not for file_exists"),
        (FULL, "output_equals", {"value": "a", "pid": 0}, "pid: is not for output_equals"),
        (FULL, "file_content_equals", {"path": "/a"}, "value: is missing"),
        (FULL, "dir_exists", {"path": "desk"}, "path: 'desk' must be an absolute path"),
        (FULL, "cwd_equals", {"value": "/desk/"}, "value: '/desk/' must be an absolute path"),
        (FULL, "output_contains", {"value": ""}, "value: '' must be text that is not empty"),
        (FULL, "output_not_contains", {"value": ""}, "value: '' must be text"),
        (FULL, "file_content_contains", {"path": "/a", "value": ""}, "value: '' must be text"),
        (FULL, "output_contains_all", {"values": []}, "values: must not be empty"),
        (FULL, "output_contains_all", {"values": [" ", ""]}, "values[1]: '' must be text"),
        (FULL, "file_lines_equal", {"path": "/a", "values": ["a", " "]}, "values[1]: ' ' must"),
        (FULL, "env_equals", {"value": "MOOD"}, "value: 'MOOD' must be NAME=text"),
        (FULL, "file_mode_equals", {"path": "/a", "value": "u+x"}, "value: 'u+x' must be an octal"),
        (FULL, "file_owner_equals", {"path": "/a", "value": ""}, "value: '' must be text"),
        (FULL, "process_stopped", {"pid": 9}, "pid: 9 is not in setup.processes"),
        (DOCKER, "docker_container_count_equals", {}, "count: is missing"),
        (DOCKER, "docker_container_running", {"container": "wbe"}, "container: 'wbe' is not in"),
        (DOCKER, "docker_network_absent", {"network": "attic"}, "network: 'attic' is not in"),
        (DOCKER, "docker_containers_isolated", {"containers": ["web"]}, "containers: must name"),
        (DOCKER, "docker_containers_isolated", {"containers": ["web"] * 2}, "containers: must"),
        (DOCKER, "docker_containers_isolated", {"containers": ["web", "x"]}, "containers[1]: 'x'"),
    ],
)
def test_a_faulty_condition(faults, mission, kind, keys, words):
    [fault] = faults(changed(mission, "validation.all[0]", {"type": kind, **keys}))
    assert fault.startswith(f"validation.all[0].{words}")


def test_a_file_saved_on_windows_reads_the_same_and_faults_keep_their_lines(tmp_path):
    path, text = tmp_path / "m.json", json.dumps(FULL, indent="\t")
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert mission_loader.read_source(path).fields == FULL
    path.write_text(text.replace('"pid": 8', '"pid": 7'), encoding="utf-8-sig", newline="\r\n")
    mission_loader.read_mission(source := mission_loader.read_source(path))
    line = text[: text.index('"pid": 8')].count("\n") + 1
    assert source.problems == [f"{path}:{line}: setup.processes[1].pid: 7 is given twice"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", ":1: this is not JSON"),
        (b'{"id": "a",\n}', ":2: this is not JSON"),
        (b"[]", "expected one object"),
        (b'{"id": "a",\n"id": "b"}', ":2: "),
        ("{}".encode("utf-16"), "save the file as UTF-8"),
        (rb'{"id": "\ud800"}', "half of a character"),
    ],
)
def test_an_unreadable_file(tmp_path, content, words):
    (path := tmp_path / "m.json").write_bytes(content)
    assert mission_loader.read_mission(source := mission_loader.read_source(path)) is None
    assert words in source.problems[0]
