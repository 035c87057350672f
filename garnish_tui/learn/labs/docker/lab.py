"""The Docker lab's implementation of ``Environment``."""

from contextlib import suppress

from garnish_tui.learn.campaign.missions.schema import (
    DOCKER_NAME,
    RESERVED_NETWORKS,
    Condition,
    Mission,
)
from garnish_tui.learn.labs.docker import grammar, readiness, resources
from garnish_tui.learn.labs.docker.client import Client, Failed
from garnish_tui.learn.labs.docker.grammar import Request
from garnish_tui.learn.labs.docker.lifecycle import LabResources
from garnish_tui.learn.labs.docker.snapshot import Snapshot
from garnish_tui.learn.labs.environment import LabError, Result

_MOST_PLAYER_NETWORKS = 4


class DockerLab:
    def __init__(self, mission: Mission) -> None:
        if mission.docker is None:
            raise LabError(f"{mission.title} declares no containers")
        self._setup = mission.docker
        self._client = Client()
        self._resources = LabResources(self._client, mission.id, mission.docker)
        # All conditions are checked against one snapshot, so that they hold at the same moment.
        self._snapshot: Snapshot | None = None

    async def open(self) -> None:
        await readiness.connect(self._client)
        with suppress(Failed):  # Failing to remove old leftovers must not block this lab.
            await resources.remove(self._client, await resources.orphans(self._client))
        try:
            for image in self._setup.images:
                await readiness.require_image(self._client, image.reference)
            await self._resources.build()
        except Failed as error:
            raise LabError(f"the Docker lab could not be set up: {error}") from None

    def prompt(self) -> str:
        return "operator@docker-lab$ "

    async def execute(self, line: str) -> Result:
        self._snapshot = None
        try:
            if (request := grammar.parse(line)) is None:
                return Result()
            if request.verb == "help":
                return Result(grammar.manual(), commands=("help",))
            if request.verb == "clear":
                return Result(commands=("clear",), clears=True)
            shown = await self._perform(request, await self._resources.snapshot())
        except LabError as error:
            return Result(stderr=f"{error}\n", failed=True)
        return Result(shown, commands=("docker",), pipeline=1)

    async def observe(self, condition: Condition) -> bool:
        return (await self._cached_snapshot()).holds(condition)

    async def complete(self, line: str) -> list[str]:
        try:
            snapshot = await self._cached_snapshot()
        except LabError:
            return grammar.completions(line, [], [])
        return grammar.completions(line, snapshot.containers, snapshot.networks)

    async def close(self) -> None:
        try:
            await self._resources.remove_all()
        except LabError as error:
            raise LabError(
                f"the Docker lab could not be cleaned up ({error}). "
                "Once Garnish has exited, `garnish doctor --cleanup` removes what is left"
            ) from None

    async def _cached_snapshot(self) -> Snapshot:
        self._snapshot = self._snapshot or await self._resources.snapshot()
        return self._snapshot

    async def _perform(self, request: Request, snapshot: Snapshot) -> str:
        names = request.names
        match request.verb:
            case "ps":
                return snapshot.container_table(request.everything, request.filters)
            case "inspect":
                return snapshot.container_report(snapshot.container(names[0]))
            case "logs":
                id = snapshot.container(names[0]).id
                return await self._client.call("container", "logs", f"--tail={request.tail}", id)
            case "network ls":
                return snapshot.network_table()
            case "network inspect":
                return snapshot.network_report(snapshot.network(names[0]))
            case "network create":
                return await self._create_network(names[0], snapshot)
            case "network rm":
                return await self._remove_networks(names, snapshot)
            case "network connect" | "network disconnect":
                return await self._set_connected(request.verb == "network connect", names, snapshot)
        return await self._change_containers(request.verb, names, snapshot)

    async def _change_containers(self, verb: str, names: list[str], snapshot: Snapshot) -> str:
        chosen = {each.alias: each for each in map(snapshot.container, names)}
        for alias, container in chosen.items():
            if verb == "rm" and container.running:
                raise LabError(f"{alias} is running: stop it before you remove it")
        flags = ["--volumes"] if verb == "rm" else []
        for container in chosen.values():
            await self._client.call("container", verb, *flags, container.id)
        if verb in ("start", "restart"):
            await self._resources.wait_until_ready(list(chosen))
        return "".join(f"{alias}\n" for alias in chosen)

    async def _create_network(self, name: str, snapshot: Snapshot) -> str:
        if len(name) > 63 or DOCKER_NAME.fault(name):
            raise LabError("a name is up to 63 small letters and digits, joined by . _ or -")
        if name in RESERVED_NETWORKS or name in snapshot.networks:
            raise LabError(f"the network name {name} is taken")
        declared = len(self._setup.networks)
        if (
            sum(each.ordinal > declared for each in snapshot.networks.values())
            >= _MOST_PLAYER_NETWORKS
        ):
            raise LabError(f"you have {_MOST_PLAYER_NETWORKS} networks already: remove one first")
        await self._resources.add_network(name)
        return f"{name}\n"

    async def _remove_networks(self, names: list[str], snapshot: Snapshot) -> str:
        chosen = {each.alias: each for each in map(snapshot.network, names)}
        for alias, network in chosen.items():
            if members := snapshot.members(network):
                raise LabError(f"{alias} is in use: disconnect {', '.join(members)} first")
        for network in chosen.values():
            await self._client.call("network", "rm", network.id)
        return "".join(f"{alias}\n" for alias in chosen)

    async def _set_connected(self, joining: bool, names: list[str], snapshot: Snapshot) -> str:
        network, container = snapshot.network(names[0]), snapshot.container(names[1])
        if not self._resources.fixtures[container.alias].networks:
            raise LabError(f"{container.alias} has networking switched off")
        if container.is_on(network) == joining:
            state = "already" if joining else "not"
            raise LabError(f"{container.alias} is {state} on {network.alias}")
        verb = "connect" if joining else "disconnect"
        await self._client.call("network", verb, network.name, container.id)
        return ""
