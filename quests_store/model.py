"""The quest format: every key is declared here, once.

Reading checks only types. ``rules`` decides what is valid, and ``schema`` derives the JSON Schema
and the MCP arguments. To add an optional key, add a line to the element's ``_Extra`` class.
"""

import re
from typing import Self

from quests_store.element import Element, key
from quests_store.errors import QuestError

STATUSES = ("wip", "active", "done")
PRIORITIES = ("high", "medium", "low")
KINDS = ("fix", "feature", "refactor", "docs", "tests", "chore")
RICH_FORMATS = ("html", "table", "mermaid", "chart", "image")
ANCHOR_KINDS = ("quest", "gate", "related", "block")
HEADING_LEVELS = (1, 2, 3, 4, 5, 6)

_ANCHOR_ID = "A unique name for comments to point at. Keep it when you revise."


class Related(Element):
    """A link to something outside the quest."""

    _always_written = ("title",)
    _bare_string_key = "title"

    id: str = key(_ANCHOR_ID, mcp=True)
    type: str = key("What it links to, such as doc or issue.", mcp=True)
    title: str = key("The text of the link.", required=True, mcp=True)
    url: str = key("The address.", mcp=True)


class Attachment(Element):
    """A legacy reference, kept but never shown."""

    _always_written = ("item_id", "type", "title")

    item_id: str = key("Unique among the quest's attachments.", required=True)
    type: str = key("What is attached.", required=True)
    title: str = key("The attachment's name.", required=True)


class Gate(Element):
    """A condition of done: an auto gate has a check, and a toggle is ticked by a person."""

    _always_written = ("name", "type")

    name: str = key("Unique in the quest.", required=True, mcp=True)
    type: str = key(
        "A machine checks an auto gate; a person ticks a toggle.",
        choices=("auto", "toggle"),
        required=True,
        mcp=True,
    )
    check: str = key("For an auto gate only: what to check.", required_for=("auto",), mcp=True)
    before: str = key(
        "The gate must hold before a pull request is opened.", choices=("pr",), mcp=True
    )
    checked: bool = key("For a toggle only: whether a person has ticked it.")


class Block(Element):
    """A piece of the plan."""

    _always_written = ("type",)

    type: str = key(
        "heading, text, list, code or rich. A block of any other type shows its fallback.",
        required=True,
        mcp=True,
    )
    id: str = key(_ANCHOR_ID, mcp=True)
    level: int = key(
        "For a heading: 1 to 6.", choices=HEADING_LEVELS, required_for=("heading",), mcp=True
    )
    text: str = key(
        "For a heading, text or code.", required_for=("heading", "text", "code"), mcp=True
    )
    ordered: bool = key("For a list: whether it is numbered.", mcp=True)
    items: tuple[str, ...] = key("For a list.", required_for=("list",), mcp=True)
    lang: str = key("For code: its language.", mcp=True)
    format: str = key(
        "For a rich block: what its content is.",
        choices=RICH_FORMATS,
        required_for=("rich",),
        mcp=True,
    )
    fallback: str = key(
        "For a rich block: plain text to show where the content cannot be drawn.",
        required_for=("rich",),
        mcp=True,
    )
    content: str = key(
        "For a rich block: HTML or SVG, Mermaid source, or an image's URL.", mcp=True
    )


class Anchor(Element):
    """What a comment is about. Its shorthand is text such as ``block:steps#item:2``."""

    _always_written = ("kind",)

    kind: str = key("The kind of element.", choices=ANCHOR_KINDS, required=True)
    id: str = key("The gate's name, or the id of the link or block. A quest anchor has none.")
    item: int | None = key("For a list block: the item, counted from 0.")

    @classmethod
    def parse(cls, shorthand: str) -> Self:
        target, has_item, item = shorthand.partition("#item:")
        kind, _, name = (part.strip() for part in target.partition(":"))
        kind = "block" if kind == "body" else kind
        well_formed = (
            kind in ANCHOR_KINDS
            and bool(name) != (kind == "quest")
            and name.encode(errors="replace").decode() == name
            and (not has_item or (kind == "block" and re.fullmatch(r"[0-9]{1,9}", item.strip())))
        )
        if not well_formed:
            raise QuestError(
                f"{shorthand!r} is not an anchor: write quest, gate:NAME, related:ID, block:ID "
                "or block:ID#item:N, with N counted from 0"
            )
        return cls(kind=kind, id=name, item=int(item.strip()) if has_item else None)

    def __str__(self) -> str:
        target = f"{self.kind}:{self.id}" if self.id else self.kind
        return target if self.item is None else f"{target}#item:{self.item}"


class Surroundings(Element):
    """What tells some lines apart from others with the same text, once their file has changed."""

    blob: str = key("Git's id for the file's content.")
    base_path: str = key("The file's path in the base, if it was there.")
    above: str = key("A number of lines and their digest, which no twin in the file had above it.")
    below: str = key("The same for the lines below.")
    attached: str = key(
        "The side with no blank line in between, if only one had none.", choices=("above", "below")
    )
    twins: int = key("How many more times the file held the text.")
    elsewhere: int = key("How many times other changed files held it.")
    others: tuple[str, ...] = key("The digests around all of those, unless there were many.")
    kept: int = key("For removed lines: how many times the changed file still held the text.")


