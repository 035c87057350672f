"""Which of a plan's task sections wait for which, by what the plan says.

Too many dependencies only cost time, while too few give an agent a task that it cannot do. So a
section that says nothing, or something that cannot be read, waits for all that come before it.
"""

import re
from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode as Node

from garnish_tui.importers.markdown.outline import heading_name
from garnish_tui.importers.markdown.plain_text import LISTS, Document
from garnish_tui.importers.markdown.section_names import SectionNames, has_names, is_only_names
from garnish_tui.importers.markdown.sections import Section
from garnish_tui.importers.markdown.tasks import is_task

_LONGEST_LINE = 600
_DEPENDS = (
    r"depends?(?: only)? (?:up)?on|dependent on|blocked[ -]by|dependenc(?:y|ies)(?= ?:)|deps(?= ?:)"
)
# These also start sentences about other things, such as "Requires Python 3".
_FOLLOWS = r"after|requires?|needs?|builds? on|waits? for|prerequisites?(?= ?:)"
_BLOCKS = r"blocks|must (?:\w+ ){1,2}before"
_FREE = r"(?:no dependenc(?:y|ies)|independent)(?= ?(?:$|[-–—.,;)\]]))"
_VERB = re.compile(
    rf"\b(?:(?P<free>{_FREE})|(?P<depends>{_DEPENDS})|(?P<follows>{_FOLLOWS})|(?P<blocks>{_BLOCKS}))"
    r"\b(?P<colon> ?:)?"
)
_BREAK = r"\. |; | [-–—] |—| \| | · "
# What may stand between the start of a clause and its verb.
_LEAD = re.compile(
    rf"(?:^|{_BREAK}|[(\[]|(?P<after_label>[:,] ))\W*"
    r"(?:(?:this|task|phase|it|all|also|can|must|should|is|has|be|only|do|done|start|begin|run|"
    r"proceed|comes?)s? )*$"
)
_CLAUSE_END = re.compile(rf"{_BREAK}|\b(?:but|not|independent|parallel|alongside|blocks|which)\b")
_NOTHING = re.compile(r"\W*(?:$|(?:none|nothing|n/a|no dependenc\w+)\b)")
_NOTHING_BUT = re.compile(r"\W*(?:none|nothing)\W+(?:but|except|other than|besides|apart from) ")
_EVERYTHING = re.compile(
    r"\b(?:all|every\w*|previous|preceding|above|desired)\b|\bstories\b(?! ?\d)"
)
_LABEL = re.compile(r"(?:depends on|blocked by|dependencies|deps|prerequisites|requires|after):?")
_NEXT_SUBJECT = re.compile(r"[.;] (?=(?:tasks?|phases?|us|t) ?\d)")
_ARROW = re.compile(r"\s*(?:→|↓|-+>)\s*")


class Order(NamedTuple):
    waits: list[list[int]]  # For each section, the positions of those that it waits for.
    warnings: list[str]


def read_order(document: Document, sections: Sequence[Section]) -> Order:
    reader = _Statements(document, sections)
    try:
        TopologicalSorter(dict(enumerate(reader.waits))).prepare()
    except CycleError as error:
        circle = " → ".join(f"“{sections[each].title}”" for each in error.args[1])
        chain = [[position - 1] if position else [] for position in range(len(sections))]
        return Order(chain, [f"its dependencies form a cycle ({circle}), so it is taken in order"])
    waits = reader.waits
    for position, section in enumerate(sections):
        is_stated = position in reader.stated and position not in reader.unclear
        end = position
        while end and section.is_parallel and sections[end - 1].is_parallel:
            end -= 1
        behind = _reached(waits, waits[position])
        implied = [
            n for n in range(position) if n in reader.barriers or (n < end and not is_stated)
        ]
        for earlier in reversed(implied):
            if earlier not in behind and position not in (more := _reached(waits, [earlier])):
                waits[position].add(earlier)
                behind |= more
    return Order([*map(sorted, waits)], reader.warnings)


def _reached(waits: Sequence[set[int]], first: Iterable[int]) -> set[int]:
    """These sections, and all that they wait for in the end."""
    queue = [*first]
    found = {*queue}
    for position in queue:
        queue += waits[position] - found
        found |= waits[position]
    return found


