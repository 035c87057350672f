"""Front matter: the keys that a quest has a place for, and the rest as readable lines."""

import json
import re
from typing import Any

from garnish_tui.base import yaml
from garnish_tui.base.text import ESCAPE
from quests_store.model import Block
from quests_store.triage import PRIORITIES


class Facts:
    """Each reader takes its key away, unless the value is of no use to it."""

    def __init__(self, values: dict[str, Any]) -> None:
        self._values = {k: v for k, v in values.items() if v not in (None, "", [], {})}

    def text(self, *keys: str) -> str:
        key = self._key(keys)
        return str(self._values.pop(key)).strip() if _is_scalar(self._values.get(key)) else ""

    def names(self, *keys: str) -> list[str]:
        """From a list, or from text with commas."""
        value = self._values.get(key := self._key(keys), [])
        names = str(value).split(",") if _is_scalar(value) else value
        if not isinstance(names, list) or not all(map(_is_scalar, filter(None, names))):
            return []
        self._values.pop(key, None)
        return list(dict.fromkeys(n for name in names if name and (n := str(name).strip())))

    def priority(self) -> str:
        value = str(self._values.get(self._key(["priority"]))).strip().lower()
        return self.text("priority").lower() if value in PRIORITIES else ""

    def rest(self) -> list[Block]:
        items = tuple(f"{key}: {_shown(value)}" for key, value in self._values.items())
        return [Block(type="list", items=items)] if items else []

    def _key(self, spellings: list[str] | tuple[str, ...]) -> str:
        found = (key for wanted in spellings for key in self._values if key.lower() == wanted)
        return next(found, spellings[0])


def split(text: str) -> tuple[Facts | None, str]:
    """The front matter and what follows. Two rules with prose between them are not any."""
    # Text pasted from a web page or a terminal brings these along, and they hide markup.
    text = ESCAPE.sub("", text).replace("\N{NO-BREAK SPACE}", " ")
    matter, rest = yaml.front_matter(text) or ("", text)
    if not re.match(r"(?:\s*#.*\n)*\s*(?:\{|[^\s:]+:)", matter):
        return None, text if matter.strip() else rest
    # People leave @names unquoted, which YAML forbids.
    matter = re.sub(
        r"(?m)(^\w+: +\[?|^ *- +|(?<=[\w.-]), *)(@[\w.-]+)(?= *[,\]]| *\r?$)", _quoted, matter
    )
    values = yaml.load(matter, first_line=2)
    return (Facts(values), rest) if isinstance(values, dict) else (None, text)


def _quoted(found: re.Match[str]) -> str:
    """After a comma, only in a list of nothing but names."""
    line = found.string[: found.start()].rpartition("\n")[2]
    is_name = not found[1].startswith(",") or re.match(r"\w+: +\[@", line)
    return f'{found[1]}"{found[2]}"' if is_name else found[0]


def _is_scalar(value: object) -> bool:
    return isinstance(value, str | int | float)


def _shown(value: object) -> str:
    if isinstance(value, list) and all(map(_is_scalar, value)):
        return ", ".join(map(_shown, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
