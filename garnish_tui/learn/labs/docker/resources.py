"""The containers and networks that labs own, as the engine reports them."""

import os
import re
import secrets
import socket
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import ClassVar, TypeVar

from pydantic import AliasPath, AwareDatetime, BaseModel, Field, TypeAdapter, ValidationError

from garnish_tui.learn.labs.docker.client import Client, Failed, Missing

_PREFIX = "garnish."
_MANAGED = {"managed": "true", "schema": "1"}
_LIFETIME = timedelta(hours=24)
_REPORT = TypeAdapter(list[object])


class Resource(BaseModel):
    kind: ClassVar[str]
    id: str = Field(validation_alias="Id", pattern="^[0-9a-f]{64}$")
    name: str = Field(validation_alias="Name")
    created: AwareDatetime = Field(validation_alias="Created")
    labels: dict[str, str]

    def label(self, key: str) -> str:
        return self.labels.get(_PREFIX + key, "")

    @property
    def alias(self) -> str:
        return self.label("alias")

    @property
    def ordinal(self) -> int:
        return int(self.name.rpartition("-")[2][1:])

    @property
    def belongs_to_a_lab(self) -> bool:
        """Whether a lab created it.

        Nothing is shown, changed or removed unless all five labels and the name match.
        """
        name = rf"/?garnish-([0-9a-f]{{16}})-{self.kind[0]}[0-9]{{2,}}"
        named = re.fullmatch(name, self.name)
        return (
            named is not None
            and named[1] == self.label("session")
            and all(self.label(key) == value for key, value in _MANAGED.items())
            and bool(self.label("mission") and self.alias)
        )

    @property
    def is_orphan(self) -> bool:
        if datetime.now(UTC) - self.created > _LIFETIME:
            return True
        return self.label("owner-host") == socket.gethostname() and _died(self.label("owner-pid"))


class Network(Resource):
    kind = "network"
    labels: dict[str, str] = Field(validation_alias="Labels")
    driver: str = Field(validation_alias="Driver")
    internal: bool = Field(validation_alias="Internal")


class Container(Resource):
    kind = "container"
    labels: dict[str, str] = Field(validation_alias=AliasPath("Config", "Labels"))
    status: str = Field(validation_alias=AliasPath("State", "Status"))
    exit_code: int = Field(validation_alias=AliasPath("State", "ExitCode"))
    health: str = Field("", validation_alias=AliasPath("State", "Health", "Status"))
    restarts: int = Field(validation_alias="RestartCount")
    policy: str = Field(validation_alias=AliasPath("HostConfig", "RestartPolicy", "Name"))
    endpoints: dict[str, object] | None = Field(
        None, validation_alias=AliasPath("NetworkSettings", "Networks")
    )

    @property
    def running(self) -> bool:
        return self.status in ("running", "restarting", "paused")

    def is_on(self, network: Network) -> bool:
        """This reads the container's record, because a network lists only its running members."""
        return network.name in (self.endpoints or {})


Kind = TypeVar("Kind", Container, Network)


class Owner:
    """The names and labels that mark what one attempt creates."""

    def __init__(self, mission: str) -> None:
        self.session = secrets.token_hex(8)
        self._mission = mission

    def name(self, kind: str, ordinal: int) -> str:
        return f"garnish-{self.session}-{kind[0]}{ordinal:02}"

    def labels(self, alias: str) -> list[str]:
        labels = _MANAGED | {"session": self.session, "mission": self._mission, "alias": alias}
        labels |= {"owner-pid": str(os.getpid()), "owner-host": socket.gethostname()}
        return [f"--label={_PREFIX}{key}={value}" for key, value in labels.items()]

    async def find(self, client: Client, kind: type[Kind]) -> list[Kind]:
        """Search by label, since an interrupted call may have created something unrecorded."""
        found = await _find(client, kind, f"session={self.session}")
        return [each for each in found if each.label("mission") == self._mission]


async def orphans(client: Client) -> list[Resource]:
    containers = await _find(client, Container, "managed=true")
    networks = await _find(client, Network, "managed=true")
    return [each for each in (*containers, *networks) if each.is_orphan]


async def remove(client: Client, resources: Sequence[Resource]) -> dict[str, str]:
    """Remove the resources, containers first. Returns the reason for each failure, by id."""
    stuck = {}
    for each in sorted(resources, key=lambda each: isinstance(each, Network)):
        flags = ("--force", "--volumes") if isinstance(each, Container) else ()
        try:
            await client.call(each.kind, "rm", *flags, each.id)
        except Missing:
            pass
        except Failed as error:
            stuck[each.id] = f"{each.kind} {each.name.lstrip('/')}: {error}"
    return stuck


async def _find(client: Client, kind: type[Kind], label: str) -> list[Kind]:
    flags = ["--quiet", "--no-trunc", f"--filter=label={_PREFIX}{label}"]
    if kind is Container:
        flags.append("--all")
    if not (ids := (await client.call(kind.kind, "ls", *flags)).split()):
        return []
    try:
        report = await client.call(kind.kind, "inspect", *ids)
    except Missing as error:  # Someone removed one in between.
        report = error.found
    try:
        found = [kind.model_validate(each) for each in _REPORT.validate_json(report)]
    except ValidationError:
        raise Failed(f"the answer to `docker {kind.kind} inspect` cannot be read") from None
    return sorted((each for each in found if each.belongs_to_a_lab), key=lambda each: each.ordinal)


def _died(pid: str) -> bool:
    if not re.fullmatch("[1-9][0-9]{0,8}", pid):
        return False
    try:
        os.kill(int(pid), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
