"""Users' sentences as HTML: code and addresses are marked, and all the rest stays text."""

import re

from quests_store.page.markup import escape, link, tag

# Each alternative gives up at the next mark of its kind, so a search takes linear time.
_MARKED = re.compile(
    r"(?P<fence>```[^`\n]*+\n(?:(?!```)[\s\S])*+```)"
    r"|(?<!`)(?P<ticks>`{1,3})(?!`)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)"
    r"|(?<![a-z0-9])(?P<url>(?ai:https?://|mailto:)"
    r"[^\s\x00-\x1f<>\"`\u200b-\u206f\u3000-\u303f\uff00-\uff65]+)"
)
_OPENERS = {")": "(", "]": "[", "}": "{"}


def prose(name: str, style: str, text: str) -> str:
    """Like ``tag``, for text that a person wrote to be read."""
    return f'<{name} class="{style}">{inline(text)}</{name}>' if text else ""


def inline(text: str) -> str:
    parts: list[str] = []
    position = 0
    for found in _MARKED.finditer(text):
        parts += escape(text[position : found.start()]), _marked(found)
        position = found.end()
    return "".join(parts) + escape(text[position:])


def _marked(found: re.Match[str]) -> str:
    if found["fence"]:
        return tag("code", "fence", found["fence"])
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
