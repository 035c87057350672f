"""Reading a Backlog.md project: where its files are, and what each task says."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from garnish_tui.base import yaml
from garnish_tui.base.errors import EXPECTED, Refusal, explain
from garnish_tui.base.text import plain_spaces
from garnish_tui.board.cancelled import ABANDONED, status_word
from garnish_tui.importers.markdown import front_matter
from garnish_tui.importers.trackers import quest_parts
from garnish_tui.importers.trackers.model import (
    COMPLETED,
    Export,
    Place,
    Progress,
    Task,
    quest_status,
)
from quests_store.model import Related
from quests_store.text_files import read_text
from quests_store.triage import with_key

FOLDERS = ("tasks", "completed", "drafts")
ARCHIVE = "archive"
ROOT_CONFIG = "backlog.config.yml"

_MARKER = re.compile(r"^<!-- *(?:SECTION:\w+|AC|DOD|COMMENTS?):(?:BEGIN|END) *-->[ \t]*$", re.M)
_COMMENTS = re.compile(
    r"(?:^## Comments\s*)?^<!-- *COMMENTS:BEGIN *-->(.*?)^<!-- *COMMENTS:END *-->", re.M | re.S
)
_COMMENT_HEAD = re.compile(r"^((?:(?:author|created|index):.*\n)+)\s*?---[ \t]*\n", re.M)


@dataclass(frozen=True)
class Project:
    folder: Path
    name: str
    prefix: str
    done: str  # The finishing status, where it has a name of the project's own.

    def files(self) -> list[Path]:
        names = (*FOLDERS, f"{ARCHIVE}/tasks", f"{ARCHIVE}/drafts")
        found = (path for name in names for path in sorted((self.folder / name).rglob("*")))
        return [
            path
            for path in found
            if path.suffix.lower() == ".md"
            and path.name.lower() != "readme.md"
            and not path.name.startswith(".")
        ]

    def task_id(self, written: str) -> str:
        """``TASK-007``, ``task-7`` and ``7`` are one task."""
        name = re.sub(r"(?<!\d)0+(?=\d)", "", written.strip().lower())
        return f"{self.prefix}-{name}" if name[:1].isdecimal() else name


def read_backlog(folder: Path, now: str, progress: Progress) -> Export:
    project = _find_project(folder)
    export = Export("backlog", project.name, str(project.folder), project.folder)
    files = project.files()
    for done, path in enumerate(files, 1):
        try:
            export.tasks.append(_read_task(project, path, now))
        except EXPECTED as error:
            if not path.is_relative_to(project.folder / ARCHIVE):
                reason = explain(error).removesuffix(f": {path}")
                export.unreadable.append((Place(str(path)), reason))
        progress("Reading", done, len(files))
    export.tasks = _with_current_prefixes(export.tasks)
    return export


def _with_current_prefixes(tasks: list[Task]) -> list[Task]:
    """After a change of prefix, ``task-7`` in a dependency still means ``shop-7``."""

    def number(task_id: str) -> str:
        found = re.fullmatch(r"(?!draft-).+-(\d[\d.]*)", task_id)
        return found[1] if found else task_id

    ids = {task.id for task in tasks}
    prefixes = {task_id.rpartition("-")[0] for task_id in ids}
    by_number = {number(task.id): task.id for task in reversed(tasks)}

    def current(task_id: str) -> str:
        is_in_use = task_id.rpartition("-")[0] in prefixes
        return task_id if is_in_use else by_number.get(number(task_id), task_id)

    return [
        replace(
            task,
            dependencies=[current(name) for name in task.dependencies],
            links=[(kind, current(name)) for kind, name in task.links],
        )
        for task in tasks
    ]


def _find_project(folder: Path) -> Project:
    if not folder.is_dir():
        raise Refusal(f"{folder} is not a folder: give a Backlog.md project or its backlog folder")
    if (own := _own_folder(folder)) and not own.is_dir():
        raise Refusal(f"{folder / ROOT_CONFIG}: its backlog_directory, {own}, is not a folder")
    for place in [own] if own else (folder / "backlog", folder / ".backlog", folder):
        if any((place / name).is_dir() for name in FOLDERS):
            return _project(place.resolve())
    raise Refusal(f"{folder} is no Backlog.md project: it has neither backlog/tasks nor tasks")


def _own_folder(root: Path) -> Path | None:
    name = _config(root / ROOT_CONFIG).text("backlog_directory", "backlogdirectory")
    return (root / name).resolve() if name else None


def _config(*paths: Path) -> front_matter.FrontMatter:
    path = next(filter(Path.is_file, paths), None)
    try:
        values = yaml.load(plain_spaces(_text(path))) if path else None
    except Refusal as error:
        raise Refusal(f"{path}: {error}") from None
    return front_matter.FrontMatter(values if isinstance(values, dict) else {})


def _project(folder: Path) -> Project:
    root = next((each for each in folder.parents if _own_folder(each) == folder), folder.parent)
    config = _config(folder / "config.yml", folder / "config.yaml", root / ROOT_CONFIG)
    words = [word for word in map(status_word, config.names("statuses")) if word not in ABANDONED]
    return Project(
        folder,
        name=config.text("project_name") or root.name,
        prefix=config.text("task_prefix").lower() or "task",
        done=words[-1] if len(words) > 1 and COMPLETED.isdisjoint(words) else "done",
    )


def _read_task(project: Project, path: Path, now: str) -> Task:
    fields, text = front_matter.split(_text(path))
    if fields is None:
        raise Refusal("it has no front matter between two --- lines")
    if not (written_id := fields.text("id")):
        raise Refusal("its front matter has no id")
    title = fields.text("title") or path.stem.partition(" - ")[2] or written_id
    column, created = fields.text("status"), fields.text("created_date")
    status = _status(project, path, column)
    parent = fields.text("parent_task_id", "parent")
    dependencies = [project.task_id(name) for name in fields.names("dependencies")]
    fields.text("ordinal")  # Discard the card's position in its column.
    quest = quest_parts.described(title, _MARKER.sub("", _COMMENTS.sub("", text))).replace(
        status=status,
        date=created.partition(" ")[0],
        related=tuple(_links(fields)),
        comments=quest_parts.comments(_comments(text), status, quest_parts.time(created) or now),
    )
    quest = with_key(quest, "priority", fields.priority())
    quest = with_key(quest, "labels", fields.names("labels"))
    return Task(
        Place(str(path)),
        project.task_id(written_id),
        created,
        quest_parts.with_origin(quest, "backlog", written_id, column, created, fields),
        dependencies,
        links=[("parent", project.task_id(parent))] if parent else [],
        is_archived=path.is_relative_to(project.folder / ARCHIVE),
    )


def _text(path: Path) -> str:
    try:
        return read_text(path)
    except UnicodeDecodeError:
        raise Refusal("it is not UTF-8 text: save it as UTF-8") from None


def _status(project: Project, path: Path, column: str) -> str:
    folder = path.relative_to(project.folder).parts[0]
    if folder == "drafts" or status_word(column) in ABANDONED:
        return "wip"
    is_done = folder == "completed" or status_word(column) == project.done
    return "done" if is_done else quest_status(column)


def _links(fields: front_matter.FrontMatter) -> Iterator[Related]:
    for key, kind in (("references", "reference"), ("documentation", "doc")):
        for name in fields.names(key):
            is_address = name.startswith(("http://", "https://"))
            yield Related(type=kind, title=name, url=name if is_address else "")


def _comments(text: str) -> Iterator[quest_parts.Remark]:
    pieces = ["", *_COMMENT_HEAD.split(_MARKER.sub("", "\n".join(_COMMENTS.findall(text))))]
    bodies = (re.sub(r"(?:^|\n)---\s*\Z", "", body).strip() for body in pieces[1::2])
    for head, body in zip(pieces[::2], bodies, strict=True):
        about = dict(re.findall(r"(\w+): *(.*)", head))
        yield quest_parts.Remark(about.get("author", "").strip(), body, about.get("created", ""))
