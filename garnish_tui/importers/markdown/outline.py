"""Finds a plan's title and objective among its headings and paragraphs."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from pathlib import PurePath

from markdown_it.tree import SyntaxTreeNode as Node

from garnish_tui.base.text import capitalised
from garnish_tui.importers.markdown.plain_text import Document, is_bold, spans_of, words
from garnish_tui.importers.markdown.tasks import has_tasks

NUMBERING = re.compile(
    r"(?:(?:task|step|phase|chunk|part|stage|milestone) \d+(?:\.\d+)*\b[:.]?|\d+[.)](?=\s))"
    r"\s*(?:[-–—]\s)?",
    re.IGNORECASE,
)

_GOALS = ("goal", "objective", "purpose")
_OVERVIEWS = (*_GOALS, "goals", "overview", "summary", "introduction", "why")
DESCRIPTIONS = (*_OVERVIEWS, "description", "context", "background", "problem")
_SECTIONS = (*DESCRIPTIONS, "approach", "steps")
_KINDS_OF_FILE = ("implementation plan", "plan", "tasks", "task list", "todo", "spec", "proposal")
_KINDS_OF_FOLDER = ("..", "docs", "downloads", "plans", "specs", "tmp")
_METADATA = (
    *("architecture", "author", "branch", "checkpoint", "created", "date", "feature branch"),
    *("files", "independent test", "input", "note", "organization", "owner", "prerequisites"),
    *("priority", "spec", "status", "tech stack", "tests", "version"),
)
# What templates say to their readers, and what stands where an author wrote nothing.
_BOILERPLATE = re.compile(
    r"this (?:implementation )?(?:plan|task list|document) (?:breaks|converts|outlines|lists)\b"
    r"[^.]*\b(?:tasks|steps)\b"
    r"|convert the (?:feature )?design into a series of"
    r"|a (?:clear and )?(?:clear|concise) description of"
    r"|(?:please |briefly )+(?:describe|fill (?:in|out)|provide a (?:\w+ )?(?:description|summary))"
    r"|(?:thanks|thank you) for (?:taking the time|reporting|contributing|opening|filing)"
    r"|steps to reproduce\b"
    r"|\W*+(?:no response|no description(?: provided)?|n/a|none|tbd|todo|description)\W*$|\s*$"
    r"|(?:\[|<|\{\{ ?)[a-z][a-z ]{3}[^\]>}]*[\]>}]+$",
    re.IGNORECASE,
)
# A sentence that only says what a task waits for.
_ORDER_NOTE = re.compile(
    r"(?:depends on\b|blocked by\b|dependencies:|no dependencies\b|after (?:tasks? )?[\d, ]+"
    r"(?=and\b|\.?$))(?:[^.]|\.\d)*\.?",
    re.IGNORECASE,
)
_LABEL = re.compile(r"(?P<bold>\*\*|__)?(?P<name>\w[\w ]{0,30}?)(?:\*\*|__)?:(?:\*\*|__)?(?:\s+|$)")


def heading_name(node: Node) -> str:
    return words(spans_of(node)).strip(" :").lower() if node.type == "heading" else ""


def is_vague(name: str) -> bool:
    return name.lower() in ("", *_KINDS_OF_FILE)


def name_of(path: PurePath) -> str:
    """A title from a file's name. Tools name the folder after the work, and the file `tasks.md`."""
    folder = "" if path.parent.name.lower() in _KINDS_OF_FOLDER else path.parent.name
    name = re.sub(r"^[\d-]+-", "", (is_vague(path.stem) and folder) or path.stem)
    name = re.sub(r"[-_]+", " ", name).strip()
    return capitalised(name)


def title_heading(nodes: Sequence[Node]) -> Node | None:
    """The first heading, unless it only opens the first section."""
    headings = [node for node in nodes if node.type == "heading" and words(spans_of(node)).strip()]
    if not headings:
        return None
    first, *later = headings
    name = heading_name(first)
    if first.tag == "h1" and all(heading.tag != "h1" for heading in later):
        return first
    # The numbering is read as it was typed, so an escaped number belongs to a title.
    is_numbered = NUMBERING.match(first.children[0].content) and any(
        heading.tag == first.tag and NUMBERING.match(heading_name(heading)) for heading in later
    )
    return None if is_numbered or (first.tag != "h1" and name in _SECTIONS) else first


