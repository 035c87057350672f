"""Imports the tasks of a Backlog.md project as quests."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from garnish_tui.base import paths
from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.base.records import read_record, updating
from garnish_tui.board.board import Board
from garnish_tui.board.verdicts.projects import current_project
from garnish_tui.importers.backlog_files import Project, Task, find_project, read_task
from garnish_tui.importers.imported_ids import ImportedIds
from quests_store import timestamps
from quests_store.errors import QuestError
from quests_store.folder import read
from quests_store.model import Quest, Related
from quests_store.triage import dependencies_of, with_key

Progress = Callable[[str, int, int], None]  # Called with the step's name, done and total.


@dataclass
class Report:
    added: list[Quest] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # Ids from an earlier run.
    unreadable: dict[Path, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def import_backlog(
    board: Board, folder: Path, *, dry_run: bool = False, progress: Progress = lambda *_: None
) -> Report:
    board.person_only("import quests")
    project, report = find_project(folder), Report()
    tasks = list(_read_tasks(board, project, report, progress))
    path = paths.imported_ids(board.home)
    with nullcontext(read_record(path)) if dry_run else updating(path) as record:
        imported = ImportedIds(record, project, tasks)
    by_id = dict(zip(imported.ids, tasks, strict=True))
    stored = _stored_dependencies(board)
    report.skipped = [i for i in by_id if i in stored or board.folder.history(i).numbers()]
    skipped = set(report.skipped)
    needs = {
        quest_id: list(dict.fromkeys(map(imported.quest_id, task.dependencies)))
        for quest_id, task in by_id.items()
        if quest_id not in skipped
    }
    order, cut = _dependency_order(needs, stored)
    has_dependents = {name for names in stored.values() for name in names}
    home_project = current_project(board, project.folder) or project.name

    def link(kind: str, quest_id: str) -> Related:
        title = f"{quest_id}: {by_id[quest_id].quest.title}" if quest_id in by_id else quest_id
        return Related(type=kind, title=title)

    for done, quest_id in enumerate(order, 1):
        task = by_id[quest_id]
        links = [link("parent", imported.quest_id(task.parent))] if task.parent else []
        for name in cut.get(quest_id, ()):
            links.append(link("depends on", name))
            report.warnings.append(f"{quest_id} only links to {name}: waiting for it is a cycle")
        report.warnings += (
            f"{quest_id} depends on {name}, which is not there: it waits until that is imported"
            for name in needs[quest_id]
            if name not in needs and name not in stored
        )
        quest = with_key(task.quest, "depends_on", needs[quest_id]).replace(
            id=quest_id, project=home_project, related=[*links, *task.quest.related]
        )
        try:
            if not dry_run:
                board.add(
                    quest,
                    note="imported from Backlog.md",
                    has_dependents=quest_id in has_dependents,
                )
            report.added.append(quest)
        except QuestError as error:
            report.unreadable[task.path] = str(error)
        progress("Importing", done, len(order))
    return report


def _read_tasks(
    board: Board, project: Project, report: Report, progress: Progress
) -> Iterator[Task]:
    files, now = project.files(), timestamps.timestamp(board.clock())
    for done, path in enumerate(files, 1):
        try:
            yield read_task(project, path, now)
        except EXPECTED as error:
            report.unreadable[path] = explain(error).removesuffix(f": {path}")
        progress("Reading", done, len(files))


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
