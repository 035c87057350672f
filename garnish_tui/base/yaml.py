"""Reads YAML 1.2 as JSON-like data. Keys, dates, ``no`` and ``on`` are all read as strings.

The data is built from the parser's events, so that size limits apply before memory is used up.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from garnish_tui.base.errors import Refusal
from quests_store.text_files import without_bom

MAX_CHARACTERS = 4 * 1024 * 1024
MAX_DEPTH = 64
MAX_ALIASED_VALUES = 100_000

Location = tuple[str | int, ...]

_CORE = "tag:yaml.org,2002:"
_KEYWORDS: dict[str, bool | None] = {
    spelling: value
    for word, value in {"": None, "~": None, "null": None, "true": True, "false": False}.items()
    for spelling in (word, word.title(), word.upper())
}
_NUMBER = re.compile(
    r"(?P<whole>[-+]?[0-9]{1,4000})|(?P<based>0o[0-7]{1,3000}|0x[0-9a-fA-F]{1,3000})"
    r"|(?P<real>[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?)"
    r"|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)"
)


class BadYaml(Refusal):
    def __init__(self, reason: str, line: int) -> None:
        super().__init__(f"line {line}: {reason}")
        self.reason = reason
        self.line = line


def load(text: str, *, first_line: int = 1) -> Any:
    """The one document in ``text``, or None. ``first_line`` is where it starts in its file."""
    return _read(text, first_line).data


def line_of(text: str, location: Sequence[str | int], *, first_line: int = 1) -> int:
    """The line of the value at ``location``, or of its nearest parent if it is missing."""
    lines = _read(text, first_line).lines
    around = (tuple(location[:length]) for length in range(len(location), -1, -1))
    return next((lines[place] for place in around if place in lines), first_line)


def front_matter(text: str) -> tuple[str, str] | None:
    """The YAML between two ``---`` lines, which starts on line 2, and the text after it."""
    text = without_bom(text)
    found = re.match(r"(\s*)---[ \t]*\r?\n(.*?)^---[ \t]*\r?$", text, re.S | re.M)
    if not found:
        return None
    return "\n" * found[1].count("\n") + found[2], text[found.end() :].strip()


def _read(text: str, first_line: int) -> "_Document":
    if len(text) > MAX_CHARACTERS:
        raise BadYaml(f"more than {MAX_CHARACTERS:,} characters of YAML", first_line)
    text = without_bom(text)
    # libyaml is several times faster, but refuses some 1.2 syntax, such as {url: http://host}.
    with suppress(YAMLError, ValueError):
        return _Document(YAML(typ="safe").parse(text), first_line)
    try:
        return _Document(YAML(typ="safe", pure=True).parse(text), first_line)
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        mark = getattr(error, "problem_mark", None)
        line = mark.line if mark else text.count("\n", 0, getattr(error, "position", 0))
        reason = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise BadYaml(_plain_cause(text, line) or reason, first_line + line) from None


def _plain_cause(text: str, line: int) -> str:
    """The parser's words do not help with what is invisible, or came along with pasted text."""
    lines = text.split("\n")[max(line - 1, 0) : line + 1]
    if lines and re.match(r" *\t", lines[-1]):
        return "indent with spaces, not tabs"
    if lines and lines[-1].startswith("```"):
        return "remove the ``` lines around the YAML"
    if any(":\xa0" in each for each in lines):
        return "a no-break space follows a colon here or just above: use a plain space"
    return ""


class _Document:
    def __init__(self, stream: Iterator[Any], first_line: int) -> None:
        self.data: Any = None
        self.lines: dict[Location, int] = {}
        self._stream = stream
        self._first_line = first_line
        self._anchors: dict[str, Any] = {}
        self._aliased = 0
        for event in stream:
            if isinstance(event, events.DocumentStartEvent):
                root = next(stream)
                if not self.lines:
                    self.data = self._value(root, ())
                elif getattr(root, "value", None) != "":
                    raise BadYaml("a second document starts here: keep one", self._line(event))

    def _line(self, event: Any) -> int:
        return self._first_line + int(event.start_mark.line)

    def _value(self, event: Any, place: Location) -> Any:
        line = self._line(event)
        self.lines.setdefault(place, line)
        if len(place) > MAX_DEPTH:
            raise BadYaml(f"nested more than {MAX_DEPTH} deep", line)
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                raise BadYaml(f"*{event.anchor} names no finished anchor above it", line)
            return self._copy(self._anchors[event.anchor], len(place), line)
        if isinstance(event, events.ScalarEvent):
            value = _scalar(event)
        elif isinstance(event, events.SequenceStartEvent):
            value = [self._value(item, (*place, n)) for n, item in enumerate(self._children())]
        else:
            value = self._mapping(place)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._stream), events.CollectionEndEvent):
            yield event

    def _mapping(self, place: Location) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key in self._children():
            line = self._line(key)
            if not isinstance(key, events.ScalarEvent):
                raise BadYaml("a key must be text: quote a value that starts with { or [", line)
            if key.value in mapping:
                raise BadYaml(f"the key {key.value!r} is given twice", line)
            if key.anchor:
                self._anchors[key.anchor] = key.value
            self.lines[(*place, key.value)] = line
            mapping[key.value] = self._value(next(self._stream), (*place, key.value))
        merged = mapping.get("<<")
        bases: list[Any] = merged if isinstance(merged, list) else [merged]
        if all(isinstance(base, dict) for base in bases):
            del mapping["<<"]
            for base in bases:
                mapping |= {name: value for name, value in base.items() if name not in mapping}
        return mapping

    def _copy(self, value: Any, depth: int, line: int) -> Any:
        self._aliased += 1 + (len(value) // 100 if isinstance(value, str) else 0)
        if self._aliased > MAX_ALIASED_VALUES or depth > MAX_DEPTH:
            raise BadYaml("aliases expand to too much data", line)
        if isinstance(value, list):
            return [self._copy(item, depth + 1, line) for item in value]
        if isinstance(value, dict):
            return {key: self._copy(item, depth + 1, line) for key, item in value.items()}
        return value


def _scalar(event: Any) -> Any:
    text, tag = event.value, event.tag
    typed = tag in (f"{_CORE}int", f"{_CORE}float", f"{_CORE}bool", f"{_CORE}null")
    if not typed and (tag or event.style):
        return text
    if text in _KEYWORDS:
        return _KEYWORDS[text]
    if not (number := _NUMBER.fullmatch(text)):
        return text
    if number["whole"] or number["based"]:
        return int(text, 0 if number["based"] else 10)
    return float(text if number["real"] else text.replace(".", ""))
