"""The blocks of a quest's plan as HTML."""

from quests_store.model import Block
from quests_store.page.markup import escape, is_inline_image, is_link, link, tag
from quests_store.page.threads import Threads
from quests_store.places import Place


def render_block(block: Block, position: int, threads: Threads) -> str:
    match block.type:
        case "heading":
            level = min(max(block.level, 1), 6)
            # The quest's title is the page's only h1.
            markup = tag(f"h{min(level + 1, 6)}", f"level{level}", block.text)
        case "text":
            markup = tag("p", "text", block.text)
        case "list":
            name = "ol" if block.ordered else "ul"
            items = "".join(
                f"<li>{tag('p', 'text', item)}{threads[Place('body', position, n)]}</li>"
                for n, item in enumerate(block.items)
            )
            markup = f"<{name}>{items}</{name}>"
        case "code":
            markup = _code(block.text, block.lang)
        case "rich":
            markup = _rich(block, f"rich{position}")
        case _:
            markup = _fallback(block.type, tag("p", "text", block.fallback or block.text))
    return markup + threads[Place("body", position)]


def _code(text: str, language: str) -> str:
    label = tag("span", "label", language)
    return f'<div class="code">{label}<pre><code>{escape(text)}</code></pre></div>'


def _fallback(kind: str, markup: str) -> str:
    return f'<div class="stand-in row">{tag("span", "label", kind)}{markup}</div>'


def _rich(block: Block, scope: str) -> str:
    content = block.content.strip()
    if block.format == "image" and is_link(content):
        return _fallback("image", link(block.fallback, content))
    if not content or not (markup := _rich_content(block, scope)):
        return _fallback(block.format, tag("p", "text", block.fallback))
    return f"<figure>{markup}{tag('figcaption', 'dim', block.fallback)}</figure>"


def _rich_content(block: Block, scope: str) -> str:
    content = block.content.strip()
    if block.format == "mermaid":  # Drawing it needs JavaScript, which pages never run.
        return _code(content, "mermaid")
    if block.format != "image":
        from quests_store.page.sanitise import sanitise  # Most quests never need nh3.

        markup = sanitise(content, scope).strip()
    elif is_inline_image(content):
        markup = f'<img src="{escape(content)}" alt="{escape(block.fallback)}">'
    else:
        markup = ""
    return markup and f'<div class="rich">{markup}</div>'