class _Statements:
    def __init__(self, document: Document, sections: Sequence[Section]) -> None:
        self._document, self._sections = document, sections
        self._names = SectionNames(document, sections)
        self.waits: list[set[int]] = [set() for _ in sections]
        self.stated: set[int] = set()  # The sections whose dependencies the plan gives.
        self.unclear: set[int] = set()
        self.barriers: set[int] = set()  # Those that block all after them.
        self.warnings: list[str] = []
        for position, section in enumerate(sections):
            own = section.own_nodes
            self._read_line(section.title, position, is_title=True)
            self._read(own, position)
            self._read([*section.before, *section.nodes[len(own) :]], None)

    def _read(self, nodes: Sequence[Node], owner: int | None, *, in_step: bool = False) -> None:
        label = ""  # Such as "Depends on:", with its value in what follows.
        for node in nodes:
            if label and owner is not None and not in_step and node.type in (*LISTS, "paragraph"):
                value = self._document.text([node]).replace("• ", "").replace("\n", ", ")
                self._read_line(f"{label.rstrip(':')}: {value}", owner)
            label = ""
            if node.type in LISTS:
                for item in node.children:
                    is_step = is_task(item) and not self._is_title(item, owner)
                    self._read(item.children, owner, in_step=in_step or is_step)
            elif node.type == "blockquote":
                self._read(node.children, owner, in_step=in_step)
            elif node.type == "table":
                self._read_table(node)
            elif node.type == "fence" and owner is None:
                for line in re.sub(r"\s+↓\s+", " ↓ ", node.content).splitlines():
                    self._read_arrows(line.lower(), is_drawing=True)
            elif node.type in ("paragraph", "heading"):
                for line in (s for each in self._lines(node) for s in _NEXT_SUBJECT.split(each)):
                    label = line if _LABEL.fullmatch(line) else ""
                    if not label:
                        self._read_line(line, owner, in_step=in_step)

    def _lines(self, node: Node) -> list[str]:
        """As they were typed, since each may be a field of its own."""
        if node.type == "heading":
            return [heading_name(node)]
        typed = re.sub(r"[*`\\]|\b_+|_+\b", "", node.children[0].content).lower()
        return [line.strip() for line in typed.split("\n")]

    def _is_title(self, item: Node, owner: int | None) -> bool:
        return owner is not None and item is self._sections[owner].opener

    def _read_table(self, table: Node) -> None:
        head, *rows = (
            [self._lines(cell)[0] for cell in row.children]
            for part in table.children
            for row in part.children
        )
        for column, name in enumerate(head):
            for row in rows if column and _LABEL.fullmatch(name) else ():
                if subjects := self._names.subjects(row[0]):
                    self._note_wait(subjects, row[column] or "none", is_field=True, is_sure=True)

    def _read_arrows(self, line: str, *, is_drawing: bool = False) -> None:
        """A drawing may have lines that cannot be read, so it only adds to what else is said."""
        steps = [self._names.subjects(part) for part in _ARROW.split(line[:_LONGEST_LINE])]
        for earlier, later in pairwise(steps):
            # Some people point an arrow at what a task needs, so only the plan's order counts.
            if earlier and later and max(earlier) < min(later):
                for position in later:
                    self.waits[position] |= earlier
                self.stated |= set() if is_drawing else later

    def _read_line(
        self, line: str, owner: int | None, *, in_step: bool = False, is_title: bool = False
    ) -> None:
        line = " ".join(line[:_LONGEST_LINE].lower().split())
        if owner is None:
            self._read_arrows(line)
        verbs = [*_VERB.finditer(line)]
        opening = line[: verbs[0].start()] if verbs else ""
        named = set() if is_title or in_step else self._names.subjects(opening)
        subjects = named or (set() if owner is None else {owner})
        for verb in verbs if subjects else ():
            before, value = line[: verb.start()], line[verb.end() :]
            lead = _LEAD.search(before)
            follows_name = named and verb is verbs[0] and not re.search(r"\bnot?\b|n't", before)
            # "Goal: no dependencies" is about the code, and "Phase 1: no dependencies" is not.
            starts_clause = lead and not (verb["free"] and lead["after_label"] and not named)
            if not (follows_name or starts_clause or verb["colon"]):
                continue
            if lead and lead[0].startswith(("(", "[")):
                value = re.split(r"[)\]]", value)[0]
            is_whole = named or verb["colon"] or is_only_names(_clause(value))
            # "Phase 6: T022 can run after phase 2" is about T022.
            is_of_other = named and has_names(opening.partition(": ")[2])
            if in_step or is_of_other or (verb["follows"] and not is_whole):
                self._note_mention(subjects, verb, value)
            elif verb["free"]:
                self.stated |= subjects
            elif verb["blocks"]:
                self._note_blocking(subjects, value, is_field=bool(verb["colon"]))
            else:
                is_sure = bool(verb["depends"])
                self._note_wait(subjects, value, is_field=bool(verb["colon"]), is_sure=is_sure)

    def _note_blocking(self, subjects: set[int], value: str, *, is_field: bool) -> None:
        if _EVERYTHING.search(_clause(value)):
            self.barriers |= subjects
            return
        blocked, _ = self._names.find(_clause(value), is_field=is_field)
        for position in blocked - subjects:
            self.waits[position] |= subjects

    def _note_mention(self, subjects: set[int], verb: re.Match[str], value: str) -> None:
        """What one step needs, or a sentence names in passing, is not all that a section needs."""
        if verb["depends"] or verb["follows"]:
            for position in subjects:
                needed, _ = self._names.find(_clause(value), is_field=False)
                self.waits[position] |= {each for each in needed if each < position}

    def _note_wait(self, subjects: set[int], value: str, *, is_field: bool, is_sure: bool) -> None:
        """``is_sure`` says that the words cannot be about anything but dependencies."""
        if only := _NOTHING_BUT.match(value):
            value = value[only.end() :]
            # A name that is only mentioned, as in "none, but it clashes with task 1", is unclear.
            self.unclear |= set() if is_only_names(_clause(value)) else subjects
        elif _NOTHING.match(value):
            self.stated |= subjects if is_sure and value.strip() else set()
            return
        found, unknown = self._names.find(_clause(value), is_field=is_field and is_sure)
        for position in subjects:
            self.waits[position] |= found - subjects
        if found - subjects:
            self.stated |= subjects
        is_all = _EVERYTHING.search(_clause(value))
        if (is_sure or found) and (unknown or is_all or not found):
            self.unclear |= subjects
        if is_sure and unknown:
            self.warnings += (
                f"“{self._sections[position].title}” depends on “{unknown[0]}”, which is no "
                "section of the plan, so it waits for all that come before it"
                for position in sorted(subjects)
            )


def _clause(value: str) -> str:
    """What follows a verb, as far as it is about that verb."""
    return _CLAUSE_END.split(value)[0]
