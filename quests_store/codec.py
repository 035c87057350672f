"""Quests to and from text: canonical JSON, and the JSON block inside a page."""

import json
import re
from typing import Any, NoReturn

from quests_store.errors import UnreadableQuest
from quests_store.files import MAX_BYTES, TOO_LARGE
from quests_store.model import Quest
from quests_store.text_files import without_bom

MAX_DEPTH = 64

_QUEST_ID = re.compile(r'\bid="quest"')
# Group 1 matches an escaped backslash or a whole surrogate pair. Otherwise it is a lone surrogate.
_ESCAPE = re.compile(r"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE)


def loads(text: str | bytes) -> Quest:
    """Parse a quest from its JSON or from a whole page, without validating it."""
    if len(text) > MAX_BYTES:
        raise UnreadableQuest(TOO_LARGE)
    try:
        text = text.decode() if isinstance(text, bytes) else text
    except UnicodeDecodeError as error:
        raise UnreadableQuest(f"byte {error.start} is not UTF-8: save it as UTF-8") from None
    text = without_bom(text)
    is_page = text.lstrip().startswith("<") or (
        "<script" in text and not text.lstrip().startswith("{")
    )
    return Quest.from_dict(_parse_json(extract(text) if is_page else text))


def dumps(quest: Quest) -> str:
    """The canonical JSON of a quest."""
    text = json.dumps(quest.to_dict(), indent=2, ensure_ascii=False)
    return text.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def extract(page: str) -> str:
    """The content of the last quest block, found by text scan exactly as Questmaster does."""
    block = None
    position = 0
    while (start := page.find("<script", position)) != -1:
        position = page.find(">", start) + 1
        if not position:
            break
        if _QUEST_ID.search(page, start, position):
            end = page.find("</script>", position)
            if end == -1:
                break
            block, position = page[position:end], end
    if block is None:
        raise UnreadableQuest('the page has no complete <script id="quest"> block')
    return block.strip()


def embed(quest: Quest) -> str:
    """The quest block that ends a page."""
    # After "<!--" a browser can read past the closing tag, so that is escaped as well.
    escaped = dumps(quest).replace("</", "<\\/").replace("<!--", "\\u003c!--")
    return f'<script type="application/json" id="quest">\n{escaped}\n</script>'


def _parse_json(text: str) -> object:
    too_deep = UnreadableQuest(f"the JSON nests deeper than the limit of {MAX_DEPTH} levels")
    # A lone surrogate cannot be shown or saved, so it is read as U+FFFD.
    if "\\u" in text:
        text = _ESCAPE.sub(lambda escape: escape[1] or "\\ufffd", text)
    try:
        data = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise UnreadableQuest(
            f"bad JSON at line {error.lineno}, column {error.colno}: {error.msg}"
        ) from None
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise UnreadableQuest(f"bad JSON: {error}") from None
    if text.count("{") + text.count("[") > MAX_DEPTH and _nests_too_deep(data):
        raise too_deep
    return data


def _nests_too_deep(data: object) -> bool:
    level: list[Any] = [data]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for node in level
            if isinstance(node, dict | list)
            for child in (node.values() if isinstance(node, dict) else node)
        ]
    return any(isinstance(node, dict | list) for node in level)


def _keep_last(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A repeated key keeps its last value and position, so it wins over earlier "ID" or "Id"."""
    members = dict(pairs)
    if len(members) < len(pairs):
        members = {}
        for key, value in pairs:
            if value is not None or key not in members:
                members.pop(key, None)
                members[key] = value
    return members


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")


_DECODER = json.JSONDecoder(object_pairs_hook=_keep_last, parse_constant=_refuse_constant)
