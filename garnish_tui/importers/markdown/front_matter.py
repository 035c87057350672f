"""Reads front matter. Keys that a quest does not have become a list in its body."""

import json
import re
from typing import Any

from garnish_tui.base import yaml
from garnish_tui.base.text import ESCAPE, plain_spaces
from quests_store.model import PRIORITIES, Block
from quests_store.triage import kind_named


class FrontMatter:
    """Reading a key removes it if its value is usable. ``rest`` returns what is left."""

    def __init__(self, values: dict[str, Any]) -> None:
        self._values = {k: v for k, v in values.items() if v not in (None, "", [], {})}

    def text(self, *keys: str) -> str:
        key = self._key(keys)
        return str(self._values.pop(key)).strip() if _is_scalar(self._values.get(key)) else ""

    def names(self, *keys: str) -> list[str]:
        """Read a list, or text separated by commas."""
        value = self._values.get(key := self._key(keys), [])
        names = str(value).split(",") if _is_scalar(value) else value
        if not isinstance(names, list) or not all(map(_is_scalar, filter(None, names))):
            return []
        self._values.pop(key, None)
        return list(dict.fromkeys(n for name in names if name and (n := str(name).strip())))

    def priority(self) -> str:
        value = str(self._values.get(self._key(["priority"]))).strip().lower()
        return self.text("priority").lower() if value in PRIORITIES else ""

    def kind(self) -> str:
        """A type stays to be listed, since its word may say more than the kind."""
        for name in ("kind", "type", "issue_type", "issuetype"):
            if kind := kind_named(str(self._values.get(key := self._key([name])))):
                if name == "kind":
                    del self._values[key]
                return kind
        return ""

    def rest(self) -> list[Block]:
        items = tuple(f"{key}: {_shown(value)}" for key, value in self._values.items())
        return [Block(type="list", items=items)] if items else []

    def _key(self, spellings: list[str] | tuple[str, ...]) -> str:
        found = (key for wanted in spellings for key in self._values if key.lower() == wanted)
        return next(found, spellings[0])


def split(text: str) -> tuple[FrontMatter | None, str]:
    """Split off the front matter. Prose between two ``---`` lines is not front matter."""
    # Pasted text can hold escape sequences, which stop Markdown from parsing.
    text = plain_spaces(ESCAPE.sub("", text))
    text = re.sub(r"\r\n?", "\n", text)
    matter, rest = yaml.front_matter(text) or ("", text)
    if not re.match(r"(?:\s*#.*\n)*\s*(?:\{|[^\s:]+:)", matter):
        return None, text if matter.strip() else rest
    # People leave @names unquoted, which YAML forbids.
    matter = re.sub(
        r"(?m)(^\w+: +\[?|^ *- +|(?<=[\w.-]), *)(@[\w.-]+)(?= *[,\]]| *\r?$)", _quoted, matter
    )
    values = yaml.load(matter, first_line=2)
    return (FrontMatter(values), rest) if isinstance(values, dict) else (None, text)


def _quoted(found: re.Match[str]) -> str:
    """Quote an @name. After a comma, do so only in a list that starts with an @name."""
    line = found.string[: found.start()].rpartition("\n")[2]
    is_name = not found[1].startswith(",") or re.match(r"\w+: +\[@", line)
    return f'{found[1]}"{found[2]}"' if is_name else found[0]


def _is_scalar(value: object) -> bool:
    return isinstance(value, str | int | float)


def _shown(value: object) -> str:
    if isinstance(value, list) and all(map(_is_scalar, value)):
        return ", ".join(map(_shown, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
