"""Markdown as the blocks and gates of a quest."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from html import escape

from markdown_it.tree import SyntaxTreeNode as Node

from garnish_tui.importers.markdown.plain_text import (
    LISTS,
    Document,
    address,
    bulleted,
    marker,
    spans_of,
    words,
)
from garnish_tui.importers.markdown.tasks import Checklist, is_task
from quests_store.model import Block, Related

CAPTION = "Caption: "
DIAGRAM = "Diagram"


def table_block(rows: Sequence[Sequence[str]]) -> Block:
    content = "".join(
        f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in row)}</tr>"
        for row, tag in zip(rows, ["th", *["td"] * len(rows)], strict=False)
    )
    caption = f"Table: {', '.join(filter(None, rows[0]))}".removesuffix(": ")
    return Block(type="rich", format="table", fallback=caption, content=f"<table>{content}</table>")


def with_ids(blocks: Iterable[Block]) -> list[Block]:
    """A comment can be anchored only to an element that has an id."""
    return [block.replace(id=f"b{number}") for number, block in enumerate(blocks, 1)]


def links_with_ids(links: Iterable[Related]) -> tuple[Related, ...]:
    return tuple(link.replace(id=f"link-{number}") for number, link in enumerate(links, 1))


class BlockReader:
    """Task items go to the ``checklist``. Without one they stay in their lists, as text.

    Tasks in the lists of ``steps`` go to the checklist and also keep their place.
    """

    def __init__(
        self, document: Document, checklist: Checklist | None = None, steps: Container[Node] = ()
    ) -> None:
        self._steps = steps
        self._document = document
        self._checklist = checklist

    def blocks(self, nodes: Iterable[Node]) -> list[Block]:
        found: list[Block] = []
        for node in nodes:
            if found and found[-1].type == "rich" and (caption := _caption(node)):
                found[-1] = found[-1].replace(fallback=caption)
            elif block := self._block(node):
                found.append(block)
        return found

    def _block(self, node: Node) -> Block | None:
        if node.type in LISTS:
            return self._list(node)
        if node.type == "hr":
            return Block(type="divider")
        if node.type == "table":
            return self._table(node)
        if node.type in ("fence", "code_block", "html_block"):
            return _code(node)
        if node.type == "paragraph" and (image := _image(spans_of(node))):
            return image
        if not (text := self._document.text([node])):
            return None
        if node.type == "heading":
            return Block(type="heading", level=int(node.tag[1]), text=text)
        return Block(type="text", text=text)

    def _list(self, node: Node) -> Block | None:
        if not (items := list(self._items(node, node in self._steps))):
            return None
        if node.attrs.get("start", 1) != 1:  # A list block always counts from 1.
            start = int(node.attrs["start"])
            lines = (bulleted(f"{n}. ", text) for n, (_, text) in enumerate(items, start))
            return Block(type="text", text="\n".join(lines))
        return Block(type="list", ordered=node.type == LISTS[1], items=tuple(t for _, t in items))

    def _items(self, node: Node, keeps_tasks: bool) -> Iterator[tuple[str, str]]:
        """Yield each item's marker and text. A task that its gate says in full may be left out."""
        for item in node.children:
            if self._checklist and is_task(item):
                name, rest = self._checklist.take(self._document, item)
                is_gate = name in self._checklist.gates
                if details := self._inside(rest, keeps_tasks):
                    yield marker(item), f"{name}\n{details}"
                elif keeps_tasks or not is_gate:
                    yield marker(item), name
            else:
                yield marker(item), self._inside(item.children, keeps_tasks)

    def _inside(self, nodes: Iterable[Node], keeps_tasks: bool) -> str:
        parts = (
            "\n".join(bulleted(*item) for item in self._items(node, keeps_tasks))
            if node.type in LISTS
            else self._document.text([node])
            for node in nodes
        )
        return "\n".join(filter(None, parts))

    def _table(self, node: Node) -> Block:
        rows = [
            [words(spans_of(cell)) for cell in row.children]
            for part in node.children
            for row in part.children
        ]
        source = self._document.source(node)
        bars = (re.findall(r"(?<!\\)\|", line.strip()[1:-1]) for line in source.split("\n"))
        if max(map(len, bars)) >= len(rows[0]):  # The parser cuts a row that is too long.
            return Block(type="code", lang="markdown", text=source)
        return table_block(rows)


def _code(node: Node) -> Block | None:
    text = node.content.removesuffix("\n")
    language = "html" if node.type == "html_block" else node.info.strip()
    if not text:
        return None
    if language == "mermaid":
        return Block(type="rich", format="mermaid", fallback=DIAGRAM, content=text)
    return Block(type="code", lang=language, text=text)


def _image(spans: Sequence[Node]) -> Block | None:
    """Make an image block from a web or data URL. A local file's path is left as text."""
    if [span.type for span in spans] != ["image"] or "title" in spans[0].attrs:
        return None
    if not (url := address(spans[0])).startswith(("http://", "https://", "data:image/")):
        return None
    alternative = words(spans[0].children) or "Image"
    return Block(type="rich", format="image", fallback=alternative, content=url)


def _caption(node: Node) -> str:
    if node.type != "paragraph" or [span.type for span in spans_of(node)] != ["em"]:
        return ""
    text = words(spans_of(node))
    return text.removeprefix(CAPTION) if text.startswith(CAPTION) else ""
