"""Pydantic models and JSON Schemas, derived from the declarations in ``model``.

Import this module late, because pydantic is slow to import. It describes each key on its own.
Rules that compare elements, such as unique names and anchors that resolve, are only in ``rules``.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, WithJsonSchema, create_model

from quests_store.element import Element, Key, bare_string_key, declared_keys, without_none
from quests_store.model import Quest

JsonSchema = dict[str, Any]
# Text to add to descriptions, by element and key.
Notes = Mapping[tuple[type[Element], str], str]


def file_schema(element: type[Element] = Quest) -> JsonSchema:
    """The schema of a quest's JSON, for editors."""
    return _json_schema(_file_model(element))


def mcp_fields(
    element: type[Element], *, all_optional: bool = False, notes: Notes | None = None
) -> dict[str, Any]:
    """The keys that an agent may set, as field definitions for ``pydantic.create_model``."""
    return {
        name: (
            _mcp_type(key, notes or {}),
            _field(
                key.description + (notes or {}).get((element, name), ""),
                required=key.required and not all_optional,
            ),
        )
        for name, key in declared_keys(element).items()
        if key.mcp
    }


def restricted_values(element: Element) -> list[tuple[str, str, Any]]:
    """The ``extra`` values that MCP may not set, as (key, name of the element that has it, value).

    Gates, blocks and links may carry unknown keys, so the argument models cannot refuse these.
    """
    members, found = element.to_dict(), []
    for name, key in declared_keys(type(element)).items():
        if key.in_extra and not key.mcp and name in members:
            found.append((name, members.get("name") or members.get("id", ""), members[name]))
        elif not key.in_extra and get_origin(key.annotation) is tuple:
            children = (child for child in getattr(element, name) if isinstance(child, Element))
            found += (value for child in children for value in restricted_values(child))
    return found


def _file_model(element: type[Element]) -> type[BaseModel]:
    keys = declared_keys(element)
    fields: dict[str, Any] = {
        name: (_file_type(key), _field(key.description, required=key.required))
        for name, key in keys.items()
    }
    return _model(element, fields, partial(_add_file_rules, keys))


def _add_file_rules(keys: Mapping[str, Key], schema: JsonSchema) -> None:
    """Add what pydantic cannot express, and accept the nulls and capitals that the reader does."""
    for name, described in schema["properties"].items():
        if not keys[name].required and "type" in described:
            described["type"] = [described["type"], "null"]
            if "enum" in described:
                described["enum"] = [*described["enum"], None]
    if needed := [name for name, key in keys.items() if key.required or key.required_for]:
        # JSON Schema cannot require a key in any letter case. So an object that spells a needed
        # key with capitals, such as "ID", is not checked for missing keys.
        any_case = "|".join("".join(f"[{c}{c.upper()}]" for c in name) for name in needed)
        schema["if"] = {"propertyNames": {"not": {"pattern": f"^(?=.*[A-Z])({any_case})$"}}}
        schema["then"] = {"required": schema.pop("required", [])}
        if conditions := [_condition(name, key) for name, key in keys.items() if key.required_for]:
            schema["then"]["allOf"] = conditions


def _file_type(key: Key) -> Any:
    if key.choices and not key.required_for:
        return Literal[key.choices if key.required else (*key.choices, "")]
    if key.required and key.annotation is str:
        return Annotated[str, Field(min_length=1)]
    return _pydantic_type(key.annotation, _file_element)


def _file_element(element: type[Element]) -> Any:
    model = _file_model(element)
    return model | Annotated[str, Field(min_length=1)] if bare_string_key(element) else model


def _condition(name: str, key: Key) -> JsonSchema:
    """The rule for a key that only some types of gate or block need."""
    not_empty: JsonSchema = {"not": {"enum": ["", [], None]}}
    allowed = {"enum": list(key.choices)} if key.choices else not_empty
    return {
        "if": {"required": ["type"], "properties": {"type": {"enum": list(key.required_for)}}},
        "then": {"required": [name], "properties": {name: allowed}},
    }


def _mcp_type(key: Key, notes: Notes) -> Any:
    """Schemas here have no references, conditions or unions, which some MCP clients refuse."""
    if key.choices and key.annotation is str:
        # The empty string removes an optional key. It is accepted, but not offered as a choice.
        accepted: Any = Literal[key.choices if key.required else (*key.choices, "")]
        return Annotated[accepted, WithJsonSchema({"type": "string", "enum": list(key.choices)})]
    described = _pydantic_type(key.annotation, partial(_mcp_model, notes=notes))
    # The lenient reader checks a list of elements, so it takes whatever a quest file may hold.
    is_read_later = get_origin(key.annotation) is tuple and not key.in_extra
    checked: Any = list[Any] if is_read_later else described
    return Annotated[checked, WithJsonSchema(_json_schema(described))]


def _mcp_model(element: type[Element], notes: Notes) -> type[BaseModel]:
    return _model(element, mcp_fields(element, notes=notes))


def _pydantic_type(annotation: Any, model_of: Callable[[type[Element]], Any]) -> Any:
    annotation = without_none(annotation)
    if get_origin(annotation) is tuple:
        item = _pydantic_type(get_args(annotation)[0], model_of)
        return list[item]  # type: ignore[valid-type]
    is_element = isinstance(annotation, type) and issubclass(annotation, Element)
    return model_of(annotation) if is_element else annotation


def _field(description: str, *, required: bool) -> Any:
    if required:
        return Field(description=description)
    # A factory keeps the default out of the schema. Callers read only the keys that were given.
    return Field(default_factory=lambda: None, description=description)


def _model(
    element: type[Element],
    fields: dict[str, Any],
    amend: Callable[[JsonSchema], None] | None = None,
) -> type[BaseModel]:
    config = ConfigDict(strict=True, extra="allow", json_schema_extra=amend)
    return create_model(element.__name__, __config__=config, __doc__=element.__doc__, **fields)


def _json_schema(annotation: Any) -> JsonSchema:
    """The schema with its references inlined, and without pydantic's generated titles."""
    schema = TypeAdapter(annotation).json_schema()
    definitions = schema.pop("$defs", {})

    def inlined(node: Any) -> Any:
        if isinstance(node, list):
            return [inlined(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            node = definitions[node["$ref"].rpartition("/")[2]] | node
        return {
            name: inlined(value)
            for name, value in node.items()
            if not (name in ("$ref", "title") and isinstance(value, str))
        }

    result: JsonSchema = inlined(schema)
    return result
