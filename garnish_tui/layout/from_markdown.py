"""Markdown as lines, for the instructions of pack quests."""

from collections.abc import Iterator
from functools import lru_cache
from html import escape

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from garnish_tui.layout.blocks import block_lines
from garnish_tui.layout.inline_code import code_spans
from garnish_tui.layout.lines import Line, Span, plain, wrap
from quests_store.model import Block

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_ROLES = {"strong": "bold", "em": "italic", "s": "strike", "link": "info"}
_NARROWEST = 12  # Deeper nesting stops indenting.


@lru_cache(32)
def markdown_lines(markdown: str, width: int) -> list[Line]:
    return _blocks(SyntaxTreeNode(_PARSER.parse(markdown)), width)


def _blocks(parent: SyntaxTreeNode, width: int) -> list[Line]:
    lines: list[Line] = []
    for node in parent.children:
        lines += [[]] if lines and parent.type != "list_item" else []
        lines += _block(node, width)
    return lines


def _block(node: SyntaxTreeNode, width: int) -> list[Line]:
    match node.type:
        case "heading":
            return wrap(_spans(node, "accent bold"), width)
        case "fence" | "code_block":
            code = Block(type="code", lang=node.info.strip(), text=node.content.rstrip("\n"))
            return block_lines(code, width)
        case "bullet_list" | "ordered_list":
            first = int(node.attrs.get("start", 1))
            return [
                line
                for number, item in enumerate(node.children, first)
                for line in _within(item, f"{number}. " if node.tag == "ol" else "• ", "", width)
            ]
        case "blockquote":
            return _within(node, "│ ", "│ ", width)
        case "table":
            table = Block(type="rich", format="table", content=_table(node), fallback="A table")
            return block_lines(table, width)
        case "hr":
            return [[("─" * width, "rule")]]
    return wrap(_spans(node, ""), width)


def _within(node: SyntaxTreeNode, marker: str, under: str, width: int) -> list[Line]:
    if width - len(marker) < _NARROWEST:
        return _blocks(node, width)
    lines = _blocks(node, width - len(marker)) or [[]]
    prefixes = [marker, *[under.ljust(len(marker))] * len(lines)]
    return [[(prefix, "accent"), *line] for prefix, line in zip(prefixes, lines, strict=False)]


def _spans(parent: SyntaxTreeNode, role: str) -> Iterator[Span]:
    for node in parent.children:
        if node.type == "code_inline":
            yield from code_spans(node.content, role)
        elif node.type.endswith("break"):
            yield "\n" if node.type == "hardbreak" else " ", role
        elif node.children:
            yield from _spans(node, f"{role} {_ROLES.get(node.type, '')}")
        else:
            yield node.content, role
        if node.type == "link" and node.markup != "autolink":
            yield f" ({node.attrs['href']})", "faint"


def _table(table: SyntaxTreeNode) -> str:
    rows = (row for part in table.children for row in part.children)
    return "".join(
        "<tr>" + "".join(f"<{cell.tag}>{escape(plain(_spans(cell, '')))}" for cell in row.children)
        for row in rows
    )
