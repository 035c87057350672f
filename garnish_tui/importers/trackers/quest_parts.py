"""The parts of a quest that every tracker's task has: text, priority, comments and origin."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode as Node

from garnish_tui.importers.markdown import plans
from garnish_tui.importers.markdown.blocks import BlockReader, with_ids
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
    summary = ""
    body: list[Block] = []
    for name, nodes in _sections(document.nodes):
        if name in ("", "description") and not summary:
            nodes = nodes[1:] if name else nodes
            summary = plans.take_summary(document, nodes)
        holds_gates = name.startswith(plans.GATE_HEADINGS)
        reader = BlockReader(document, checklist if holds_gates or gates_anywhere else None)
        blocks = reader.blocks(nodes)
        body += [] if holds_gates and len(blocks) == 1 else blocks
    gates = tuple(checklist.gates.values())
    return Quest(title=title, summary=summary or title, gates=gates, body=tuple(body))


def _sections(nodes: list[Node]) -> list[tuple[str, list[Node]]]:
    sections: list[tuple[str, list[Node]]] = [("", [])]
    for node in nodes:
        if node.type == "heading" and node.tag == "h2":
            sections.append((plans.heading_name(node), []))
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
