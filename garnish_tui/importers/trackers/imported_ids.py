"""Which quest each imported task became, so that a later run recognises it.

Two projects can have the same name. A task's id is not stable either, because Backlog.md gives a
promoted draft a new id and reuses the ids of archived tasks, and Task Master renumbers tasks.
So both are matched on several properties.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from operator import itemgetter
from typing import NamedTuple

from garnish_tui.base.records import Record, decode, encode, field
from garnish_tui.importers.tracker_formats import TRACKERS
from garnish_tui.importers.trackers.model import Export, Task
from quests_store.timestamps import free_name

Fingerprint = tuple[str, ...]  # A task's id, detail and title.

# Ways to match a task, most reliable first: the whole fingerprint, then any two parts of it.
_ID_AND_DETAIL = itemgetter(0, 1)
_MATCH_KEYS = (itemgetter(0, 1, 2), _ID_AND_DETAIL, itemgetter(1, 2), itemgetter(0, 2))

_PREFIX_CHARACTERS = 24
_ID_CHARACTERS = 60


class _Project(NamedTuple):
    name: str = ""
    folder: str = ""
    tasks: Mapping[str, Fingerprint] = {}  # By quest id.

    @property
    def fingerprints(self) -> dict[str, Fingerprint]:
        return {quest_id: each for quest_id, each in self.tasks.items() if len(each) == 3}


class ImportedIds:
    """The quest ids of one project's tasks. Creating this updates ``record`` in place."""

    def __init__(self, record: Record, export: Export) -> None:
        projects = _projects(record, export.tracker)
        known = (prefix for prefix, each in projects.items() if _is_same_project(each, export))
        self._export = export
        self._prefix = next(known, None) or free_name(
            _slug(export.name, _PREFIX_CHARACTERS) or export.tracker, projects
        )
        before = projects.get(self._prefix, _Project()).fingerprints
        self.tasks = self._assign(before, _quest_ids(record))  # By quest id, without the archived.
        self.warnings = [
            f"{task.id} is taken to be {quest_id}, retitled: if it is new, give it an unused id"
            for quest_id, task in self.tasks.items()
            if quest_id in before
            and before[quest_id][2] != task.quest.title
            and not task.detail
            and export.tracker != "github"
        ]
        after = before | {quest_id: _fingerprint(task) for quest_id, task in self.tasks.items()}
        self._by_task = {fingerprint[0]: quest_id for quest_id, fingerprint in after.items()}
        self._by_task |= {task.id: quest_id for quest_id, task in reversed(self.tasks.items())}
        project = encode(_Project(export.name, export.location, after))
        record[export.tracker] = field(record, export.tracker, {}) | {self._prefix: project}

    def quest_id(self, task_id: str) -> str:
        """The id that the task has, or will have once it is imported."""
        return self._by_task.get(task_id) or self._natural_id(task_id)

    def _natural_id(self, task_id: str) -> str:
        if self._export.tracker == "beads":  # Its ids start with the project's name already.
            task_id = task_id.removeprefix(f"{self._export.name}-")
        return f"{self._prefix}-{_slug(task_id, _ID_CHARACTERS)}"

    def _assign(self, before: dict[str, Fingerprint], taken: set[str]) -> dict[str, Task]:
        tasks = self._export.tasks
        ids, unclaimed = [""] * len(tasks), dict(before)
        # GitHub never changes or reuses a number.
        for match_key in (itemgetter(0),) if self._export.tracker == "github" else _MATCH_KEYS:
            alike = defaultdict(list)
            for quest_id, fingerprint in unclaimed.items():
                alike[match_key(fingerprint)].append(quest_id)
            for n, task in enumerate(tasks):
                # An archived task claims its own quest, so that the heir to its id counts as new.
                if ids[n] or (task.is_archived and match_key is _ID_AND_DETAIL):
                    continue
                if candidates := alike[match_key(_fingerprint(task))]:
                    ids[n] = candidates.pop(0)
                    del unclaimed[ids[n]]
        assigned = {}
        for known_id, task in zip(ids, tasks, strict=True):
            if not task.is_archived:
                quest_id = known_id or free_name(self._natural_id(task.id), taken)
                taken.add(quest_id)
                assigned[quest_id] = task
        return assigned


def _is_same_project(project: _Project, export: Export) -> bool:
    """Two of name, location and tasks must match, so a project may be moved or renamed."""
    recorded = set(project.fingerprints.values())
    shared = recorded.intersection(map(_fingerprint, export.tasks))
    # A copy of a single file has neither its project's name nor its location.
    if export.tracker != "backlog" and sum(bool(each[1]) for each in shared) > len(recorded) / 2:
        return True
    same_name = project.name == export.name
    same_location = project.folder == export.location
    return bool(shared) + same_name + same_location >= 2


def _projects(record: Record, tracker: str) -> dict[str, _Project]:
    """By the prefix of their quests' ids."""
    entries = field(record, tracker, {})
    return {prefix: decode(_Project, field(entries, prefix, {})) for prefix in entries}


def _quest_ids(record: Record) -> set[str]:
    """The ids given to the tasks of every project, in every tracker."""
    projects = (each for tracker in TRACKERS for each in _projects(record, tracker).values())
    return {quest_id for project in projects for quest_id in project.fingerprints}


def _fingerprint(task: Task) -> Fingerprint:
    return task.id, task.detail, task.quest.title


def _slug(name: str, length: int) -> str:
    name = unicodedata.normalize("NFC", name.lower())  # macOS keeps accents apart from letters.
    return re.sub(r"[^\w.]+|\.{2,}", "-", name)[:length].strip("-.")
