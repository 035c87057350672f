"""Stores a tracker's tasks as quests: each once, and after those that it depends on."""

from collections.abc import Container, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from garnish_tui.base import paths
from garnish_tui.base.errors import EXPECTED
from garnish_tui.base.records import read_record, updating
from garnish_tui.board.board import Board
from garnish_tui.board.verdicts.projects import current_project
from garnish_tui.importers.markdown.blocks import links_with_ids
from garnish_tui.importers.tracker_formats import TRACKERS
from garnish_tui.importers.trackers.imported_ids import ImportedIds
from garnish_tui.importers.trackers.model import Export, Place, Progress
from quests_store.errors import QuestError
from quests_store.folder import read
from quests_store.model import Quest, Related
from quests_store.triage import dependencies_of, with_key


@dataclass
class Report:
    added: list[Quest] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # Ids from an earlier run.
    unreadable: list[tuple[Place, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def import_tasks(board: Board, export: Export, *, dry_run: bool, progress: Progress) -> Report:
    board.person_only("import quests")
    path = paths.imported_ids(board.home)
    with nullcontext(read_record(path)) if dry_run else updating(path) as record:
        imported = ImportedIds(record, export)
    report = Report(unreadable=[*export.unreadable], warnings=export.warnings + imported.warnings)
    by_id = imported.tasks
    stored = _stored_dependencies(board)
    report.skipped = [i for i in by_id if i in stored or board.folder.history(i).numbers()]
    skipped = set(report.skipped)
    never_coming = _never_coming(export, imported, stored)
    needs = {
        quest_id: list(
            dict.fromkeys(imported.quest_id(i) for i in task.dependencies if i not in never_coming)
        )
        for quest_id, task in by_id.items()
        if quest_id not in skipped
    }
    order, cut = _dependency_order(needs, stored)
    has_dependents = {name for names in stored.values() for name in names}
    home_project = current_project(board, export.folder) or export.name

    def link(kind: str, quest_id: str) -> Related:
        title = f"{quest_id}: {by_id[quest_id].quest.title}" if quest_id in by_id else quest_id
        return Related(type=kind, title=title)

    for done, quest_id in enumerate(order, 1):
        task = by_id[quest_id]
        links = [link(kind, imported.quest_id(task_id)) for kind, task_id in task.links]
        for name in filter(never_coming.__contains__, dict.fromkeys(task.dependencies)):
            links.append(Related(type="depends on", title=f"{name} ({never_coming[name]})"))
            if task.quest.status != "done":
                report.warnings.append(f"{quest_id} only links to {name}: {never_coming[name]}")
        for name in cut.get(quest_id, ()):
            links.append(link("depends on", name))
            report.warnings.append(f"{quest_id} only links to {name}: waiting for it is a cycle")
        report.warnings += (
            f"{quest_id} depends on {name}, which is not there: it waits until that is imported"
            for name in needs[quest_id]
            if name not in needs and name not in stored
        )
        quest = with_key(task.quest, "depends_on", needs[quest_id]).replace(
            id=quest_id, project=home_project, related=links_with_ids([*links, *task.quest.related])
        )
        try:
            if not dry_run:
                board.add(
                    quest,
                    note=f"imported from {TRACKERS[export.tracker]}",
                    has_dependents=quest_id in has_dependents,
                )
            report.added.append(quest)
        except QuestError as error:
            report.unreadable.append((task.place, str(error)))
        progress("Importing", done, len(order))
    return report


def _never_coming(export: Export, imported: ImportedIds, stored: Container[str]) -> dict[str, str]:
    """The tasks that a quest would wait for without end, each with the reason."""
    reasons = {
        task_id: "it is not among the imported tasks"
        for task_id in export.not_expected
        if imported.quest_id(task_id) not in stored
    }
    reasons |= {task.id: "it was archived or deleted" for task in export.tasks if task.is_archived}
    for task in imported.tasks.values():
        reasons.pop(task.id, None)
    return reasons


def _stored_dependencies(board: Board) -> dict[str, Sequence[str]]:
    """The dependencies of each stored quest, by key and by id, read in a single pass."""
    found: dict[str, Sequence[str]] = {}
    for path in board.folder.files():
        found[path.stem] = []
        with suppress(*EXPECTED):
            quest = read(path)
            found[path.stem] = found[quest.id] = dependencies_of(quest)
    return found


def _dependency_order(
    needs: dict[str, list[str]], stored: dict[str, Sequence[str]]
) -> tuple[list[str], dict[str, list[str]]]:
    """Sort the new quests, dependencies first. Cycles are broken by editing ``needs`` in place.

    Returns the order, and the dependencies that were removed from each quest.
    """
    graph = {name: list(names) for name, names in stored.items()} | needs
    cut: dict[str, list[str]] = {}
    while True:
        try:
            return [name for name in TopologicalSorter(graph).static_order() if name in needs], cut
        except CycleError as error:
            cycle = error.args[1]  # Each is a dependency of the next.
            edges = zip(cycle[1:], cycle, strict=False)
            name, dependency = max(edges, key=lambda edge: (edge[0] in needs, edge[0]))
            graph[name].remove(dependency)
            cut.setdefault(name, []).append(dependency)
