"""The Docker lab, as the seam sees it."""

from contextlib import suppress

from garnish_tui.campaign.missions.schema import DOCKER_NAME, RESERVED_NETWORKS, Condition, Mission
from garnish_tui.labs.docker import grammar, readiness, resources
from garnish_tui.labs.docker.client import Client, Failed
from garnish_tui.labs.docker.grammar import Request
from garnish_tui.labs.docker.lifecycle import Stage
from garnish_tui.labs.docker.snapshot import Scene
from garnish_tui.labs.environment import LabError, Result

_MOST_PLAYER_NETWORKS = 4


class DockerLab:
    def __init__(self, mission: Mission) -> None:
        if mission.docker is None:
            raise LabError(f"{mission.title} declares no containers")
        self._setup = mission.docker
        self._client = Client()
        self._stage = Stage(self._client, mission.id, mission.docker)
        # One look serves all of a line's conditions, so that they hold at the same moment.
        self._scene: Scene | None = None

    async def open(self) -> None:
        await readiness.connect(self._client)
        with suppress(Failed):  # What an earlier lab left is no reason to refuse this one.
            await resources.remove(self._client, await resources.orphans(self._client))
        try:
            for image in self._setup.images:
                await readiness.require_image(self._client, image.reference)
            await self._stage.build()
        except Failed as error:
            raise LabError(f"the Docker lab could not be set up: {error}") from None

    def prompt(self) -> str:
        return "operator@docker-lab$ "

    async def execute(self, line: str) -> Result:
        self._scene = None
        try:
            if (request := grammar.parse(line)) is None:
                return Result()
            if request.verb == "help":
                return Result(grammar.manual(), commands=("help",))
            if request.verb == "clear":
                return Result(commands=("clear",), clears=True)
            shown = await self._perform(request, await self._stage.look())
        except LabError as error:
            return Result(stderr=f"{error}\n", failed=True)
        return Result(shown, commands=("docker",), pipeline=1)

    async def observe(self, condition: Condition) -> bool:
        return (await self._last_look()).holds(condition)

    async def complete(self, line: str) -> list[str]:
        try:
            scene = await self._last_look()
        except LabError:
            return grammar.completions(line, [], [])
        return grammar.completions(line, scene.containers, scene.networks)

    async def close(self) -> None:
        try:
            await self._stage.strike()
        except LabError as error:
            raise LabError(
                f"the Docker lab could not be cleaned up ({error}). "
                "Once Garnish has exited, `garnish doctor --cleanup` removes what is left"
            ) from None

    async def _last_look(self) -> Scene:
        self._scene = self._scene or await self._stage.look()
        return self._scene

    async def _perform(self, request: Request, scene: Scene) -> str:
        names = request.names
        match request.verb:
            case "ps":
                return scene.container_table(request.everything, request.filters)
            case "inspect":
                return scene.container_report(scene.container(names[0]))
            case "logs":
                id = scene.container(names[0]).id
                return await self._client.call("container", "logs", f"--tail={request.tail}", id)
            case "network ls":
                return scene.network_table()
            case "network inspect":
                return scene.network_report(scene.network(names[0]))
            case "network create":
                return await self._create_network(names[0], scene)
            case "network rm":
                return await self._remove_networks(names, scene)
            case "network connect" | "network disconnect":
                return await self._plug(request.verb == "network connect", names, scene)
        return await self._change_containers(request.verb, names, scene)

    async def _change_containers(self, verb: str, names: list[str], scene: Scene) -> str:
        chosen = {each.alias: each for each in map(scene.container, names)}
        for alias, container in chosen.items():
            if verb == "rm" and container.running:
                raise LabError(f"{alias} is running: stop it before you remove it")
        flags = ["--volumes"] if verb == "rm" else []
        for container in chosen.values():
            await self._client.call("container", verb, *flags, container.id)
        if verb in ("start", "restart"):
            await self._stage.settle(list(chosen))
        return "".join(f"{alias}\n" for alias in chosen)

    async def _create_network(self, name: str, scene: Scene) -> str:
        if len(name) > 63 or DOCKER_NAME.fault(name):
            raise LabError("a name is up to 63 small letters and digits, joined by . _ or -")
        if name in RESERVED_NETWORKS or name in scene.networks:
            raise LabError(f"the network name {name} is taken")
        declared = len(self._setup.networks)
        if (
            sum(each.ordinal > declared for each in scene.networks.values())
            >= _MOST_PLAYER_NETWORKS
        ):
            raise LabError(f"you have {_MOST_PLAYER_NETWORKS} networks already: remove one first")
        await self._stage.add_network(name)
        return f"{name}\n"

    async def _remove_networks(self, names: list[str], scene: Scene) -> str:
        chosen = {each.alias: each for each in map(scene.network, names)}
        for alias, network in chosen.items():
            if members := scene.members(network):
                raise LabError(f"{alias} is in use: disconnect {', '.join(members)} first")
        for network in chosen.values():
            await self._client.call("network", "rm", network.id)
        return "".join(f"{alias}\n" for alias in chosen)

    async def _plug(self, joining: bool, names: list[str], scene: Scene) -> str:
        network, container = scene.network(names[0]), scene.container(names[1])
        if not self._stage.fixtures[container.alias].networks:
            raise LabError(f"{container.alias} has networking switched off")
        if container.is_on(network) == joining:
            state = "already" if joining else "not"
            raise LabError(f"{container.alias} is {state} on {network.alias}")
        verb = "connect" if joining else "disconnect"
        await self._client.call("network", verb, network.name, container.id)
        return ""
