"""``garnish schema``."""

from pkgutil import resolve_name
from typing import Any

import click
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from garnish_tui.cli import output
from garnish_tui.cli.options import Command
from quests_store.schema import file_schema

MODELS = {
    "pack": "garnish_tui.learn.campaign.packs.schema:PackFile",
    "pack-quest": "garnish_tui.learn.campaign.packs.schema:QuestFile",
    "mission": "garnish_tui.learn.campaign.missions.schema:Mission",
}


class _ForEditors(GenerateJsonSchema):
    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        """An optional key is left out, not set to null."""
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        described = super().default_schema(schema)
        return {key: v for key, v in described.items() if (key, v) != ("default", None)}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


@click.command("schema", cls=Command)
@click.argument("kind", type=click.Choice(["quest", *MODELS]))
def command(kind: str) -> None:
    """Print a JSON Schema for your editor.

    pack is a pack.yml, pack-quest the front matter of a quest in a pack, and mission a mission's
    JSON file.
    """
    if kind == "quest":
        schema = file_schema()
    else:
        schema = resolve_name(MODELS[kind]).model_json_schema(schema_generator=_ForEditors)
    output.print_json({"$schema": _ForEditors.schema_dialect, **schema})
