"""The blocks of a quest's plan."""

from functools import lru_cache

from garnish_tui.layout.code import code_lines
from garnish_tui.layout.lines import Line, hang, wrap
from quests_store.model import Block

_HEADING_ROLES = {1: "accent bold underline", 2: "accent bold", 3: "bold", 4: "bold italic"}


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


def item_lines(block: Block, item: int, width: int) -> list[Line]:
    digits = len(str(len(block.items)))
    marker = f"{item + 1:>{digits}}. " if block.ordered else "• "
    return _item(marker, block.items[item], width)


@lru_cache(maxsize=4096)
def _item(marker: str, text: str, width: int) -> list[Line]:
    return hang([(marker, "accent")], [(text, "")], width)


@lru_cache(maxsize=2048)
def _paragraph(text: str, role: str, width: int) -> list[Line]:
    return wrap([(text.strip("\n"), role)], width)


def _rich(block: Block, width: int) -> list[Line]:
    caption = hang([("▣ ", "faint")], [(block.fallback, "muted italic")], width)
    if block.format == "mermaid" and block.content:
        return code_lines(block.content, "mermaid", width) + caption
    if block.format in ("table", "html"):
        from garnish_tui.layout.tables import html_lines

        return html_lines(block.content, width) + caption
    return caption
