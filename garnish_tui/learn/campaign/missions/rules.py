"""Validation rules for a mission that span several fields."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from garnish_tui.base.schema import Problem
from garnish_tui.base.spelling import suggest
from garnish_tui.base.yaml import Location
from garnish_tui.learn.campaign.missions.schema import (
    ASSIGNMENT,
    CONDITION_KEYS,
    MODE,
    PATH,
    RESERVED_NETWORKS,
    WORDS,
    Condition,
    Container,
    DockerSetup,
    Mission,
)
from garnish_tui.learn.campaign.name_shape import Shape

Faults = Iterator[Problem]

_HOME = "/home/operator"
_ENVIRONMENTS = {"linux": "simulated", "docker": "docker", "kubernetes": "kind"}
_TRACK_OF_KEY = {
    "start_dir": "linux",
    "setup": "linux",
    "docker": "docker",
    "kubernetes": "kubernetes",
}
_SOMETHING = Shape(r"[\s\S]+", "text that is not empty")
# What a condition's value, or each of its values, must look like. For other types, any text.
_VALUES = {
    "output_contains": _SOMETHING,
    "output_not_contains": _SOMETHING,
    "output_contains_all": _SOMETHING,
    "file_content_contains": _SOMETHING,
    "file_lines_equal": WORDS,
    "file_owner_equals": WORDS,
    "deployment_ready": WORDS,
    "file_mode_equals": MODE,
    "cwd_equals": PATH,
    "env_equals": ASSIGNMENT,
}


def faults(mission: Mission) -> Faults:
    yield from _repeats(("suggested_commands",), mission.suggested_commands)
    if misfits := list(_track(mission)):
        yield from misfits  # The other rules would only report the same mistake again.
        return
    if mission.track == "linux":
        yield from _linux(mission)
    if mission.docker:
        yield from _docker(mission.docker)
    for number, condition in enumerate(mission.validation.all):
        found = [*_keys(condition, mission.track)] or _operands(condition, mission)
        yield from _within(("validation", "all", number), found)


def _track(mission: Mission) -> Faults:
    track = mission.track
    if mission.environment != _ENVIRONMENTS[track]:
        yield Problem(("environment",), f"must be {_ENVIRONMENTS[track]} on the {track} track")
    filled = mission.model_dump(include=set(_TRACK_OF_KEY), exclude_defaults=True)
    for key, owner in _TRACK_OF_KEY.items():
        if filled.get(key) and owner != track:
            yield Problem((key,), f"is only for the {owner} track, and this mission's is {track}")
        elif not filled.get(key) and owner == track and key != "setup":
            yield Problem((key,), f"is missing: a mission on the {track} track needs it")


def _linux(mission: Mission) -> Faults:
    setup = mission.setup
    folders = {("setup", "directories", n): each.path for n, each in enumerate(setup.directories)}
    files = {("setup", "files", n): each.path for n, each in enumerate(setup.files)}
    files |= {("setup", "archives", n): each.path for n, each in enumerate(setup.archives)}
    yield from _tree([*folders.items(), *files.items()], set(files.values()))
    for place, path in files.items():
        if path in (_HOME, *_parents(_HOME)):
            yield Problem((*place, "path"), f"{path} is a directory in every lab")
    for number, archive in enumerate(setup.archives):
        entries = [(("entries", n), entry.path) for n, entry in enumerate(archive.entries)]
        clashes = _tree(entries, {entry.path for entry in archive.entries})
        yield from _within(("setup", "archives", number), clashes)
    yield from _repeats(("setup", "processes"), [each.pid for each in setup.processes], "pid")

    paths = (_HOME, *folders.values(), *files.values())
    made = {_HOME, *folders.values()}.union(*map(_parents, paths))
    if fault := PATH.fault(mission.start_dir):
        yield Problem(("start_dir",), fault)
    elif mission.start_dir not in made:
        advice = suggest(mission.start_dir, made, "add it to setup.directories")
        yield Problem(("start_dir",), f"the setup makes no directory {mission.start_dir}; {advice}")


def _tree(declared: Iterable[tuple[Location, str]], files: Collection[str]) -> Faults:
    seen = set()
    for place, path in declared:
        if path in seen:
            yield Problem((*place, "path"), f"{path!r} is given twice")
        elif above := next((each for each in _parents(path) if each in files), None):
            yield Problem((*place, "path"), f"{path} is below {above}, which is a file")
        seen.add(path)


def _parents(path: str) -> list[str]:
    return [str(parent) for parent in PurePosixPath(path).parents]


def _docker(setup: DockerSetup) -> Faults:
    images = [image.alias for image in setup.images]
    networks = [network.name for network in setup.networks]
    yield from _repeats(("docker", "images"), images, "alias")
    yield from _repeats(("docker", "networks"), networks, "name")
    yield from _repeats(("docker", "containers"), [each.name for each in setup.containers], "name")
    for number, name in enumerate(networks):
        if name in RESERVED_NETWORKS:
            message = f"{name!r} is Docker's own network: choose another name"
            yield Problem(("docker", "networks", number, "name"), message)
    for number, container in enumerate(setup.containers):
        place = ("docker", "containers", number)
        yield from _within(place, _behaviour(container))
        yield from _declared((*place, "image"), container.image, "images", images)
        yield from _repeats((*place, "networks"), container.networks)
        for position, name in enumerate(container.networks):
            yield from _declared((*place, "networks", position), name, "networks", networks)


def _behaviour(container: Container) -> Faults:
    """A container is a service, a job or a crash loop."""
    if container.restart and not container.exit_code:
        yield Problem(("exit_code",), "must be 1 to 255 in a crash loop, which restart declares")
    if container.exit_code is None:
        return
    kind, state = ("a crash loop", "running") if container.restart else ("a job", "stopped")
    if container.exit_code > 255:
        yield Problem(("exit_code",), "must be 255 at most")
    if container.state != state:
        yield Problem(("state",), f"must be {state} in {kind}")
    if not container.log.strip():
        yield Problem(("log",), f"is missing: {kind} needs something to print")
    if container.health:
        yield Problem(("health",), "is only for a service, which has no exit_code")


def _keys(condition: Condition, track: str) -> Faults:
    kind = condition.type
    if kind not in CONDITION_KEYS:
        fitting = [each for each in CONDITION_KEYS if _suits(each, track)]
        yield Problem(("type",), f"{kind!r} is unknown; {suggest(kind, fitting)}")
    elif not _suits(kind, track):
        yield Problem(("type",), f"{kind} cannot be judged on the {track} track")
    else:
        needed, given = CONDITION_KEYS[kind], condition.model_fields_set - {"type", "label"}
        for key in sorted(given.difference(needed)):
            yield Problem((key,), f"is not for {kind}, which takes {' and '.join(needed)}")
        yield from (Problem((key,), "is missing") for key in needed if key not in given)


def _suits(kind: str, track: str) -> bool:
    family = kind.partition("_")[0]
    tracks = {"output": track, "docker": "docker", "deployment": "kubernetes"}
    return tracks.get(family, "linux") == track


def _operands(condition: Condition, mission: Mission) -> Faults:
    keys, shape = CONDITION_KEYS[condition.type], _VALUES.get(condition.type)
    if "path" in keys and (fault := PATH.fault(condition.path)):
        yield Problem(("path",), fault)
    if "value" in keys and shape and (fault := shape.fault(condition.value)):
        yield Problem(("value",), fault)
    if "values" in keys and not condition.values:
        yield Problem(("values",), "must not be empty")
    for number, value in enumerate(condition.values):
        if shape and (fault := shape.fault(value)):
            yield Problem(("values", number), fault)
    if "pid" in keys and all(each.pid != condition.pid for each in mission.setup.processes):
        yield Problem(("pid",), f"{condition.pid} is not in setup.processes")
    if mission.docker:
        yield from _docker_operands(condition, mission.docker)


def _docker_operands(condition: Condition, setup: DockerSetup) -> Faults:
    keys, containers = CONDITION_KEYS[condition.type], [each.name for each in setup.containers]
    if "container" in keys:
        yield from _declared(("container",), condition.container, "containers", containers)
    if "network" in keys:
        networks = [each.name for each in setup.networks]
        yield from _declared(("network",), condition.network, "networks", networks)
    if "containers" in keys and not len(condition.containers) == len({*condition.containers}) == 2:
        yield Problem(("containers",), "must name two different containers")
    for number, name in enumerate(condition.containers):
        yield from _declared(("containers", number), name, "containers", containers)


def _declared(place: Location, name: str, among: str, known: Collection[str]) -> Faults:
    if name not in known:
        advice = suggest(name, known) if known else "declare it there"
        yield Problem(place, f"{name!r} is not in docker.{among}; {advice}")


def _repeats(place: Location, values: Sequence[object], *key: str) -> Faults:
    seen = set()
    for number, value in enumerate(values):
        if value in seen:
            yield Problem((*place, number, *key), f"{value!r} is given twice")
        seen.add(value)


def _within(place: Location, found: Iterable[Problem]) -> Faults:
    return (Problem((*place, *each.location), each.message) for each in found)
