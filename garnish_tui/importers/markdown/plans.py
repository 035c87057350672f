"""Drafts from one file: a plan in Markdown, or a quest's JSON."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import PurePath
from textwrap import shorten
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode as Node

from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.edit import lifecycle
from garnish_tui.board.edit.new_quest import with_gates
from garnish_tui.board.verdicts.projects import current_project
from garnish_tui.importers.markdown import front_matter, outline
from garnish_tui.importers.markdown.blocks import BlockReader, links_with_ids, with_ids
from garnish_tui.importers.markdown.criteria import criteria_sections
from garnish_tui.importers.markdown.order import read_order
from garnish_tui.importers.markdown.outline import heading_name
from garnish_tui.importers.markdown.plain_text import LISTS, Document, address, spans_of, words
from garnish_tui.importers.markdown.sections import task_sections
from garnish_tui.importers.markdown.tasks import Checklist, has_tasks, is_task_list
from garnish_tui.importers.tracker_formats import refuse_export
from quests_store import codec
from quests_store.errors import QuestError
from quests_store.folder import Change
from quests_store.model import Block, Gate, Quest, Related
from quests_store.triage import dependencies_of, with_key
from quests_store.turn_in import TURN_IN_KEYS

LINK_HEADINGS = ("links", "related", "references")

MAX_SECTIONS = 100

_TITLE_CHARACTERS = 72
_OBJECTIVE_CHARACTERS = 240
_RECEIPT = re.compile(r"> (?:Proven\.|Nothing broke:|Accepted:|Unproven\.|Checked in place,) ")


class Plan(NamedTuple):
    quest: Quest
    warnings: list[str]
    waits: Sequence[int] = ()  # The positions of the parts that this one depends on.


def draft_from(
    board: Board,
    text: str,
    source: str,
    title: str = "",
    summary: str = "",
    *,
    kind: str | None = None,
    split: bool = False,
    gates: Sequence[Gate] = (),
) -> tuple[list[Change], list[str]]:
    """Draft one quest, or with ``split`` one for each task section, in the plan's order.

    Each gets ``gates`` besides its own, unless the file names another project than this one.
    ``source`` is the file's name. Anyone may have written it, so no command is trusted.
    """
    try:
        plans = _read(text, PurePath(source), title.strip(), summary.strip(), split)
    except QuestError as error:
        raise Refusal(f"{'standard input' if source == '-' else source}: {error}") from None
    # Refuse now, because a refusal at a later section would leave half of the drafts.
    if split and any(gate.checked for plan in plans for gate in plan.quest.gates):
        board.person_only("tick or untick a toggle")
    here = current_project(board)
    drafts: dict[int, Change] = {}
    for position in _blockers_first(plans):
        quest, _, waits = plans[position]
        if waits:
            blockers = [drafts[each].quest.id for each in waits]
            quest = with_key(quest, "depends_on", [*dependencies_of(quest), *blockers])
        if gates and quest.project in ("", here):
            quest = with_gates(quest, gates)
        drafts[position] = lifecycle.draft(board, quest, kind=kind, trust_commands=False)
    changes = [drafts[position] for position in range(len(plans))]
    return changes, [warning for plan in plans for warning in plan.warnings]


def _blockers_first(plans: Sequence[Plan]) -> list[int]:
    """The plan's own order where it can be kept, since ids follow it and the list follows ids."""
    ordered: dict[int, None] = {}

    def place(position: int) -> None:
        if position not in ordered:
            for blocker in plans[position].waits:
                place(blocker)
            ordered[position] = None

    for position in range(len(plans)):
        place(position)
    return [*ordered]


def _read(text: str, path: PurePath, title: str, summary: str, split: bool) -> list[Plan]:
    if not text.strip():
        raise Refusal("it is empty: give a plan in Markdown, or a quest's JSON")
    if "\0" in text:
        raise Refusal("it is not UTF-8 text: save it as UTF-8")
    refuse_export(text, str(path))
    suffix = path.suffix.lower()
    if suffix in (".json", ".html") or (suffix != ".md" and text.lstrip().startswith("{")):
        if split:
            raise Refusal("only a plan in Markdown can be split, and this is JSON")
        return [Plan(_from_json(text, title, summary), [])]
    reader = PlanReader(text, title, summary, "" if str(path) == "-" else outline.name_of(path))
    return reader.parts() if split else [reader.whole()]


def _from_json(text: str, title: str, summary: str) -> Quest:
    quest = codec.loads(text)
    if not quest.summary and (inner := quest.extra.get("quest")):
        quest = Quest.from_dict(inner)  # As `quest view --json` prints it.
    quest = quest.replace(title=title or quest.title, summary=summary or quest.summary)
    return quest.without(*TURN_IN_KEYS)


