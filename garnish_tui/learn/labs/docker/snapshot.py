"""A lab at one moment, under the names that the player knows."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from garnish_tui.base.spelling import suggest
from garnish_tui.learn.campaign.missions.schema import Condition
from garnish_tui.learn.labs.docker.resources import Container, Kind, Network
from garnish_tui.learn.labs.environment import LabError


@dataclass(frozen=True)
class Snapshot:
    containers: dict[str, Container]
    networks: dict[str, Network]
    images: dict[str, str]  # The alias of each container's image.

    def container(self, word: str) -> Container:
        return _named(word, self.containers, "container")

    def network(self, word: str) -> Network:
        return _named(word, self.networks, "network")

    def members(self, network: Network) -> list[str]:
        return [alias for alias, each in self.containers.items() if each.is_on(network)]

    def networks_of(self, container: Container) -> list[str]:
        return [alias for alias, each in self.networks.items() if container.is_on(each)]

    def holds(self, condition: Condition) -> bool:
        container = self.containers.get(condition.container)
        match condition.type:
            case "docker_container_running":
                return container is not None and container.running
            case "docker_container_stopped":
                return container is not None and not container.running
            case "docker_container_absent":
                return container is None
            case "docker_container_count_equals":
                return len(self.containers) == condition.count
            case "docker_network_absent":
                return condition.network not in self.networks
            case "docker_containers_share_network" | "docker_containers_isolated":
                pair = set(condition.containers)
                share = any(pair <= set(self.members(each)) for each in self.networks.values())
                wanted = condition.type == "docker_containers_share_network"
                return pair <= self.containers.keys() and share == wanted
        raise LabError(f"a Docker lab cannot judge {condition.type}")

    def container_table(self, everything: bool, filters: dict[str, set[str]]) -> str:
        """As in Docker, a filter on status looks at stopped containers too."""
        rows = [
            (_public_id(each), self.images[alias], _status(each), alias)
            for alias, each in self.containers.items()
            if (everything or each.running or "status" in filters)
            and each.status in filters.get("status", {each.status})
            and ("health" not in filters or (each.health or "none") in filters["health"])
        ]
        return _table([("CONTAINER ID", "IMAGE", "STATUS", "NAMES"), *rows])

    def network_table(self) -> str:
        rows = [(_public_id(each), alias, each.driver) for alias, each in self.networks.items()]
        return _table([("NETWORK ID", "NAME", "DRIVER"), *rows])

    def container_report(self, container: Container) -> str:
        state: dict[str, object] = {
            "Running": container.running,
            "Restarting": container.status == "restarting",
            "Status": container.status,
            "ExitCode": container.exit_code,
        }
        if container.health:
            state["Health"] = {"Status": container.health}
        return _report(
            Id=_public_id(container),
            Name=container.alias,
            Image=self.images[container.alias],
            RestartCount=container.restarts,
            State=state,
            HostConfig={"RestartPolicy": container.policy or "no"},
            NetworkSettings={"Networks": self.networks_of(container)},
        )

    def network_report(self, network: Network) -> str:
        return _report(
            Id=_public_id(network),
            Name=network.alias,
            Driver=network.driver,
            Internal=network.internal,
            Containers=self.members(network),
        )


def _named(word: str, known: dict[str, Kind], noun: str) -> Kind:
    if found := ({_public_id(each): each for each in known.values()} | known).get(word):
        return found
    advice = suggest(word, known) if known else "there are none"
    raise LabError(f"this lab has no {noun} called {word}: {advice}")


def _public_id(resource: Container | Network) -> str:
    return f"{'lab' if isinstance(resource, Container) else 'net'}-{resource.ordinal:02}"


def _status(container: Container) -> str:
    if container.status == "running":
        health = "health: starting" if container.health == "starting" else container.health
        return f"Up ({health})" if health else "Up"
    if container.status in ("exited", "restarting"):
        return f"{container.status.title()} ({container.exit_code})"
    return container.status.title()


def _table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "".join("   ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)


def _report(**fields: object) -> str:
    return json.dumps(fields, indent=2) + "\n"
