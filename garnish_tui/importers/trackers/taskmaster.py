"""Reads Task Master's ``tasks.json``, with tags or from before them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any

from garnish_tui.base.errors import Refusal
from garnish_tui.board.cancelled import is_cancelled
from garnish_tui.importers.tracker_formats import refuse_other_tracker
from garnish_tui.importers.trackers import quest_parts
from garnish_tui.importers.trackers.json_files import (
    Fields,
    JsonFile,
    parse,
    reading,
    with_triage,
)
from garnish_tui.importers.trackers.model import Export, Place, Task, quest_status
from quests_store.triage import priority_of, with_key

_DEFAULT_TAG = "master"


def read_taskmaster(file: JsonFile) -> Export:
    refuse_other_tracker(file.text, file.source, "taskmaster")
    folder = file.project_folder(".taskmaster")
    export = Export("taskmaster", folder.name, str(file.path), folder)
    for tag, records in _tags(parse(file.text)).items():
        _Tag(file, export, tag).read(records)
    return export


def _tags(values: list[Any]) -> dict[str, list[Any]]:
    top = values[0] if len(values) == 1 and isinstance(values[0], dict) else {}
    tags = {
        tag: each["tasks"]
        for tag, each in [*top.items(), (_DEFAULT_TAG, top)]
        if isinstance(each, dict) and isinstance(each.get("tasks"), list)
    }
    if not tags:
        raise Refusal("it has no list of tasks: give .taskmaster/tasks/tasks.json")
    return tags


@dataclass(frozen=True)
class _Tag:
    """A list of tasks, which is numbered on its own."""

    file: JsonFile
    export: Export
    name: str

    @property
    def prefix(self) -> str:
        return "tm-" if self.name == _DEFAULT_TAG else f"tm-{self.name}-"

    def read(self, records: Sequence[Any], parent: Task | None = None) -> None:
        siblings = {str(each.get("id")) for each in records if isinstance(each, dict)}
        within = f"{parent.place.part}, subtask" if parent else f"{self.name}, task"
        for number, record in enumerate(records, 1):
            with reading(self.export, self.file, f"{within} {number}") as place:
                fields = Fields(record)
                subtasks = fields.items("subtasks")
                task = self._task(fields, place, parent, siblings)
                self.export.tasks.append(task := _under(parent, task) if parent else task)
                self.read(subtasks, task)

    def _task(self, fields: Fields, place: Place, parent: Task | None, siblings: set[str]) -> Task:
        def full_id(written: str) -> str:
            """Among subtasks, ``2`` is a sibling and ``3.2`` is a subtask of task 3."""
            if parent and written in siblings and "." not in written:
                return f"{parent.id}.{written}"
            return self.prefix + written

        task_id, title = full_id(fields.required("id")), fields.required("title")
        column, description = fields.text("status"), fields.text("description")
        dependencies = [full_id(name) for name in fields.names("dependencies")]
        fields.take("parentTaskId", "parentId", "updatedAt")
        text = description + fields.sections(
            {"details": "Details", "testStrategy": "Test strategy"}
        )
        labels = fields.names("labels", "tags") + [self.name] * (self.name != _DEFAULT_TAG)
        quest = quest_parts.described(title, text).replace(status=quest_status(column))
        quest = with_triage(quest, fields.priority(), list(dict.fromkeys(labels)))
        written_id = task_id.removeprefix(self.prefix)
        quest = quest_parts.with_origin(
            quest, "taskmaster", written_id, column, "", fields.unread()
        )
        # A task has no time of creation, so its description has to recognise it.
        detail = description and sha256(description.encode()).hexdigest()[:12]
        return Task(place, task_id, detail, quest, dependencies)


def _under(parent: Task, subtask: Task) -> Task:
    """A subtask waits for what its parent waits for, and is finished or put off with it."""
    quest = subtask.quest
    if parent.quest.status != "active" and quest.status != "done" and not is_cancelled(quest):
        quest = quest.replace(status=parent.quest.status)
    return replace(
        subtask,
        quest=with_key(quest, "priority", priority_of(quest) or priority_of(parent.quest)),
        dependencies=[*parent.dependencies, *subtask.dependencies],
        links=[("parent", parent.id)],
    )
