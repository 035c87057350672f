"""Creates, inspects and removes the containers and networks of one attempt."""

import asyncio
import time
from collections.abc import Sequence

from garnish_tui.learn.campaign.missions.schema import Container as Fixture
from garnish_tui.learn.campaign.missions.schema import DockerSetup
from garnish_tui.learn.labs.docker import fixtures, resources
from garnish_tui.learn.labs.docker.client import Client
from garnish_tui.learn.labs.docker.resources import Container, Network, Owner
from garnish_tui.learn.labs.docker.snapshot import Snapshot
from garnish_tui.learn.labs.environment import LabError

SETTLE_SECONDS = 15


class LabResources:
    def __init__(self, client: Client, mission: str, setup: DockerSetup) -> None:
        self.fixtures = {fixture.name: fixture for fixture in setup.containers}
        self._client = client
        self._setup = setup
        self._owner = Owner(mission)
        self._networks_made = 0
        self._in_use = False

    async def build(self) -> None:
        self._in_use = True
        networks = {each.name: await self.add_network(each.name) for each in self._setup.networks}
        started = []
        for ordinal, fixture in enumerate(self._setup.containers, 1):
            id = await self._add_container(ordinal, fixture, networks)
            if fixtures.runs_at_first(fixture):
                await self._client.call("container", "start", id)
                started.append(fixture.name)
        await self.wait_until_ready(started)

    async def add_network(self, alias: str) -> str:
        """Returns the engine's name for it."""
        self._networks_made += 1
        name = self._owner.name("network", self._networks_made)
        labels = self._owner.labels(alias)
        await self._client.create("network", "--driver=bridge", "--internal", *labels, name)
        return name

    async def wait_until_ready(self, started: Sequence[str]) -> None:
        """Wait until jobs end and health is known, so that results do not depend on timing."""
        deadline = time.monotonic() + SETTLE_SECONDS
        while started:
            found = await self._owner.find(self._client, Container)
            settled = {
                each.alias
                for each in found
                if each.alias in started and fixtures.has_settled(self.fixtures[each.alias], each)
            }
            if started := [alias for alias in started if alias not in settled]:
                if time.monotonic() > deadline:
                    raise LabError(
                        f"{started[0]} did not come up as the mission declares. "
                        "Its image needs /bin/sh and sleep"
                    )
                await asyncio.sleep(0.1)

    async def snapshot(self) -> Snapshot:
        containers = await self._owner.find(self._client, Container)
        networks = await self._owner.find(self._client, Network) if self._networks_made else []
        return Snapshot(
            {each.alias: each for each in containers if each.alias in self.fixtures},
            {each.alias: each for each in networks},
            {alias: fixture.image for alias, fixture in self.fixtures.items()},
        )

    async def remove_all(self) -> None:
        if not self._in_use:
            return
        snapshot = await self.snapshot()
        everything = [*snapshot.containers.values(), *snapshot.networks.values()]
        if stuck := await resources.remove(self._client, everything):
            raise LabError("; ".join(stuck.values()))
        self._in_use = False

    async def _add_container(self, ordinal: int, fixture: Fixture, names: dict[str, str]) -> str:
        first, *others = [names[alias] for alias in fixture.networks] or ["none"]
        image = next(each for each in self._setup.images if each.alias == fixture.image)
        id = await self._client.create(
            "container",
            f"--name={self._owner.name('container', ordinal)}",
            f"--network={first}",
            *self._owner.labels(fixture.name),
            *fixtures.arguments(fixture, image.reference),
        )
        for network in others:
            await self._client.call("network", "connect", network, id)
        return id