class Code(Element):
    """The lines that a comment is about, as they were when it was written."""

    path: str = key("The file, from the top of the repository.", required=True)
    first: int = key("The first line, counted from 1.", required=True)
    last: int = key("The last line.", required=True)
    lines: tuple[str, ...] = key("Their text.", required=True)
    removed: bool = key("Whether these are lines of the base, which the change removes.")
    surroundings: Surroundings = key("For finding the lines again.")

    def __str__(self) -> str:
        span = f"{self.first}-{self.last}" if self.last > self.first else self.first
        return f"{self.path}:{span}{' (removed)' if self.removed else ''}"


class Comment(Element):
    """A remark on one element of a quest."""

    _always_written = ("id", "anchor", "status", "body", "created_at")

    id: str = key("Unique among the quest's comments.", required=True)
    anchor: Anchor = key("What the comment is about.", required=True)
    status: str = key(
        "Whether it has been dealt with.", choices=("open", "resolved"), required=True
    )
    author: str = key("Who wrote it.")
    body: str = key("The comment's text.", required=True, mcp=True)
    created_at: str = key("When it was written, such as 2026-06-09T11:13:20Z.", required=True)
    resolved_at: str = key("When it was resolved.")

    class _Extra:
        code: Code = key("Present if the comment is about code. Its anchor is then the quest.")
        question: bool = key("True if it waits for a person's reply.")
        reply_to: str = key("The id of the earlier comment that it replies to.")
        unsent: bool = key("True while a person holds it back from agents.")


class Override(Element):
    """The record that a person turned a quest in although some gates were unmet."""

    by: str = key("Who turned it in.")
    at: str = key("When it was turned in.")
    gates: tuple[str, ...] = key("Each unmet gate, with the reason.")


class ReceiptGate(Element):
    """One gate's result."""

    name: str = key("The gate's name.")
    check: str = key("What was checked. A toggle has none.")
    status: str = key("Its state, such as pass, fail or ticked.")
    summary: str = key("In older receipts only: a line of its output.")
    story: str = key("How it went, in counts and Garnish's own words.")
    flaky: tuple[str, ...] = key("In older receipts only: tests that failed and then passed.")


class ReceiptFinding(Element):
    """A reason why a pass might have proved nothing."""

    kind: str = key("Such as old-tests-fail.")
    summary: str = key("What was seen.")
    paths: tuple[str, ...] = key("The files that it is about.")
    why: str = key("Why a person accepted it. Empty if it was never accepted.")
    by: str = key("Who accepted it.")
    at: str = key("When it was accepted.")


class Receipt(Element):
    """How a quest was judged when it was turned in."""

    version: int = key("Of the receipt's format.")
    by: str = key("Who turned it in.")
    at: str = key("When it was turned in.")
    proven: bool = key("False if the gates were only checked in place, or were overridden.")
    grade: str = key("proven, nothing-broke, accepted or unproven. Older receipts lack it.")
    base: str = key("The commit that the change was held against.")
    commit: str = key("The commit that was judged. Empty for uncommitted code, and outside git.")
    tree: str = key("The git tree that was judged. Any commit with this tree has the code.")
    target: str = key("The branch that the change is meant for.")
    landed: bool | None = key(
        "Whether the target had the change. Absent if there was none to land, or in older receipts."
    )
    folder: str = key("In a monorepo, the project's subfolder.")
    sandbox: str = key("on if the gates' commands ran in the sandbox, and off if any did not.")
    gates: tuple[ReceiptGate, ...] = key("Each gate's result.")
    findings: tuple[ReceiptFinding, ...] = key("Each finding of the proof.")


class Quest(Element):
    """A goal with gates."""

    _always_written = ("id", "title", "status", "summary")

    id: str = key("Unique on the board, and the name of the quest's file.", required=True)
    title: str = key("The goal in a few words.", required=True, mcp=True)
    status: str = key(
        "wip is a draft; only an active quest may be worked on.", choices=STATUSES, required=True
    )
    summary: str = key("What is true once the work is done.", required=True, mcp=True)
    date: str = key("The day it was drafted, such as 2026-06-09.")
    agent: str = key("A legacy key, which is dropped on saving.")
    project: str = key("By default, the name of the repository it is drafted in.", mcp=True)
    related: tuple[Related, ...] = key("Links to read.", mcp=True)
    attachments: tuple[Attachment, ...] = key("Legacy references, kept but never shown.")
    gates: tuple[Gate, ...] = key(
        "What proves the goal. At least one auto gate should fail until it is reached.", mcp=True
    )
    body: tuple[Block, ...] = key("The plan, as blocks. Text is plain, not Markdown.", mcp=True)
    comments: tuple[Comment, ...] = key("Remarks on the quest and its elements.")

    class _Extra:
        priority: str = key("How urgent the quest is.", choices=PRIORITIES, mcp=True)
        labels: tuple[str, ...] = key("Words to filter quests by.", mcp=True)
        depends_on: tuple[str, ...] = key("The ids of quests that must be done first.", mcp=True)
        scope: tuple[str, ...] = key(
            "Patterns, as in .gitignore, of the files that the change may touch.", mcp=True
        )
        kind: str = key(
            "What sort of work it is. A fix, a feature and a quest with no kind must turn a gate "
            "green. The others claim no change of behaviour.",
            choices=KINDS,
            mcp=True,
        )
        refactor: bool = key("True reads as the kind refactor.", mcp=True)
        proof: Receipt = key("How the quest was judged when it was turned in.")
        override: Override = key("Present if the quest was turned in with unmet gates.")
