"""The quest document. Types are checked here; ``rules`` decides what is valid."""

import re
from typing import Self

from quests_store.element import Element
from quests_store.errors import QuestError

STATUSES = ("wip", "active", "done")
RICH_FORMATS = ("html", "table", "mermaid", "chart", "image")


class Related(Element):
    """A link to something outside the quest."""

    _always_written = ("title",)
    _bare = "title"

    id: str = ""
    type: str = ""
    title: str = ""
    url: str = ""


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
    items: tuple[str, ...] = ()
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
    anchor: Anchor = Anchor()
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
    related: tuple[Related, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    gates: tuple[Gate, ...] = ()
    body: tuple[Block, ...] = ()
    comments: tuple[Comment, ...] = ()