def is_vague_title(heading: Node, nodes: Sequence[Node]) -> bool:
    """Whether it says only what kind of file this is, with no objective under it."""
    following = nodes[nodes.index(heading) + 1 :]
    return heading_name(heading) in _KINDS_OF_FILE and not (following and _is_prose(following[0]))


def take_objective(document: Document, nodes: list[Node]) -> str:
    """Return the objective. Its paragraph is removed if it says no more and follows no heading."""
    opening = list(takewhile(lambda node: node.type != "heading", nodes))
    for node, text, is_whole in _objectives(document, nodes, opening):
        if is_whole and node in opening:
            nodes.remove(node)
        return text
    return ""


def _objectives(
    document: Document, nodes: Sequence[Node], opening: Sequence[Node]
) -> Iterator[tuple[Node, str, bool]]:
    """Yield candidates, best first: the paragraph, its objective, and whether that is all of it."""
    # What follows the first task is about that task.
    before_tasks = list(takewhile(lambda node: not _starts_tasks(node), nodes))
    leads = list(filter(_is_prose, opening[: len(before_tasks)]))
    has_plain_lead = bool(leads) and not _LABEL.match(_lines(leads[0])[0])
    for node in before_tasks:
        fields = _fields(node)
        for label, text in fields:
            is_goal = label and label["name"].lower() in _GOALS and not _BOILERPLATE.match(text)
            if label and is_goal and (label["bold"] or not has_plain_lead):
                yield node, words(document.spans(text.strip())), len(fields) == 1
    overviews = [text for heading, text in pairwise(nodes) if heading_name(heading) in _OVERVIEWS]
    for node in filter(_is_prose, [*leads, *overviews, *before_tasks]):
        yield node, document.text([node]), True


def take_description(document: Document, nodes: list[Node]) -> str:
    """The first paragraph that is its author's own. It is removed if nothing leads up to it."""
    for position, node in enumerate(nodes):
        if node.type != "paragraph":
            continue
        first, *rest = _lines(node)
        # The form of an issue often asks in a bold line, and has the answer on the next.
        opening = document.spans(first.strip())
        if is_bold(opening) and (rest or not words(opening).endswith((".", "!"))):
            if not _BOILERPLATE.match(answer := _said(document.spans("\n".join(rest)))):
                return answer
        elif _is_prose(node):
            if all(earlier.type == "html_block" for earlier in nodes[:position]):
                del nodes[position]
            return _said(spans_of(node))
    return ""


def _starts_tasks(node: Node) -> bool:
    is_bold_line = node.type == "paragraph" and is_bold(spans_of(node))
    name = words(spans_of(node)) if is_bold_line else heading_name(node)
    return has_tasks(node) or bool(NUMBERING.match(name))


def _said(spans: Sequence[Node]) -> str:
    """The words without the hints that a template hides in comments."""
    return words(
        [s for s in spans if not (s.type == "html_inline" and s.content.startswith("<!--"))]
    ).strip()


def _lines(paragraph: Node) -> list[str]:
    """The lines as typed. A backslash joins two, as in the output of `quest view --markdown`."""
    return re.split(r"(?<!\\)\n", paragraph.children[0].content)


def _fields(node: Node) -> list[tuple[re.Match[str] | None, str]]:
    """Cut a paragraph at each line that starts with a label, such as `**Status:**`."""
    fields: list[tuple[re.Match[str] | None, list[str]]] = []
    for line in _lines(node) if node.type == "paragraph" else ():
        if (label := _LABEL.match(line)) or not fields:
            fields.append((label, [line[label.end() if label else 0 :]]))
        else:
            fields[-1][1].append(line)
    return [(label, "\n".join(lines)) for label, lines in fields]


def _is_prose(node: Node) -> bool:
    if node.type != "paragraph" or _is_pictures(spans_of(node)):
        return False
    said = _said(spans_of(node))
    if _ORDER_NOTE.fullmatch(said) or _BOILERPLATE.match(said):
        return False
    (label, text), *others = _fields(node)
    if not label:
        return True
    is_metadata = label["bold"] and (label["name"].lower() in _METADATA or not text.strip())
    return not (others or is_metadata or (text and _BOILERPLATE.match(text)))


def _is_pictures(spans: list[Node]) -> bool:
    return all(
        span.type == "image"
        or (span.type == "link" and span.children and _is_pictures(span.children))
        or not words([span]).strip()
        for span in spans
    )