class PlanReader:
    """Reads what holds for the whole file, then makes one quest or several of the rest."""

    def __init__(self, text: str, title: str = "", summary: str = "", name: str = "") -> None:
        """With ``title`` or ``summary`` given, the text that would supply it stays in the body."""
        fields, text = front_matter.split(text)
        fields = fields or front_matter.FrontMatter({})
        self._document = document = Document(text)
        self._nodes = nodes = list(document.nodes)
        summary = summary or fields.text("summary", "objective", "description")
        title = title or fields.text("title")
        _drop_receipt(document, nodes)
        links = links_with_ids(_take_links(nodes))
        gate_lists = _drop_gate_headings(nodes)
        telling_name = "" if outline.is_vague(name) else name
        if heading := outline.title_heading(nodes):
            written = document.text([heading])
            is_vague = telling_name and outline.is_vague_title(heading, nodes)
            if title in ("", written):
                nodes.remove(heading)
            title = title or (name if is_vague else written.replace("\n", " "))
        elif any(map(heading_name, nodes)):
            title = title or telling_name  # The text under "Why" would make a poor title.
        self._objective = summary or outline.take_objective(document, nodes)
        # A plan that is only a checklist would repeat its gates and say nothing more.
        self._gate_lists = {*nodes} if all(map(is_task_list, nodes)) else gate_lists
        self._sections = task_sections(document, nodes)
        topics = "; ".join(_unnumbered(section.title) for section in self._sections)
        title = title or _shortened(self._objective) or telling_name or _shortened(topics) or name
        tasks = topics and shorten(
            f"Carry out the plan: {topics}.", _OBJECTIVE_CHARACTERS, placeholder=" …"
        )
        quest = Quest(
            title=title,
            summary=self._objective
            or tasks
            or title
            or "TODO: say what is true once this is done.",
            project=fields.text("project"),
            date=fields.text("date"),
            related=links,
        )
        quest = with_key(quest, "kind", fields.kind())
        quest = with_key(quest, "priority", fields.priority())
        quest = with_key(quest, "labels", fields.names("labels", "tags"))
        self._quest = with_key(quest, "depends_on", fields.names("depends_on"))
        self._other_keys = fields.rest()

    def whole(self) -> Plan:
        return self._plan(self._quest, self._nodes)

    def parts(self) -> list[Plan]:
        """Each part repeats the plan's introduction, because it may go to another agent."""
        if not (sections := self._sections):
            raise Refusal("it has fewer than two task sections, so it cannot be split")
        if len(sections) > MAX_SECTIONS:
            raise Refusal(f"it has over {MAX_SECTIONS} task sections: divide it into smaller files")
        shared = [node for node in sections[0].before if not has_tasks(node)]
        while shared and shared[-1].type in ("heading", "hr"):
            shared.pop()
        introduction = BlockReader(self._document).blocks(shared)
        order = read_order(self._document, sections)
        plans = []
        for number, (title, before, nodes, _) in enumerate(sections, 1):
            place = f"Part {number} of {len(sections)} of “{self._quest.title}”."
            lead = Block(type="text", text=f"{place} {self._objective}".strip())
            rest = list(nodes)
            summary = outline.take_objective(self._document, rest)
            if not summary or summary.endswith(":"):  # That only leads up to a list.
                summary = _unnumbered(title)
                rest = nodes
            quest = self._quest.replace(title=title or place, summary=summary or place)
            opening = [lead] if number == 1 else [lead, *introduction]
            plan = self._plan(quest, [*before, *rest], opening)
            plans.append(plan._replace(waits=order.waits[number - 1]))
        plans[0].warnings.extend(order.warnings)
        return plans

    def _plan(self, quest: Quest, nodes: list[Node], opening: Sequence[Block] = ()) -> Plan:
        checklist = Checklist()
        blocks = BlockReader(self._document, checklist, {*nodes} - self._gate_lists).blocks(nodes)
        body = with_ids([*opening, *blocks, *self._other_keys])
        return Plan(
            quest.replace(gates=tuple(checklist.gates.values()), body=body), checklist.warnings
        )


def _shortened(text: str) -> str:
    return shorten(text, _TITLE_CHARACTERS, placeholder="…").strip("…")


def _unnumbered(title: str) -> str:
    number = outline.NUMBERING.match(title)
    return (number and title[number.end() :]) or title


def _drop_receipt(document: Document, nodes: list[Node]) -> None:
    """The receipt that `quest view --markdown` prints is about the old quest, and is no plan."""
    for heading, quote in list(pairwise(nodes)):
        is_quoted = heading_name(heading) == "receipt" and quote.type == "blockquote"
        if is_quoted and _RECEIPT.match(document.text([quote])):
            nodes.remove(heading)
            nodes.remove(quote)


def _drop_gate_headings(nodes: list[Node]) -> set[Node]:
    """Remove headings such as "Definition of done", because gates are shown under their own.

    Returns the lists that were under them.
    """
    lists = set()
    for heading, *under in criteria_sections(nodes):
        if under and is_task_list(under[0]):
            nodes.remove(heading)
            lists.add(under[0])
    return lists


def _take_links(nodes: list[Node]) -> Iterator[Related]:
    for heading, following in list(pairwise(nodes)):
        if heading_name(heading) in LINK_HEADINGS and following.type in LISTS:
            links = [link for item in following.children if (link := _link(item))]
            if len(links) == len(following.children):
                nodes.remove(heading)
                nodes.remove(following)
                yield from links


def _link(item: Node) -> Related | None:
    if [part.type for part in item.children] != ["paragraph"]:
        return None
    spans = spans_of(item.children[0])
    if [span.type for span in spans] != ["link"]:
        return None
    url, kind = address(spans[0]), str(spans[0].attrs.get("title", ""))
    return Related(title=words(spans[0].children) or url or "Link", url=url, type=kind)
