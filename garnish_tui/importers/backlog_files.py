"""Reading a Backlog.md project: where its files are, and what each task says."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from markdown_it.tree import SyntaxTreeNode as Node

from garnish_tui.base import yaml
from garnish_tui.base.errors import Refusal
from garnish_tui.importers.markdown import front_matter, plans
from garnish_tui.importers.markdown.blocks import BlockReader
from garnish_tui.importers.markdown.plain_text import Document
from garnish_tui.importers.markdown.tasks import Checklist
from quests_store import timestamps
from quests_store.model import Block, Comment, Quest, Related
from quests_store.places import ON_QUEST
from quests_store.text_files import read_text
from quests_store.triage import with_key

FOLDERS = ("tasks", "completed", "drafts")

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
    done: str

    def files(self) -> list[Path]:
        found = (path for name in FOLDERS for path in sorted((self.folder / name).rglob("*")))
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


@dataclass(frozen=True)
class Task:
    """One task. Its ``quest`` has no id, parent link or dependencies yet."""

    path: Path
    id: str
    created: str
    parent: str
    dependencies: list[str]
    quest: Quest


def find_project(folder: Path) -> Project:
    if not folder.is_dir():
        raise Refusal(f"{folder} is not a folder: give a Backlog.md project or its backlog folder")
    for place in (folder / "backlog", folder / ".backlog", folder):
        if any((place / name).is_dir() for name in FOLDERS):
            return _project(place.resolve())
    raise Refusal(f"{folder} is no Backlog.md project: it has neither backlog/tasks nor tasks")


def _project(folder: Path) -> Project:
    paths = (folder / "config.yml", folder / "config.yaml", folder.parent / "backlog.config.yml")
    path = next(filter(Path.is_file, paths), None)
    try:
        values = yaml.load(_text(path)) if path else None
    except Refusal as error:
        raise Refusal(f"{path}: {error}") from None
    config = front_matter.FrontMatter(values if isinstance(values, dict) else {})
    statuses = [status.lower() for status in config.names("statuses")]
    return Project(
        folder,
        name=config.text("project_name") or folder.parent.name,
        prefix=config.text("task_prefix").lower() or "task",
        done="done" if "done" in statuses or not statuses else statuses[-1],
    )


def read_task(project: Project, path: Path, now: str) -> Task:
    fields, text = front_matter.split(_text(path))
    if fields is None:
        raise Refusal("it has no front matter between two --- lines")
    if not (written_id := fields.text("id")):
        raise Refusal("its front matter has no id")
    title = fields.text("title") or path.stem.partition(" - ")[2] or written_id
    column, created = fields.text("status"), fields.text("created_date")
    status = _status(project, path, column.lower())
    parent = fields.text("parent_task_id", "parent")
    dependencies = [project.task_id(name) for name in fields.names("dependencies")]
    fields.text("ordinal")  # Discard the card's position in its column.
    checklist = Checklist(criteria=True)
    summary, body = _content(_COMMENTS.sub("", text), checklist)
    quest = Quest(
        title=title,
        status=status,
        summary=summary or title,
        date=created.partition(" ")[0],
        related=tuple(_links(fields)),
        gates=tuple(checklist.gates.values()),
        comments=tuple(_comments(text, _time(created) or now, status == "done")),
    )
    quest = with_key(quest, "priority", fields.priority())
    quest = with_key(quest, "labels", fields.names("labels"))
    origin = " · ".join(filter(None, [written_id, column, created and f"created {created}"]))
    body += [
        Block(type="heading", level=2, text="From Backlog.md"),
        Block(type="text", text=origin),
    ]
    quest = quest.replace(body=[*body, *fields.rest()])
    parent = parent and project.task_id(parent)
    return Task(path, project.task_id(written_id), created, parent, dependencies, quest)


def _text(path: Path) -> str:
    try:
        return read_text(path)
    except UnicodeDecodeError:
        raise Refusal("it is not UTF-8 text: save it as UTF-8") from None


def _status(project: Project, path: Path, column: str) -> str:
    folder = path.relative_to(project.folder).parts[0]
    if folder == "drafts" or column == "draft":
        return "wip"
    return "done" if folder == "completed" or column in ("done", project.done) else "active"


def _content(text: str, checklist: Checklist) -> tuple[str, list[Block]]:
    document = Document(_MARKER.sub("", text))
    summary = ""
    body: list[Block] = []
    for name, nodes in _sections(document.nodes):
        if name in ("", "description") and not summary:
            nodes = nodes[1:] if name else nodes
            summary = plans.take_summary(document, nodes)
        holds_gates = name.startswith(plans.GATE_HEADINGS)
        blocks = BlockReader(document, checklist if holds_gates else None).blocks(nodes)
        body += [] if holds_gates and len(blocks) == 1 else blocks
    return summary, body


def _sections(nodes: list[Node]) -> list[tuple[str, list[Node]]]:
    sections: list[tuple[str, list[Node]]] = [("", [])]
    for node in nodes:
        if node.type == "heading" and node.tag == "h2":
            sections.append((plans.heading_name(node), []))
        sections[-1][1].append(node)
    return sections


def _links(fields: front_matter.FrontMatter) -> Iterator[Related]:
    for key, kind in (("references", "reference"), ("documentation", "doc")):
        for name in fields.names(key):
            is_address = name.startswith(("http://", "https://"))
            yield Related(type=kind, title=name, url=name if is_address else "")


def _comments(text: str, fallback_time: str, resolved: bool) -> Iterator[Comment]:
    pieces = ["", *_COMMENT_HEAD.split(_MARKER.sub("", "\n".join(_COMMENTS.findall(text))))]
    bodies = (re.sub(r"(?:^|\n)---\s*\Z", "", body).strip() for body in pieces[1::2])
    written = [(head, body) for head, body in zip(pieces[::2], bodies, strict=True) if body]
    for number, (head, body) in enumerate(written, 1):
        about = dict(re.findall(r"(\w+): *(.*)", head))
        yield Comment(
            id=f"comment-{number}",
            anchor=ON_QUEST,
            status="resolved" if resolved else "open",
            author=about.get("author", "").strip(),
            body=body,
            created_at=_time(about.get("created", "")) or fallback_time,
        )


def _time(written: str) -> str:
    """Backlog.md's times are UTC."""
    moment = timestamps.parse_time(written.strip())
    return timestamps.timestamp(moment) if moment else ""
