"""Reads Beads' ``issues.jsonl``, and the output of ``bd export`` and ``bd list --json``."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from garnish_tui.base.errors import Refusal
from garnish_tui.board.cancelled import status_word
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

_BLOCKING = ("", "blocks", "waits-for")
_BOOKKEEPING = ("_type", "content_hash", "source_repo", "updated_at", "compaction_level")
_COUNTS = ("original_size", "dependency_count", "dependent_count", "comment_count")


def read_beads(file: JsonFile) -> Export:
    refuse_other_tracker(file.text, file.source, "beads")
    folder = file.project_folder(".beads")
    export = Export("beads", folder.name, str(folder), folder)
    tasks = {}  # A merge in git can leave an issue on two lines. The later one counts.
    for part, record in _records(file, export):
        with reading(export, file, part) as place:
            fields = Fields(record)
            if fields.text("_type") in ("", "issue"):
                task = _task(fields, place, file.now)
                tasks[task.id] = task
    export.tasks = list(tasks.values())
    if prefixes := Counter(task_id.rpartition("-")[0] for task_id in tasks):
        export.name = prefixes.most_common(1)[0][0] or export.name
    return export


def _records(file: JsonFile, export: Export) -> Iterator[tuple[str, Any]]:
    if not re.search(r"(?m)^\{.*\}\s*$", file.text):  # It is not JSON Lines.
        for number, record in enumerate(flattened(parse(file.text)), 1):
            yield f"issue {number}", record
        return
    for number, line in enumerate(file.text.split("\n"), 1):
        with reading(export, file, f"line {number}") as place:
            yield from ((place.part, each) for each in (parse(line) if line.strip() else ()))


def _task(fields: Fields, place: Place, now: str) -> Task:
    task_id, title = fields.required("id"), fields.required("title")
    column, created = fields.text("status"), quest_parts.time(fields.text("created_at"))
    status = quest_status(column)
    fields.take(*_BOOKKEEPING, *_COUNTS)
    text = fields.text("description") + fields.sections({"design": "Design", "notes": "Notes"})
    if criteria := fields.text("acceptance_criteria"):
        text += f"\n\n## Acceptance criteria\n\n{_as_task_list(criteria)}"
    remarks = [
        quest_parts.Remark(each.text("author"), each.text("text"), each.text("created_at"))
        for each in map(Fields, fields.items("comments"))
    ]
    edges = [_edge(Fields(each)) for each in fields.items("dependencies")]
    quest = quest_parts.described(title, text).replace(
        status=status,
        date=created[:10],
        comments=quest_parts.comments(remarks, status, created or now),
    )
    quest = with_triage(quest, fields.priority(), fields.names("labels"))
    return Task(
        place,
        task_id,
        created,
        quest_parts.with_origin(quest, "beads", task_id, column, created, fields.unread()),
        dependencies=[other for kind, other in edges if kind in _BLOCKING],
        links=[(kind, other) for kind, other in edges if kind not in _BLOCKING],
        is_archived=status_word(column) == "tombstone",
    )


def _edge(fields: Fields) -> tuple[str, str]:
    """``bd export`` writes the edge, and ``bd show`` the issue at its other end."""
    if not (other := fields.text("depends_on_id", "id")):
        raise Refusal("one of its dependencies has no depends_on_id")
    kind = fields.text("dependency_type", "type").lower()
    return "parent" if kind == "parent-child" else kind, other


def _as_task_list(criteria: str) -> str:
    """The field is free text. Each item of a list is a criterion, or else each line."""
    item = r"(?m)^(?:[-*+]|\d+[.)])[ \t]+"
    if re.search(item, criteria):
        return re.sub(rf"{item}(\[[ xX]\] )?", lambda box: f"- {box[1] or '[ ] '}", criteria)
    return criteria if "```" in criteria else re.sub(r"(?m)^(?=\S)", "- [ ] ", criteria)
