"""Which quest each imported task became, so that a later run recognises it.

A name cannot tell projects apart, nor an id tasks: Backlog.md gives a promoted draft a new id
and hands out the old one again.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter
from pathlib import Path

from garnish_tui.base.records import Record, field
from garnish_tui.importers.backlog_files import Project, Task
from quests_store.timestamps import free_name

Mark = tuple[str, ...]  # A task's id, time of creation and title.

# From the surest likeness down: all of a mark, then any two parts of it.
_LIKENESSES = (itemgetter(0, 1, 2), itemgetter(0, 1), itemgetter(1, 2), itemgetter(0, 2))


def state_path(home: Path) -> Path:
    return home / "imports.json"


class ImportedIds:
    """One project's page of the record, which this changes in place."""

    def __init__(self, record: Record, project: Project, tasks: Sequence[Task]) -> None:
        pages = record["backlog"] = field(record, "backlog", {})
        marks = [(task.id, task.created, task.quest.title) for task in tasks]
        known = (name for name in pages if _is_same(field(pages, name, {}), project, marks))
        self._prefix = next(known, None) or free_name(_slug(project.name) or "backlog", pages)
        self._marks = _marks(field(pages, self._prefix, {}))
        self.ids = self._assign(marks)  # Of the quests, in the order of the tasks.
        self._marks |= dict(zip(self.ids, marks, strict=True))
        self._by_task = {mark[0]: quest_id for quest_id, mark in self._marks.items()}
        self._by_task |= {task.id: i for task, i in zip(tasks[::-1], self.ids[::-1], strict=True)}
        page = {"name": project.name, "folder": str(project.folder), "tasks": self._marks}
        pages[self._prefix] = page

    def quest_id(self, task_id: str) -> str:
        """The id that the task has, or will have once it is imported."""
        return self._by_task.get(task_id) or self._natural_id(task_id)

    def _natural_id(self, task_id: str) -> str:
        return f"{self._prefix}-{_slug(task_id)}"

    def _assign(self, marks: Sequence[Mark]) -> list[str]:
        ids, unclaimed = [""] * len(marks), dict(self._marks)
        for likeness in _LIKENESSES:
            alike = defaultdict(list)
            for quest_id, mark in unclaimed.items():
                alike[likeness(mark)].append(quest_id)
            for n, mark in enumerate(marks):
                if not ids[n] and (candidates := alike[likeness(mark)]):
                    ids[n] = candidates.pop(0)
                    del unclaimed[ids[n]]
        taken = set(self._marks)
        for n, mark in enumerate(marks):
            ids[n] = ids[n] or free_name(self._natural_id(mark[0]), taken)
            taken.add(ids[n])
        return ids


def _is_same(page: Record, project: Project, marks: Sequence[Mark]) -> bool:
    """Two of three agree, so a project may be moved, cloned or renamed."""
    shares_a_task = not set(_marks(page).values()).isdisjoint(marks)
    same_name, same_folder = (
        page.get("name") == project.name,
        page.get("folder") == str(project.folder),
    )
    return shares_a_task + same_name + same_folder >= 2


def _marks(page: Record) -> dict[str, Mark]:
    return {
        quest_id: tuple(mark)
        for quest_id, mark in field(page, "tasks", {}).items()
        if isinstance(mark, list) and [*map(type, mark)] == [str] * 3
    }


def _slug(name: str) -> str:
    return re.sub(r"[^\w.]+|\.{2,}", "-", name.lower())[:24].strip("-.")
