"""The blocks of a quest's plan as HTML."""

import re

from quests_store.model import Block
from quests_store.page.markup import Undrawable, escape, is_inline_image, is_link, link, tag
from quests_store.page.prose import code_block, passage, prose
from quests_store.page.rich import framed, with_prose_cells
from quests_store.page.threads import Threads
from quests_store.places import Place

_RULE = re.compile(r"-{3,}|\*{3,}|_{3,}")


def render_block(block: Block, position: int, threads: Threads) -> str:
    match block.type:
        case "heading":
            level = min(max(block.level, 1), 6)
            # The quest's title is the page's only h1.
            markup = prose(f"h{min(level + 1, 6)}", f"level{level}", block.text)
        case "divider":
            markup = "<hr>" + prose("p", "text dim", block.fallback or block.text)
        case "text" if _RULE.fullmatch(block.text.strip()):
            markup = "<hr>"
        case "text":
            markup = passage(block.text)
        case "list":
            name = "ol" if block.ordered else "ul"
            items = "".join(
                f"<li>{passage(item)}{threads[Place('body', position, n)]}</li>"
                for n, item in enumerate(block.items)
            )
            markup = f"<{name}>{items}</{name}>"
        case "code":
            markup = code_block(block.text, block.lang)
        case "rich":
            markup = _rich(block, f"rich{position}")
        case _:
            markup = _fallback(block.type, passage(block.fallback or block.text))
    return markup + threads[Place("body", position)]


def _fallback(kind: str, markup: str) -> str:
    return f'<div class="stand-in row">{tag("span", "label", kind)}{markup}</div>'


def _rich(block: Block, scope: str) -> str:
    content = block.content.strip()
    if block.format == "image" and is_link(content):
        return _fallback("image", link(block.fallback, content))
    try:
        markup = content and _rich_content(block, scope)
    except Undrawable as reason:
        why = tag("p", "why dim", f"Not drawn: {reason}.")
        return _fallback(block.format, passage(block.fallback) + why)
    if not markup:
        return _fallback(block.format, passage(block.fallback))
    return f"<figure>{markup}{prose('figcaption', 'dim', block.fallback)}</figure>"


def _rich_content(block: Block, scope: str) -> str:
    content = block.content.strip()
    if block.format == "mermaid":  # Drawing it needs JavaScript, which pages never run.
        return code_block(content, "mermaid")
    if block.format != "image":
        from quests_store.page.faithful import faithful  # Most quests never need nh3.

        markup = faithful(content, scope)
        if block.format == "table":
            markup = with_prose_cells(markup)
    elif is_inline_image(content):
        markup = f'<img src="{escape(content)}" alt="{escape(block.fallback)}">'
    else:
        raise Undrawable("its picture is not in the quest")
    return markup and framed(markup)
