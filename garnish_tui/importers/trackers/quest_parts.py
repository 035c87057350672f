"""The parts of a quest that every tracker's task has: text, priority, comments and origin."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode as Node

from garnish_tui.importers.markdown import outline
from garnish_tui.importers.markdown.blocks import BlockReader, with_ids
from garnish_tui.importers.markdown.criteria import criteria_sections
from garnish_tui.importers.markdown.front_matter import FrontMatter
from garnish_tui.importers.markdown.plain_text import Document
from garnish_tui.importers.markdown.tasks import Checklist
from garnish_tui.importers.tracker_formats import TRACKERS
from quests_store import timestamps
from quests_store.model import Block, Comment, Quest
from quests_store.places import ON_QUEST
from quests_store.triage import with_key, with_suggested_kind

_PRIORITIES = {
    "high": ("0", "1", "high", "highest", "critical", "urgent"),
    "medium": ("2", "medium", "normal"),
    "low": ("3", "4", "low", "lowest"),
}


class Remark(NamedTuple):
    """A comment as the tracker wrote it."""

    author: str
    body: str
    created: str


def described(title: str, markdown: str, *, gates_anywhere: bool = False) -> Quest:
    """Task items become toggles and never commands, since anyone may have written them."""
    document, checklist = Document(markdown), Checklist(criteria=True)
    criteria = {node: each[0] for each in criteria_sections(document.nodes) for node in each}
    summary = ""
    body: list[Block] = []
    for name, nodes in _sections(document.nodes, criteria):
        holds_gates = bool(nodes) and nodes[0] in criteria
        if not (summary or holds_gates) and name in ("", *outline.DESCRIPTIONS):
            rest = nodes[1:] if name else nodes
            summary = outline.take_description(document, rest)
            # A heading is left out if its first paragraph has become the objective.
            nodes = rest if name == "description" or len(rest) < len(nodes) - 1 else nodes
        reader = BlockReader(document, checklist if holds_gates or gates_anywhere else None)
        blocks = reader.blocks(nodes)
        body += [] if holds_gates and len(blocks) == 1 else blocks
    gates = tuple(checklist.gates.values())
    return Quest(title=title, summary=summary or title, gates=gates, body=tuple(body))


def _sections(nodes: list[Node], criteria: Mapping[Node, Node]) -> list[tuple[str, list[Node]]]:
    """Cut at main headings, and around criteria. ``criteria`` gives such a node's label."""
    sections: list[tuple[str, list[Node]]] = [("", [])]
    label = None
    for node in nodes:
        if criteria.get(node) is not label or (node.tag == "h2" and not label):
            label = criteria.get(node)
            sections.append((outline.heading_name(node), []))
        sections[-1][1].append(node)
    return sections


def priority_named(written: str) -> str:
    """``1``, ``P1`` and ``critical`` are all high."""
    word = re.sub(r"^p(?=\d)", "", written.strip().lower())
    return next((name for name, words in _PRIORITIES.items() if word in words), "")


def comments(remarks: Iterable[Remark], status: str, fallback_time: str) -> tuple[Comment, ...]:
    return tuple(
        Comment(
            id=f"comment-{number}",
            anchor=ON_QUEST,
            status="resolved" if status == "done" else "open",
            author=remark.author,
            body=remark.body,
            created_at=time(remark.created) or fallback_time,
        )
        for number, remark in enumerate((each for each in remarks if each.body), 1)
    )


def time(written: str) -> str:
    """A time without a zone is in UTC."""
    moment = timestamps.parse_time(written.strip())
    return timestamps.timestamp(moment) if moment else ""


def with_origin(
    quest: Quest, tracker: str, task_id: str, status: str, created: str, unread: FrontMatter
) -> Quest:
    """Give it its kind, and end the plan with the tracker's name for it and the fields left."""
    quest = with_suggested_kind(with_key(quest, "kind", unread.kind()))
    origin = " · ".join(filter(None, [task_id, status, created and f"created {created}"]))
    heading = Block(type="heading", level=2, text=f"From {TRACKERS[tracker]}")
    return quest.replace(
        body=with_ids([*quest.body, heading, Block(type="text", text=origin), *unread.rest()])
    )
