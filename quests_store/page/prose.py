"""Users' sentences as HTML: code, bullets and addresses are marked, and all the rest stays text."""

import re
from collections.abc import Iterator

from quests_store.page.markup import escape, link, tag

# Each alternative gives up at the next mark of its kind, so a search takes linear time.
_MARKED = re.compile(
    r"(?<!`)(?P<ticks>`{1,3})(?!`)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)"
    r"|(?<![a-z0-9])(?P<url>(?ai:https?://|mailto:)"
    r"[^\s\x00-\x1f<>\"`\u200b-\u206f\u3000-\u303f\uff00-\uff65]+)"
)
_BULLET = r"(?:[•*+-]|\d{1,9}[.)]) "
_LEAD = rf"[ \t>]*+(?:{_BULLET})?"
# A search gives up at the next fence of its kind, whether or not that closes this one.
_FENCE = re.compile(
    rf"^{_LEAD}(?P<ticks>```++|~~~++)(?P<language>[^`\n]*+)\n"
    rf"(?P<code>(?:(?!{_LEAD}(?P=ticks)).*+\n)*+)(?P<margin>[ \t>]*+)(?P=ticks)[`~]*+[ \t]*+$",
    re.MULTILINE,
)
_LINE = re.compile(rf"( *)({_BULLET}(?=\S))?(.*)")
_DEEPEST = 24  # Columns of indent.
_OPENERS = {")": "(", "]": "[", "}": "{"}


def prose(name: str, style: str, text: str) -> str:
    """Like ``tag``, for text that a person wrote to be read."""
    return f'<{name} class="{style}">{inline(text)}</{name}>' if text else ""


def passage(text: str, style: str = "text") -> str:
    """Text of several lines, whose fences are code and whose bullets keep their indent."""
    text = text.replace("\r\n", "\n")
    parts: list[str] = []
    position = 0
    for fence in _FENCE.finditer(text):
        margin = fence["margin"]
        lines = (line.removeprefix(margin) for line in fence["code"].split("\n")[:-1])
        parts += _paragraphs(text[position : fence.start("ticks")].removesuffix(margin))
        parts.append(_indented(len(margin), code_block("\n".join(lines), fence["language"])))
        position = fence.end()
    parts += _paragraphs(text[position:])
    return f'<div class="{style}">{"".join(parts)}</div>' if parts else ""


def code_block(text: str, language: str) -> str:
    label = tag("span", "label", language.strip())
    return f'<div class="code">{label}<pre><code>{escape(text)}</code></pre></div>'


def _paragraphs(text: str) -> Iterator[str]:
    """A bullet keeps the mark that was typed, since a minus may be a line of a diff."""
    if not (text := text.strip("\n")):
        return
    lines = [_LINE.findall(line)[0] for line in text.split("\n")]
    if not any(spaces or mark for spaces, mark, _ in lines):
        yield inline(text)
        return
    for spaces, mark, words in lines:
        line = f"{tag('span', 'bullet', mark)}<span>{inline(words) or ' '}</span>"
        yield _indented(len(spaces), line)


def _indented(columns: int, markup: str) -> str:
    indent = f' style="--in:{min(columns, _DEEPEST)}"' if columns else ""
    return f'<div class="line"{indent}>{markup}</div>'


def inline(text: str) -> str:
    parts: list[str] = []
    position = 0
    for found in _MARKED.finditer(text):
        parts += escape(text[position : found.start()]), _marked(found)
        position = found.end()
    return "".join(parts) + escape(text[position:])


def _marked(found: re.Match[str]) -> str:
    if found["code"]:
        return tag("code", "inline", found["code"])
    url = _without_punctuation(found["url"])
    if not url.partition(":")[2].strip("/"):
        return escape(found["url"])
    return link(url, url) + escape(found["url"][len(url) :])


def _without_punctuation(url: str) -> str:
    """An address ends before a bracket that it did not open, and before a sentence's last mark."""
    depth = dict.fromkeys(_OPENERS.values(), 0)
    for position, character in enumerate(url):
        if character in depth:
            depth[character] += 1
        elif opener := _OPENERS.get(character):
            if not depth[opener]:
                url = url[:position]
                break
            depth[opener] -= 1
    return url.rstrip(".,;:!?'*")
