"""Which quest each imported task became, so that a later run recognises it.

Two projects can have the same name. A task's id is not stable either, because Backlog.md gives a
promoted draft a new id and reuses the old one. So both are matched on several properties.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter

from garnish_tui.base.records import Record, field
from garnish_tui.importers.backlog_files import Project, Task
from quests_store.timestamps import free_name

Fingerprint = tuple[str, ...]  # A task's id, time of creation and title.

# Ways to match a task, most reliable first: the whole fingerprint, then any two parts of it.
_MATCH_KEYS = (itemgetter(0, 1, 2), itemgetter(0, 1), itemgetter(1, 2), itemgetter(0, 2))


class ImportedIds:
    """The quest ids of one project's tasks. Creating this updates ``record`` in place."""

    def __init__(self, record: Record, project: Project, tasks: Sequence[Task]) -> None:
        entries = record["backlog"] = field(record, "backlog", {})
        fingerprints = [(task.id, task.created, task.quest.title) for task in tasks]
        known = (
            name
            for name in entries
            if _is_same_project(field(entries, name, {}), project, fingerprints)
        )
        self._prefix = next(known, None) or free_name(_slug(project.name) or "backlog", entries)
        self._fingerprints = _fingerprints(field(entries, self._prefix, {}))
        self.ids = self._assign(fingerprints)  # One quest id for each task.
        self._fingerprints |= dict(zip(self.ids, fingerprints, strict=True))
        self._by_task = {
            fingerprint[0]: quest_id for quest_id, fingerprint in self._fingerprints.items()
        }
        self._by_task |= {task.id: i for task, i in zip(tasks[::-1], self.ids[::-1], strict=True)}
        entry = {"name": project.name, "folder": str(project.folder), "tasks": self._fingerprints}
        entries[self._prefix] = entry

    def quest_id(self, task_id: str) -> str:
        """The id that the task has, or will have once it is imported."""
        return self._by_task.get(task_id) or self._natural_id(task_id)

    def _natural_id(self, task_id: str) -> str:
        return f"{self._prefix}-{_slug(task_id)}"

    def _assign(self, fingerprints: Sequence[Fingerprint]) -> list[str]:
        ids, unclaimed = [""] * len(fingerprints), dict(self._fingerprints)
        for match_key in _MATCH_KEYS:
            alike = defaultdict(list)
            for quest_id, fingerprint in unclaimed.items():
                alike[match_key(fingerprint)].append(quest_id)
            for n, fingerprint in enumerate(fingerprints):
                if not ids[n] and (candidates := alike[match_key(fingerprint)]):
                    ids[n] = candidates.pop(0)
                    del unclaimed[ids[n]]
        taken = set(self._fingerprints)
        for n, fingerprint in enumerate(fingerprints):
            ids[n] = ids[n] or free_name(self._natural_id(fingerprint[0]), taken)
            taken.add(ids[n])
        return ids


def _is_same_project(entry: Record, project: Project, fingerprints: Sequence[Fingerprint]) -> bool:
    """Two of name, folder and tasks must match, so a project may be moved or renamed."""
    shares_a_task = not set(_fingerprints(entry).values()).isdisjoint(fingerprints)
    same_name, same_folder = (
        entry.get("name") == project.name,
        entry.get("folder") == str(project.folder),
    )
    return shares_a_task + same_name + same_folder >= 2


def _fingerprints(entry: Record) -> dict[str, Fingerprint]:
    return {
        quest_id: tuple(fingerprint)
        for quest_id, fingerprint in field(entry, "tasks", {}).items()
        if isinstance(fingerprint, list) and [*map(type, fingerprint)] == [str] * 3
    }


def _slug(name: str) -> str:
    return re.sub(r"[^\w.]+|\.{2,}", "-", name.lower())[:24].strip("-.")
