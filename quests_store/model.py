"""The quest document. Types are checked here; ``rules`` decides what is valid."""

import re
from functools import cache
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Strict, model_validator

from quests_store.errors import QuestError

STATUSES = ("wip", "active", "done")
RICH_FORMATS = ("html", "table", "mermaid", "chart", "image")

# Accepts a list as well as a tuple; what is inside stays strictly typed.
_Sequence = Strict(False)


class Element(BaseModel):
    """An immutable JSON object that keeps the keys it does not know."""

    model_config = ConfigDict(extra="allow", frozen=True, strict=True, defer_build=True)

    _always_written: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="before")
    @classmethod
    def _read_leniently(cls, data: Any) -> Any:
        """Known keys match in any case, and null means absent."""
        known = _defaults(cls)
        if not isinstance(data, dict) or (
            data.keys() <= known.keys() and None not in data.values()
        ):
            return data
        read = {}
        for key, value in data.items():
            if key.lower() not in known:
                read[key] = value
            elif value is not None:
                read[key.lower()] = value
        return read

    def replace(self, **changes: object) -> Self:
        """A copy with some keys changed."""
        # Not dict(self), which takes an unknown key called "keys" for a method.
        return self.model_validate(vars(self) | (self.model_extra or {}) | changes)

    def without(self, *keys: str) -> Self:
        """A copy with some keys left out."""
        return self.model_validate({key: value for key, value in self if key not in keys})

    def to_dict(self) -> dict[str, Any]:
        """The JSON form: keys in canonical order, empty optional ones left out."""
        written = {
            key: _plain(value)
            for key, default in _defaults(type(self)).items()
            if (value := getattr(self, key)) != default or key in self._always_written
        }
        return written | (self.model_extra or {})


@cache
def _defaults(element: type[Element]) -> dict[str, object]:
    return {key: field.default for key, field in element.model_fields.items()}


def _plain(value: object) -> object:
    if isinstance(value, tuple):
        return [_plain(part) for part in value]
    return value.to_dict() if isinstance(value, Element) else value


class Related(Element):
    """A link to something outside the quest."""

    _always_written = ("title",)

    id: str = ""
    type: str = ""
    title: str = ""
    url: str = ""

    @model_validator(mode="before")
    @classmethod
    def _read_bare_title(cls, data: Any) -> Any:
        return {"title": data} if isinstance(data, str) else data


class Attachment(Element):
    """A legacy reference, kept but never shown."""

    _always_written = ("item_id", "type", "title")

    item_id: str = ""
    type: str = ""
    title: str = ""


class Gate(Element):
    """A condition of done: ``auto`` has a check, a ``toggle`` is ticked by a person."""

    _always_written = ("name", "type")

    name: str = ""
    type: str = ""
    check: str = ""
    before: str = ""
    checked: bool = False


class Block(Element):
    """A piece of the plan: heading, text, list, code, rich, or a type from the future."""

    _always_written = ("type",)

    type: str = ""
    id: str = ""
    level: int = 0
    text: str = ""
    ordered: bool = False
    items: Annotated[tuple[str, ...], _Sequence] = ()
    lang: str = ""
    format: str = ""
    fallback: str = ""
    content: str = ""


class Anchor(Element):
    """What a comment is about. ``str`` and ``parse`` use the shorthand, ``block:steps#item:2``."""

    _always_written = ("kind",)

    kind: str = ""
    id: str = ""
    item: int | None = None

    @classmethod
    def parse(cls, shorthand: str) -> Self:
        target, has_item, item = shorthand.partition("#item:")
        kind, _, name = (part.strip() for part in target.partition(":"))
        kind = "block" if kind == "body" else kind
        well_formed = (
            kind in ("quest", "gate", "related", "block")
            and bool(name) != (kind == "quest")
            and name.encode(errors="replace").decode() == name
            and (not has_item or (kind == "block" and re.fullmatch(r"[0-9]{1,9}", item.strip())))
        )
        if not well_formed:
            raise QuestError(
                f"{shorthand!r} is not an anchor: write quest, gate:NAME, related:ID, block:ID "
                "or block:ID#item:N, with N counted from 0"
            )
        return cls(kind=kind, id=name, item=int(item.strip()) if has_item else None)

    def __str__(self) -> str:
        target = f"{self.kind}:{self.id}" if self.id else self.kind
        return target if self.item is None else f"{target}#item:{self.item}"


class Comment(Element):
    """A remark on one element of a quest."""

    _always_written = ("id", "anchor", "status", "body", "created_at")

    id: str = ""
    anchor: Anchor = Anchor.model_construct()
    status: str = ""
    author: str = ""
    body: str = ""
    created_at: str = ""
    resolved_at: str = ""


class Quest(Element):
    """A goal with gates."""

    _always_written = ("id", "title", "status", "summary")

    id: str = ""
    title: str = ""
    status: str = ""
    summary: str = ""
    date: str = ""
    agent: str = ""
    project: str = ""
    related: Annotated[tuple[Related, ...], _Sequence] = ()
    attachments: Annotated[tuple[Attachment, ...], _Sequence] = ()
    gates: Annotated[tuple[Gate, ...], _Sequence] = ()
    body: Annotated[tuple[Block, ...], _Sequence] = ()
    comments: Annotated[tuple[Comment, ...], _Sequence] = ()
