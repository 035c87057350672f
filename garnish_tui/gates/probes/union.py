"""Any probe, told apart by ``type``.

A format with more checks declares ``Annotated[Probes | Other, Field(discriminator="type")]``.
"""

from functools import cache
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from garnish_tui.gates.probes.command import CommandProbe
from garnish_tui.gates.probes.documents import JsonPath, YamlPath
from garnish_tui.gates.probes.files import FileExists, SkillValid
from garnish_tui.gates.probes.git import Git
from garnish_tui.gates.probes.servers import McpHandshake

Probes = FileExists | JsonPath | YamlPath | CommandProbe | Git | SkillValid | McpHandshake
AnyProbe = Annotated[Probes, Field(discriminator="type")]


def read_probe(fields: Any) -> Probes:
    """Raises ValidationError, which ``schema.problems`` puts into words."""
    return _adapter().validate_python(fields)


@cache
def _adapter() -> TypeAdapter[Probes]:
    return TypeAdapter(AnyProbe)
