"""The form fields for each kind of element, and the quest data that their values become."""

import re
from typing import Any

from garnish_tui.base.errors import Refusal
from garnish_tui.gates.parse import typed_check
from garnish_tui.tui.dialogs.form import Field, Values
from quests_store.model import KINDS, RICH_FORMATS, Block, Gate, Quest, Related
from quests_store.triage import kind_of

_BULLET = re.compile(r"^\s*([-*+•]|\d+[.)])(\s+|$)")
_VERBATIM = ("code", "content")


def fields_for(element: object, item: int | None = None) -> list[Field]:
    match element:
        case Quest():
            return [
                Field("title", "Title", element.title),
                Field("summary", "Objective", element.summary, multiline=True),
                Field("project", "Project", element.project),
                kind_field(kind_of(element)),
            ]
        case Gate(check=check):
            when = "before PR" if element.before else "before landing"
            return [
                Field("name", "Name", element.name),
                Field("check", "Check (empty for a toggle)", check, multiline="\n" in check),
                Field("before", "Due", when, choices=("before landing", "before PR")),
            ]
        case Related():
            return [
                Field("title", "Title", element.title),
                Field("url", "URL", element.url),
                Field("type", "Kind, such as issue or doc", element.type),
            ]
    assert isinstance(element, Block)
    return _block_fields(element, item)


def _block_fields(block: Block, item: int | None) -> list[Field]:
    match block.type:
        case "heading":
            level = Field("level", "Level", str(block.level), choices=tuple("123456"))
            return [Field("text", "Heading", block.text), level]
        case "code":
            code = Field("code", "Code", block.text, multiline=True)
            return [code, Field("lang", "Language", block.lang)]
        case "list":
            style = "numbers" if block.ordered else "bullets"
            marks = Field("ordered", "The list has", style, choices=("bullets", "numbers"))
            if item is None:
                return [Field("items", "Items, one a line", multiline=True), marks]
            return [item_field(block.items[item]), marks]
        case "rich":
            return [
                Field("fallback", "Caption", block.fallback),
                Field("content", "Content", block.content, multiline=True),
                Field("format", "Format", block.format, choices=RICH_FORMATS),
            ]
    if block.type != "text" and block.fallback:
        return [Field("fallback", "Text", block.fallback, multiline=True)]
    return [Field("text", "Text", block.text, multiline=True)]


def kind_field(kind: str = "") -> Field:
    label = "Kind: a fix, a feature or none needs a gate that is red before"
    return Field("kind", label, kind, choices=("", *KINDS))


def item_field(text: str = "") -> Field:
    return Field("item", "Item", text, multiline=True)


def changed_attributes(fields: list[Field], values: Values) -> dict[str, Any]:
    """The element's changed attributes, by name. The first field must not be blank."""
    first = fields[0]
    keys = {
        "text" if field.name == "code" else field.name: _read(field.name, values[field.name])
        for field in fields
        if _is_changed(field, values[field.name])
    }
    if not values[first.name].strip() or not _read(first.name, values[first.name]):
        raise Refusal(f"“{first.label}” cannot be empty")
    return keys


def _is_changed(field: Field, typed: str) -> bool:
    if field.name == "check":  # Adding the cmd: that a stored check lacks is a change.
        return field.value.strip() not in (typed.strip(), typed_check(typed))
    return _read(field.name, typed) != _read(field.name, field.value)


def _read(name: str, typed: str) -> object:
    match name:
        case "before":
            return "pr" if typed == "before PR" else ""
        case "check":
            return typed_check(typed)
        case "ordered":
            return typed == "numbers"
        case "level":
            return int(typed)
        case "items":
            lines = (_BULLET.sub("", line).strip() for line in typed.splitlines())
            return tuple(filter(None, lines))
    return typed.strip("\n") if name in _VERBATIM else typed.strip()
