"""Cuts a plan into its task sections."""

import re
from collections.abc import Callable, Sequence
from copy import copy
from itertools import takewhile
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode as Node

from garnish_tui.importers.markdown.outline import NUMBERING, heading_name
from garnish_tui.importers.markdown.plain_text import LISTS, Document
from garnish_tui.importers.markdown.tasks import has_tasks, task_name


class Section(NamedTuple):
    title: str
    before: list[Node]  # What lies between the previous section and this one.
    nodes: list[Node]
    opener: Node  # Its heading, or its task item.

    @property
    def own_nodes(self) -> list[Node]:
        """Without what the plan goes on to say after it, under a heading that is not the task's."""
        level = self.opener.tag if self.opener.type == "heading" else "h6"
        return [*takewhile(lambda node: node.type != "heading" or node.tag > level, self.nodes)]

    @property
    def is_parallel(self) -> bool:
        """Spec-kit marks the tasks that can be done at the same time as their neighbours."""
        return "[P]" in self.title or "(P)" in self.title


def task_sections(document: Document, nodes: Sequence[Node]) -> list[Section]:
    """Two or more sections that hold all of ``nodes`` but their own headings, or none."""
    spans = _heading_spans(nodes)

    def is_called_task(start: int) -> bool:
        return bool(re.match(r"task \d", heading_name(nodes[start])))

    def holds_tasks(start: int) -> bool:
        return any(map(has_tasks, nodes[start : spans[start]]))

    def is_numbered(start: int) -> bool:
        return bool(NUMBERING.match(heading_name(nodes[start])))

    def by_headings(is_section: Callable[[int], bool]) -> list[Section]:
        starts = list(filter(is_section, spans))
        for tag in sorted({nodes[start].tag for start in starts}):
            if len(chosen := [start for start in starts if nodes[start].tag == tag]) > 1:
                ends = [0, *(spans[start] for start in chosen[:-1]), len(nodes)]
                return [
                    Section(
                        document.text([nodes[start]]).replace("\n", " "),
                        list(nodes[ends[number] : start]),
                        list(nodes[start + 1 : ends[number + 1]]),
                        nodes[start],
                    )
                    for number, start in enumerate(chosen)
                ]
        return []

    return (
        by_headings(is_called_task)
        or by_headings(holds_tasks)
        or _by_numbered_tasks(document, nodes)
        or by_headings(is_numbered)
    )


def _heading_spans(nodes: Sequence[Node]) -> dict[int, int]:
    """The position of each heading, and the position at which its section ends."""
    spans: dict[int, int] = {}
    unclosed: list[int] = []
    for position, node in enumerate(nodes):
        if node.type == "heading":
            while unclosed and nodes[unclosed[-1]].tag >= node.tag:
                spans[unclosed.pop()] = position
            unclosed.append(position)
            spans[position] = len(nodes)
    return spans


def _by_numbered_tasks(document: Document, nodes: Sequence[Node]) -> list[Section]:
    """A task `2.`, `Task 2` or `T002` starts a section, and `2.1` belongs to it."""
    opening: list[Node] = []
    sections: list[Section] = []
    for node in nodes:
        if node.type not in LISTS:
            (sections[-1].nodes if sections else opening).append(node)
            continue
        part = None
        for item in node.children:
            if re.match(r"\d+[.)]\s|(?:Task |T)\d+\b(?!\.\d)", name := task_name(document, item)):
                sections.append(Section(name, [] if sections else opening, [], item))
                part = None
            if part is None:
                part = copy(node)
                part.children = []
                (sections[-1].nodes if sections else opening).append(part)
            part.children.append(item)
    return sections if len(sections) > 1 else []
