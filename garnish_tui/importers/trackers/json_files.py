"""What the readers of trackers' JSON share: parsing, and faults that cost only one task."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from garnish_tui.base.errors import Refusal
from garnish_tui.base.text import ESCAPE
from garnish_tui.importers.markdown.front_matter import FrontMatter
from garnish_tui.importers.tracker_formats import json_values
from garnish_tui.importers.trackers import quest_parts
from garnish_tui.importers.trackers.model import Export, Place
from quests_store.errors import QuestError
from quests_store.model import Quest
from quests_store.triage import with_key


@dataclass(frozen=True)
class JsonFile:
    source: str  # A path, or - for standard input.
    text: str
    cwd: Path
    now: str

    @property
    def name(self) -> str:
        return "standard input" if self.source == "-" else self.source

    @property
    def path(self) -> Path:
        """Standard input counts as a file in the current folder."""
        return (self.cwd / self.source).resolve()

    def project_folder(self, tracker_folder: str) -> Path:
        """The folder that holds the tracker's own. A loose file belongs to the current one."""
        above = (each.parent for each in self.path.parents if each.name == tracker_folder)
        return next(above, self.cwd)


class Fields:
    """One task's JSON object. Reading a key removes it, so that the rest can be listed."""

    def __init__(self, value: object) -> None:
        if not isinstance(value, dict):
            raise Refusal("it is not a JSON object")
        self._values = dict(value)

    def take(self, *keys: str) -> Any:
        """Remove all of the keys, and return the first value."""
        values = [self._values.pop(key, None) for key in keys]
        return next((value for value in values if value is not None), None)

    def text(self, *keys: str) -> str:
        return text_of(self.take(*keys), keys[0])

    def required(self, key: str) -> str:
        if not (text := " ".join(self.text(key).split())):
            raise Refusal(f"it has no {key}")
        return text

    def items(self, *keys: str) -> list[Any]:
        value = self.take(*keys) or []
        if isinstance(value, dict) and "nodes" in value:  # A list in GitHub's GraphQL.
            value = value["nodes"] or []
        if not isinstance(value, list):
            raise Refusal(f"its {keys[0]} must be a list")
        return value

    def names(self, *keys: str) -> list[str]:
        names = (text_of(item, keys[0]) for item in self.items(*keys))
        return list(dict.fromkeys(filter(None, names)))

    def priority(self) -> str:
        """A priority that is not understood stays, to be listed."""
        if priority := quest_parts.priority_named(str(self._values.get("priority"))):
            self.take("priority")
        return priority

    def sections(self, headings: dict[str, str]) -> str:
        """Markdown with the text of each key under its heading."""
        texts = ((heading, self.text(key)) for key, heading in headings.items())
        return "".join(f"\n\n## {heading}\n\n{text}" for heading, text in texts if text)

    def unread(self) -> FrontMatter:
        return FrontMatter({key: _named(value) for key, value in self._values.items()})


def text_of(value: object, key: str) -> str:
    value = _named(value)
    if isinstance(value, list | dict):
        raise Refusal(f"its {key} must be text")
    text = "" if value is None else ESCAPE.sub("", str(value)).replace("\0", "")
    return re.sub(r"\r\n?", "\n", text).strip()


def _named(value: object) -> object:
    """A user, a label or a milestone is an object, which its name stands for."""
    if isinstance(value, list):
        return [_named(item) for item in value]
    if isinstance(value, dict):
        return next((value[key] for key in ("login", "name", "title") if key in value), value)
    return value


def parse(text: str) -> list[Any]:
    try:
        values = list(json_values(text))
        json.dumps(values, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, " if "\n" in text.strip() else ""
        raise Refusal(f"it is not JSON: {where}column {error.colno}: {_cause(error)}") from None
    except UnicodeEncodeError:
        raise Refusal("it holds half of a surrogate pair, which is not text") from None
    except (ValueError, RecursionError):
        raise Refusal("its JSON is nested too deeply, or holds too long a number") from None
    if not values:
        raise Refusal("it is empty")
    return values


def _cause(error: json.JSONDecodeError) -> str:
    """The parser says what it expected. For the usual slips of a hand edit, say what it found."""
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if after.startswith("```"):
        return "remove the ``` lines around it"
    if after.startswith(("//", "/*", "#")):
        return "remove the comment"
    if before.endswith(",") and after.startswith(("]", "}")):
        return f"remove the trailing comma before {after[0]}"
    return error.msg


def flattened(values: list[Any]) -> list[Any]:
    return [item for value in values for item in (value if isinstance(value, list) else [value])]


@contextmanager
def reading(export: Export, file: JsonFile, part: str) -> Iterator[Place]:
    """Note a fault in this part of the file, and go on to the next."""
    place = Place(file.name, part)
    try:
        yield place
    except QuestError as error:
        export.unreadable.append((place, str(error)))


def with_triage(quest: Quest, priority: str, labels: list[str]) -> Quest:
    return with_key(with_key(quest, "priority", priority), "labels", labels)
