"""The arguments of each tool. A class's docstring is the description that the agent reads.

Arguments that are keys of a quest or a comment come from ``quests_store.model``.
"""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field, create_model

from garnish_tui.base.schema import Strict, Text
from garnish_tui.gates.parse import HELP
from quests_store.element import declared_keys
from quests_store.model import STATUSES, Comment, Gate, Quest
from quests_store.schema import mcp_fields

QuestId = Annotated[Text, Field(description="The quest's id, as list_quests gives it.")]


class _OnQuest(Strict):
    quest_id: QuestId


if TYPE_CHECKING:  # A type checker cannot follow classes that are built at run time.
    _StatusFilter = str
    _DraftKeys = Strict
    _RevisionKeys = _OnQuest

    class _CommentKeys(_OnQuest):
        body: str

else:
    _NOTES = {(Gate, "check"): f"\n{HELP}"}
    _revisable = mcp_fields(Quest, all_optional=True, notes=_NOTES)
    del _revisable["project"]  # The project is chosen once, when the quest is drafted.

    _StatusFilter = Literal[(*STATUSES, "any")]
    _DraftKeys = create_model("DraftKeys", __base__=Strict, **mcp_fields(Quest, notes=_NOTES))
    _RevisionKeys = create_model("RevisionKeys", __base__=_OnQuest, **_revisable)
    _CommentKeys = create_model("CommentKeys", __base__=_OnQuest, **mcp_fields(Comment))


class ListQuests(Strict):
    """List the quests: id, title, status, project, gates met, open comments and who is on each.

    A whole board can be very long. Give a limit, such as 20, and narrow it with status or filter.
    """

    status: _StatusFilter = Field("any", description=declared_keys(Quest)["status"].description)
    filter: str = Field(
        "",
        description="Words to find, and project:NAME, label:NAME, priority:high|medium|low, "
        "is:ready|blocked|failing|stale|commented. A leading - negates a term.",
    )
    limit: int = Field(
        0, ge=0, description="The most quests to give. Start with 20. The default, 0, gives all."
    )
    cursor: str = Field(
        "",
        description="For the next page: the last answer's next_cursor, with the same status, "
        "filter and limit. The last page has no next_cursor.",
    )


class ViewQuest(Strict):
    """Get a quest's JSON, where its gates stand, and the anchors that a comment can point at."""

    quest_id: QuestId


class GetBrief(Strict):
    """Get what you need to work on a quest: goal, gates, plan, open comments and the rules."""

    quest_id: QuestId


class GetAuthoringBrief(Strict):
    """Learn how to write a quest with real gates. Read it before your first draft_quest."""


class DraftQuest(_DraftKeys):
    """Write a new quest as a draft, and get its id. A person must approve it before work starts."""


class ReviseQuest(_RevisionKeys):
    """Update a draft. In an approved quest, only the title, summary, body and related can change.

    Each argument that you give replaces that whole part, and the rest stays. Comments stay on
    their elements.
    """


class AddComment(_CommentKeys):
    """Leave a remark, a finding or a request for the person, on a quest, a part or its code."""

    anchor: str = Field(
        "quest",
        description="quest, gate:NAME, related:ID, block:ID or block:ID#item:N, with N from 0.",
    )
    at: str = Field(
        "", description="PATH:LINE or PATH:LINE-END in the quest's workspace, instead of an anchor."
    )


class AskQuestion(_CommentKeys):
    """Ask the person a question, or say that a gate is wrong. Then end your turn.

    The loop stops until they reply. Their answer is in your next brief.
    """


class ReplyToComment(_CommentKeys):
    """Reply in a comment's thread, such as to say what you did before you resolve it."""

    comment_id: Text = Field(description="As the brief and view_quest give it.")


class ResolveComment(Strict):
    """Mark a comment as dealt with, once you have done what it asks."""

    quest_id: QuestId
    comment_id: Text = Field(description="As the brief and view_quest give it.")


class CheckQuest(Strict):
    """Run a quest's auto gates and get each verdict with its evidence. Call it before you say done.

    It takes as long as the gates do. A command that no person has trusted is not run.
    """

    quest_id: QuestId


class ProveQuest(Strict):
    """Prove a quest's change: run its gates in a clean checkout and against the base.

    Call it once check_quest has nothing unmet. A finding is a reason why the pass may prove
    nothing: put it right, or explain it in a comment. Only a person can accept one.
    """

    quest_id: QuestId


class AttachQuest(Strict):
    """Show on the board that you are working on an active quest, and get its brief.

    You leave any quest that you were on.
    """

    quest_id: QuestId


class StartQuest(Strict):
    """Give an active quest its own branch and folder, and learn where to work. Safe to repeat.

    It runs the project's set-up, which a person must have trusted, and takes as long as that does.
    """

    quest_id: QuestId


class DiffQuest(Strict):
    """See a quest's change as the person will review it: commits, edits and untracked files."""

    quest_id: QuestId
    path: str = Field("", description="Give the patch of this file or folder only.")
