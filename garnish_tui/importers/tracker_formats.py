"""Tells which tracker wrote a JSON file, so that the wrong command can name the right one."""

import json
import re
import shlex
from collections.abc import Iterator
from typing import Any

from garnish_tui.base.errors import Refusal

TRACKERS = {
    "backlog": "Backlog.md",
    "beads": "Beads",
    "taskmaster": "Task Master",
    "github": "GitHub",
}

_SPACE = re.compile(r"\s*")


def json_values(text: str) -> Iterator[Any]:
    """Read JSON values that follow one another, as in JSON Lines or the pages of ``gh api``."""
    decoder, position = json.JSONDecoder(parse_float=_as_written), 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        value, position = decoder.raw_decode(text, space.end())
        yield value


def _as_written(number: str) -> int | str:
    """``2.0`` is task 2, and ``1.10`` is another subtask than ``1.1``."""
    whole = re.fullmatch(r"(-?\d+)\.0+", number)
    return int(whole[1]) if whole else number


def refuse_export(text: str, source: str) -> None:
    """Refuse a tracker's file, or any other JSON list, where one plan or quest is expected."""
    values = _values(text)
    if tracker := _tracker_of(values):
        raise _use_instead(tracker, source)
    if len(values) == 1 and isinstance(values[0], list):
        raise Refusal(
            "it is a JSON list, not a plan or one quest: `garnish import` reads trackers' files"
        )


def refuse_other_tracker(text: str, source: str, expected: str) -> None:
    if (tracker := _tracker_of(_values(text))) not in ("", expected):
        raise _use_instead(tracker, source)


def _use_instead(tracker: str, source: str) -> Refusal:
    command = f"garnish import {tracker} {shlex.quote(source)}"
    return Refusal(f"it holds tasks from {TRACKERS[tracker]}: use `{command}`")


def _values(text: str) -> list[Any]:
    try:
        return list(json_values(text))
    except (ValueError, RecursionError):
        return []


def _tracker_of(values: list[Any]) -> str:
    first = values[0] if values else None
    record = first[0] if isinstance(first, list) and first else first
    if not isinstance(record, dict) or "summary" in record:  # A quest may have any other key.
        return ""
    if "title" not in record:
        lists = (each.get("tasks") for each in (record, *record.values()) if isinstance(each, dict))
        return "taskmaster" if any(isinstance(each, list) for each in lists) else ""
    if "number" in record:
        return "github"
    return "beads" if "issue_type" in record or (len(values) > 1 and "id" in record) else ""
