"""Finds acceptance criteria, which are gates whether or not their author gave them boxes."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from markdown_it.tree import SyntaxTreeNode as Node

from garnish_tui.importers.markdown.plain_text import LISTS, is_bold, spans_of, words
from garnish_tui.importers.markdown.tasks import give_box

_NAME = re.compile(
    r"[\W\d]*(?:(?:acceptance|success) criteria|definition of done)(?: \([^()]*\))?\W*", re.I
)


def criteria_sections(nodes: Sequence[Node]) -> list[list[Node]]:
    """Each starts with its heading or label. Its plain criteria are task items afterwards."""
    sections: list[list[Node]] = []
    taken: set[Node] = set()
    for position, node in enumerate(nodes):
        if node not in taken and _is_label(node):
            sections.append(section := [node, *_under(node, nodes[position + 1 :])])
            taken.update(section)
            for criteria in _lists_of_criteria(section):
                for item in criteria.children:
                    give_box(item)
    return sections


def _is_label(node: Node) -> bool:
    return node.type in ("heading", "paragraph") and bool(_NAME.fullmatch(words(spans_of(node))))


def _under(label: Node, later: Sequence[Node]) -> Iterator[Node]:
    if label.type == "heading":
        return takewhile(lambda node: node.type != "heading" or node.tag > label.tag, later)
    return takewhile(lambda node: node.type in LISTS, later)


def _lists_of_criteria(section: Sequence[Node]) -> list[Node]:
    """The first list. A later one may be notes, unless both are named groups."""
    leads = {node: before for before, node in pairwise(section) if node.type in LISTS}
    first = next(iter(leads.values()), section[0])
    if first is section[0] or not _is_name(first):
        return [*leads][:1]
    return [node for node, lead in leads.items() if lead.tag == first.tag and _is_name(lead)]


def _is_name(node: Node) -> bool:
    return node.type == "heading" or (node.type == "paragraph" and is_bold(spans_of(node)))
