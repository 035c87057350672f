"""A draft from one file: a plan in Markdown, or a quest's JSON."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import PurePath
from textwrap import shorten
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode as Node

from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.edit import lifecycle
from garnish_tui.importers.markdown import front_matter
from garnish_tui.importers.markdown.blocks import BlockReader
from garnish_tui.importers.markdown.plain_text import LISTS, Document, address, spans_of, words
from garnish_tui.importers.markdown.tasks import Checklist, is_task_list
from garnish_tui.importers.trackers.formats import refuse_export
from quests_store import codec
from quests_store.errors import QuestError
from quests_store.folder import Change
from quests_store.model import Quest, Related
from quests_store.triage import with_key
from quests_store.turn_in import TURN_IN_KEYS

GATE_HEADINGS = ("definition of done", "acceptance criteria")
LINK_HEADINGS = ("links", "related", "references")

_TITLE_CHARACTERS = 72


class Plan(NamedTuple):
    quest: Quest
    warnings: list[str]


def draft_from(
    board: Board, text: str, source: str, title: str = "", summary: str = ""
) -> tuple[Change, list[str]]:
    """``source`` is the file's name. Anyone may have written it, so no command is trusted."""
    try:
        plan = _read(text, PurePath(source), title.strip(), summary.strip())
    except QuestError as error:
        raise Refusal(f"{'standard input' if source == '-' else source}: {error}") from None
    return lifecycle.draft(board, plan.quest, trust_commands=False), plan.warnings


def _read(text: str, path: PurePath, title: str, summary: str) -> Plan:
    if not text.strip():
        raise Refusal("it is empty: give a plan in Markdown, or a quest's JSON")
    if "\0" in text:
        raise Refusal("it is not UTF-8 text: save it as UTF-8")
    refuse_export(text, str(path))
    suffix = path.suffix.lower()
    if suffix in (".json", ".html") or (suffix != ".md" and text.lstrip().startswith("{")):
        return Plan(_from_json(text, title, summary), [])
    return read_plan(text, title, summary, name="" if str(path) == "-" else path.stem)


def _from_json(text: str, title: str, summary: str) -> Quest:
    quest = codec.loads(text)
    if not quest.summary and (inner := quest.extra.get("quest")):
        quest = Quest.from_dict(inner)  # As `quest view --json` prints it.
    quest = quest.replace(title=title or quest.title, summary=summary or quest.summary)
    return quest.without(*TURN_IN_KEYS)


def read_plan(text: str, title: str = "", summary: str = "", name: str = "") -> Plan:
    """With ``title`` or ``summary`` given, the text that would supply it stays in the body."""
    fields, text = front_matter.split(text)
    fields = fields or front_matter.FrontMatter({})
    document, checklist = Document(text), Checklist()
    nodes = list(document.nodes)
    summary = summary or fields.text("summary", "objective", "description")
    title = title or fields.text("title")
    links = list(_take_links(nodes))
    drop_gate_headings(nodes)
    if heading := next((n for n in nodes if n.type == "heading" and document.text([n])), None):
        title = title or document.text([heading]).replace("\n", " ")
        if title == document.text([heading]):
            nodes.remove(heading)
    summary = summary or take_summary(document, nodes)
    body = BlockReader(document, checklist).blocks(nodes)
    title = title or shorten(summary, _TITLE_CHARACTERS, placeholder="…").strip("…") or name
    quest = Quest(
        title=title,
        summary=summary or title or "TODO: say what is true once this is done.",
        project=fields.text("project"),
        date=fields.text("date"),
        related=tuple(links),
        gates=tuple(checklist.gates.values()),
    )
    quest = with_key(quest, "priority", fields.priority())
    quest = with_key(quest, "labels", fields.names("labels", "tags"))
    quest = with_key(quest, "depends_on", fields.names("depends_on"))
    return Plan(quest.replace(body=[*body, *fields.rest()]), checklist.warnings)


def take_summary(document: Document, nodes: list[Node]) -> str:
    """Return the first paragraph of text, and remove it unless it follows a heading."""
    for position, node in enumerate(nodes):
        if node.type == "paragraph" and not _is_pictures(spans_of(node)):
            if all(earlier.type != "heading" for earlier in nodes[:position]):
                del nodes[position]
            return document.text([node])
    return ""


def heading_name(node: Node) -> str:
    return words(spans_of(node)).strip(" :").lower() if node.type == "heading" else ""


def drop_gate_headings(nodes: list[Node]) -> None:
    """Remove headings such as "Definition of done", because gates are shown under their own."""
    for heading, following in list(pairwise(nodes)):
        if heading_name(heading) in GATE_HEADINGS and is_task_list(following):
            nodes.remove(heading)


def _is_pictures(spans: list[Node]) -> bool:
    return all(
        span.type == "image"
        or (span.type == "link" and span.children and _is_pictures(span.children))
        or not words([span]).strip()
        for span in spans
    )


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
