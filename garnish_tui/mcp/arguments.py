"""What each tool takes. A class's docstring is the description that the agent reads."""

from typing import Annotated, Any, Literal

from pydantic import Field, WithJsonSchema

from garnish_tui.base.schema import Strict, Text
from garnish_tui.gates.parse import HELP


def _objects(about: str, required: list[str], **properties: dict[str, Any]) -> WithJsonSchema:
    """Describes only: the quest format judges the content, and words its faults."""
    items = {"type": "object", "properties": properties, "required": required}
    return WithJsonSchema({"type": "array", "description": about, "items": items})


def _text(about: str, *choices: str) -> dict[str, Any]:
    return {"type": "string", "description": about} | ({"enum": [*choices]} if choices else {})


QuestId = Annotated[Text, Field(description="The quest's id, as list_quests gives it.")]
Title = Annotated[str, Field(description="The goal in a few words.")]
Summary = Annotated[str, Field(description="What is true once the work is done.")]
Gates = Annotated[
    list[Any],
    _objects(
        "What proves the goal. At least one auto gate should fail until it is reached.",
        ["name", "type"],
        name=_text("Unique in the quest."),
        type=_text("A machine checks an auto gate; a person ticks a toggle.", "auto", "toggle"),
        check=_text(f"For an auto gate only:\n{HELP}"),
        before=_text("The gate must hold before a pull request is opened.", "pr"),
    ),
]
Body = Annotated[
    list[Any],
    _objects(
        "The plan, as blocks of plain text (not Markdown).",
        ["type"],
        type=_text("heading, text, list or code."),
        id=_text("A unique name for comments to point at. Keep it when you revise."),
        text=_text("For a heading, text or code."),
        level={"type": "integer", "description": "For a heading: 1 to 6."},
        items={"type": "array", "items": {"type": "string"}, "description": "For a list."},
        ordered={"type": "boolean", "description": "For a list of numbered steps."},
        lang=_text("For code."),
    ),
]
Related = Annotated[
    list[Any],
    _objects("Links to read.", ["title"], title={"type": "string"}, url={"type": "string"}),
]


class ListQuests(Strict):
    """List the quests: id, title, status, project, gates met, open comments and who is on each."""

    status: Literal["wip", "active", "done", "any"] = Field(
        "any", description="wip is a draft; only an active quest may be worked on."
    )
    filter: str = Field(
        "",
        description="Words to find, and project:NAME, label:NAME, priority:high|medium|low, "
        "is:ready|blocked|failing|stale|commented. A leading - negates a term.",
    )


class ViewQuest(Strict):
    """Get a quest's JSON, where its gates stand, and the anchors that a comment can point at."""

    quest_id: QuestId


class GetBrief(Strict):
    """Get what you need to work on a quest: goal, gates, plan, open comments and the rules."""

    quest_id: QuestId


class GetAuthoringBrief(Strict):
    """Learn how to write a quest with real gates. Read it before your first draft_quest."""


class DraftQuest(Strict):
    """Write a new quest as a draft, and get its id. A person must approve it before work starts."""

    title: Title
    summary: Summary
    gates: Gates = Field(default_factory=list)
    body: Body = Field(default_factory=list)
    related: Related = Field(default_factory=list)
    project: str = Field(default_factory=str, description="By default, this repository's name.")


class ReviseQuest(Strict):
    """Update a draft, or the text and plan of an approved quest, whose gates are settled.

    Each argument that you give replaces that whole part; the rest stays. Comments follow the
    elements that they are on.
    """

    quest_id: QuestId
    title: Title = Field(default_factory=str)
    summary: Summary = Field(default_factory=str)
    gates: Gates = Field(default_factory=list)
    body: Body = Field(default_factory=list)
    related: Related = Field(default_factory=list)


class AddComment(Strict):
    """Leave a question, a finding or a request for the person, on a quest or a part of it."""

    quest_id: QuestId
    body: str = Field(description="The comment's text.")
    anchor: str = Field(
        "quest",
        description="quest, gate:NAME, related:ID, block:ID or block:ID#item:N, with N from 0.",
    )


class ResolveComment(Strict):
    """Mark a comment as dealt with, once you have done what it asks."""

    quest_id: QuestId
    comment_id: Text = Field(description="As the brief and view_quest give it.")


class CheckQuest(Strict):
    """Run a quest's auto gates and get each verdict with its evidence. Call it before you say done.

    It takes as long as the gates do. A command that no person has trusted is not run.
    """

    quest_id: QuestId


class AttachQuest(Strict):
    """Show on the board that you are working on an active quest, and get its brief.

    You leave any quest that you were on.
    """

    quest_id: QuestId
