"""The blocks of a quest's plan."""

from functools import lru_cache
from typing import NamedTuple

from garnish_tui.layout.code import code_lines
from garnish_tui.layout.inline_code import with_code
from garnish_tui.layout.lines import Line, clip, hang, width_of, wrap
from quests_store.bullets import bullets
from quests_store.model import Block

_HEADING_ROLES = {1: "accent bold underline", 2: "accent bold", 3: "bold", 4: "bold italic"}


class ItemPart(NamedTuple):
    lines: list[Line]
    quotation: str  # What a comment on it starts with. Empty for the item's own text.
    indent: int  # Of its comments.


def block_lines(block: Block, width: int, colours: bool = True) -> list[Line]:
    """Any block but a list, whose items are laid out one by one."""
    match block.type:
        case "heading":
            return _paragraph(block.text, _HEADING_ROLES.get(block.level, "muted bold"), width)
        case "text":
            return _paragraph(block.text, "", width)
        case "code":
            return code_lines(block.text, block.lang, width, colours)
        case "rich":
            return _rich(block, width)
        case "divider" if not (block.fallback or block.text):
            return [[("─" * width, "rule")]]
    words = block.fallback or block.text
    return hang([("▏", "faint")], [(block.type, "muted"), (f"  {words}", "")], width)


def item_parts(block: Block, item: int, width: int) -> list[ItemPart]:
    """The item's own text, and then each bullet that is nested in it."""
    digits = len(str(len(block.items)))
    marker = f"{item + 1:>{digits}}. " if block.ordered else "• "
    return _item(marker, block.items[item], width)


@lru_cache(maxsize=4096)
def _item(marker: str, text: str, width: int) -> list[ItemPart]:
    own, *nested = bullets(text)
    parts = [ItemPart(hang([(marker, "accent")], with_code(own.text), width), "", 3)]
    for bullet in nested:
        mark = f"{bullet.marker} " if bullet.marker[0].isdigit() else "◦ "
        prefix = clip(
            [(" " * min(len(marker) + bullet.indent, width // 3) + mark, "accent")], width - 2
        )
        lines = hang(prefix, with_code(bullet.text), width)
        parts.append(ItemPart(lines, bullet.quotation, min(width_of(prefix), width // 3)))
    return parts


@lru_cache(maxsize=2048)
def _paragraph(text: str, role: str, width: int) -> list[Line]:
    return wrap(with_code(text.strip("\n"), role), width)


def _rich(block: Block, width: int) -> list[Line]:
    caption = hang([("▣ ", "faint")], [(block.fallback, "muted italic")], width)
    if block.format == "mermaid" and block.content:
        return code_lines(block.content, "mermaid", width) + caption
    if block.format in ("table", "html"):
        from garnish_tui.layout.tables import html_lines

        return html_lines(block.content, width) + caption
    return caption
