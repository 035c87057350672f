"""Reads the JSON of ``gh issue list``. Issues from ``gh api`` are read as well."""

import re
from collections.abc import Iterator
from typing import Any

from garnish_tui.base.errors import Refusal
from garnish_tui.board.cancelled import ABANDONED, status_word
from garnish_tui.importers.tracker_formats import refuse_other_tracker
from garnish_tui.importers.trackers import quest_parts
from garnish_tui.importers.trackers.json_files import (
    Fields,
    JsonFile,
    flattened,
    parse,
    reading,
    with_triage,
)
from garnish_tui.importers.trackers.model import Export, Place, Task, quest_status
from quests_store.model import Related

_ISSUE_URL = re.compile(r"https?://([^/]+/[^/]+/[^/]+)/issues/\d+")
_WAITS_FOR = re.compile(
    r"^[-*> \t]*(?:blocked by|depends on)[*: \t]*((?:#\d+\b(?:[, \t]|and\b)*)+)", re.I | re.M
)
_PRIORITY_LABEL = re.compile(r"(p\d)\b.*|prio(?:rity)?\W+(\w+)|(\w+)\W+priority", re.I)
_KEPT = (
    "author",
    "user",
    "assignees",
    "milestone",
    "stateReason",
    "state_reason",
    "issueType",
    "type",
)


def read_github(file: JsonFile) -> Export:
    refuse_other_tracker(file.text, file.source, "github")
    try:
        records = flattened(parse(file.text))
    except Refusal as error:
        raise Refusal(f"{error}: give the output of `gh issue list --json FIELDS`") from None
    repository = next(filter(None, map(_repository, records)), "")
    name = repository.rpartition("/")[2] or file.cwd.name
    export = Export("github", name, repository or str(file.cwd), file.cwd)
    tasks = {}  # Pages can overlap.
    for number, record in enumerate(records, 1):
        with reading(export, file, f"item {number}") as place:
            if _repository(record) not in ("", repository):
                raise Refusal(f"it is not in {repository}: import one repository at a time")
            fields = Fields(record)
            if not fields.take("pull_request", "isPullRequest"):
                task = _task(fields, place, export, file.now)
                tasks[task.id] = task
    export.tasks = list(tasks.values())
    for key, effect in (("url", f"are taken to be {name}'s"), ("state", "count as open")):
        if tasks and not any(isinstance(each, dict) and key in each for each in records):
            export.warnings.append(f"the issues have no {key}, so they {effect}")
    return export


def _repository(record: Any) -> str:
    url = (record.get("html_url") or record.get("url")) if isinstance(record, dict) else ""
    found = _ISSUE_URL.match(str(url))
    return found[1].lower() if found else ""


def _task(fields: Fields, place: Place, export: Export, now: str) -> Task:
    number, title = _number(fields), fields.required("title")
    state, body = fields.text("state").lower(), fields.text("body")
    kept = {key: fields.take(key) for key in _KEPT}
    reason = Fields(kept).text("stateReason", "state_reason")
    was_given_up = state == "closed" and status_word(reason) in ABANDONED
    created = quest_parts.time(fields.text("createdAt", "created_at"))
    status, labels, url = (
        "wip" if was_given_up else quest_status(state),
        fields.names("labels"),
        fields.text("html_url", "url"),
    )
    related = [Related(type="issue", title=f"#{number}", url=url)] if _ISSUE_URL.match(url) else []
    # A number in the text may be a pull request's, or that of an issue closed long ago.
    mentioned = [f"gh-{n}" for line in _WAITS_FOR.findall(body) for n in re.findall(r"\d+", line)]
    export.not_expected.update(mentioned)
    blockers = [_other_issue(each, export) for each in fields.items("blockedBy")]
    parent = fields.take("parent")
    # Without the backslash, "#12" at the start of a task item would pass for its own number.
    text = re.sub(r"(?m)^(\s*[-*+] \[[ xX]\] +)(?=#\d)", r"\1\\", body)
    quest = quest_parts.described(title, text, gates_anywhere=True).replace(
        status=status,
        date=created[:10],
        related=tuple(related),
        comments=quest_parts.comments(_remarks(fields), status, created or now),
    )
    quest = with_triage(quest, _priority(labels), labels)
    unread = Fields(kept).unread()
    quest = quest_parts.with_origin(quest, "github", f"#{number}", state, created, unread)
    links = [("parent", _other_issue(parent, export))] if parent else []
    return Task(place, f"gh-{number}", "", quest, [*blockers, *mentioned], links)


def _number(fields: Fields) -> str:
    if not (number := fields.required("number").removeprefix("#")).isdecimal():
        raise Refusal(f"its number must be a whole number, not {number!r:.40}")
    return number


def _other_issue(record: Any, export: Export) -> str:
    """The id of an issue referred to. A later run is expected to bring it only if it is open."""
    fields, repository = Fields(record), _repository(record)
    number = _number(fields)
    is_foreign = repository not in ("", export.location)
    task_id = f"{repository}#{number}" if is_foreign else f"gh-{number}"
    if is_foreign or fields.text("state").lower() != "open":
        export.not_expected.add(task_id)
    return task_id


def _remarks(fields: Fields) -> Iterator[quest_parts.Remark]:
    comments = fields.take("comments")
    for each in map(Fields, comments if isinstance(comments, list) else []):  # It may be a count.
        yield quest_parts.Remark(each.text("author"), each.text("body"), each.text("createdAt"))


def _priority(labels: list[str]) -> str:
    matches = filter(None, map(_PRIORITY_LABEL.fullmatch, labels))
    named = (quest_parts.priority_named("".join(found.groups(""))) for found in matches)
    return next(filter(None, named), "")
