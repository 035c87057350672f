"""Edits a user's JSON file, and keeps the formatting of every part that does not change."""

import json
import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import Any, NamedTuple, TypeVar

from garnish_tui.agents.adapter import FileEdit
from garnish_tui.base.errors import Refusal

Settings = dict[str, Any]
Edit = Callable[[Settings], None]
Container = TypeVar("Container", Settings, list[Any])

_LEAD = {
    dict: re.compile(r'(?:\s*,)?(\s*("(?:[^"\\]|\\.)*")\s*:\s*)'),
    list: re.compile(r"(?:\s*,)?(\s*)()"),
}


class _Member(NamedTuple):
    key: str  # Empty in a list.
    lead: str  # The white space and key before the value.
    source: str


def json_file_edit(path: str, add: Edit, remove: Edit) -> FileEdit:
    def disconnect(text: str | None) -> str | None:
        if text is None or not _parse(text):
            return text
        rest = _edited(text, remove)
        return rest if _parse(rest) else None

    return FileEdit(path, lambda text: _edited(text or "", add), disconnect)


def section(settings: Settings, key: str, empty: Container) -> Container:
    if not isinstance(found := settings.setdefault(key, empty), type(empty)):
        raise Refusal(f'"{key}" is not {"a list" if isinstance(empty, list) else "an object"}')
    return found


def _edited(text: str, edit: Edit) -> str:
    text = text if text.strip() else "{}\n"
    old, source = _parse(text), text.strip()
    edit(new := deepcopy(old))
    indented = re.search(r"^[ \t]+(?=\S)", source, re.MULTILINE)
    step = indented[0] if indented else "  "
    return text.replace(source, _reformatted(source, old, new, "\n", step), 1)


def _parse(text: str) -> Settings:
    try:
        settings = json.loads(text, object_pairs_hook=_unique) if text.strip() else {}
    except json.JSONDecodeError as error:
        raise Refusal(f"line {error.lineno} is not valid JSON ({error.msg})") from None
    if not isinstance(settings, dict):
        raise Refusal("it is not a JSON object")
    return settings


def _unique(pairs: list[tuple[str, Any]]) -> Settings:
    settings: Settings = {}
    for key, value in pairs:
        if key in settings:
            raise Refusal(f'"{key}" is given twice')
        settings[key] = value
    return settings


def _reformatted(source: str, old: Any, new: Any, margin: str, step: str) -> str:
    """The JSON text for ``new``, reusing the unchanged parts of ``source``, the text of ``old``.

    ``margin`` is the newline and indent at this depth, or empty for JSON on one line.
    """
    if old == new:
        return source
    if not (old and type(old) is type(new) and type(old) in _LEAD):
        return _formatted(new, margin, step)
    members = list(_members(source, old))
    inner = margin + step if "\n" in members[0].lead else ""
    parts = []
    if isinstance(new, dict):
        known = {member.key: member for member in members}
        for key, value in new.items():
            if member := known.get(key):
                parts.append(
                    member.lead + _reformatted(member.source, old[key], value, inner, step)
                )
            else:
                parts.append(f"{inner or ' '}{json.dumps(key)}: {_formatted(value, inner, step)}")
    else:
        for item in new:
            if item in old:
                member = members[old.index(item)]
                parts.append(member.lead + member.source)
            else:
                parts.append((inner or " ") + _formatted(item, inner, step))
    return source[0] + ",".join(parts) + source[len(source[:-1].rstrip()) :]


def _formatted(value: object, margin: str, step: str) -> str:
    return json.dumps(value, indent=step if margin else None).replace("\n", margin)


def _members(source: str, container: Settings | list[Any]) -> Iterator[_Member]:
    end = 1
    for _ in container:
        lead = _LEAD[type(container)].match(source, end)
        assert lead
        end = json.JSONDecoder().raw_decode(source, lead.end())[1]
        yield _Member(json.loads(lead[2] or '""'), lead[1], source[lead.end() : end])
