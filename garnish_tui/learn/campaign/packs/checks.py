"""The checks that a pack quest can have: any probe, an agent event, or a confirmation."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Discriminator, Field, Tag, TypeAdapter

from garnish_tui.base.schema import Positive, Strict, Text
from garnish_tui.base.text import counted
from garnish_tui.gates.matchers import Int, Str, int_rules, str_rules
from garnish_tui.gates.probes.union import Probes
from garnish_tui.learn.campaign.packs.model import QuestId, local_id
from garnish_tui.learn.campaign.packs.names import Key, QuestReference

GIT_DIRTY = "gitDirty"  # The anchor of the moment when the working tree got its first change.

EventName = Literal[
    "session_start",
    "session_compact",
    "session_shutdown",
    "agent_start",
    "agent_end",
    "turn_start",
    "turn_end",
    "tool_call",
    "tool_result",
    "tool_approval_requested",
    "tool_approval_resolved",
]

_EVENT_PHRASES: dict[EventName, str] = {
    "session_start": "a session starts",
    "session_compact": "a session is compacted",
    "session_shutdown": "a session ends",
    "agent_start": "the agent starts on a prompt",
    "agent_end": "the agent finishes its answer",
    "turn_start": "the agent starts a turn",
    "turn_end": "the agent ends a turn",
    "tool_call": "the agent calls {tool}",
    "tool_result": "the agent uses {tool}",
    "tool_approval_requested": "the agent asks to use {tool}",
    "tool_approval_resolved": "you answer a request to use {tool}",
}
_FLAGS = {  # The wording for false, and for true.
    "success": ("it fails", "it succeeds"),
    "approved": ("you refuse", "you approve"),
    "resumed": ("it is a new session", "it resumes an earlier session"),
    "headless": ("it is interactive", "it runs headless"),
    "extension_loaded": ("no extension is loaded", "an extension is loaded"),
    "size_reduced": ("the context has not shrunk", "the context has shrunk"),
}


class Tasks(Strict):
    length: Int | None = None


class Match(Strict):
    event: EventName
    tool: Str | None = None
    source: Str | None = None
    server: Str | None = None
    name: Str | None = None
    path: Str | None = None
    reason: Str | None = None
    success: bool | None = None
    approved: bool | None = None
    resumed: bool | None = None
    headless: bool | None = None
    extension_loaded: bool | None = None
    size_reduced: bool | None = None
    exit_code: Int | None = None
    min_assistant_turns: Positive | None = None
    tasks: Tasks | None = None
    count: Int | None = None

    def describe(self) -> str:
        phrase = _EVENT_PHRASES[self.event]
        named = isinstance(self.tool, str) and "{tool}" in phrase
        texts = ["source", "server", "name", "path", "reason"]
        details = [
            f"the {key} {str_rules(matcher).describe()}"
            for key in (texts if named else ["tool", *texts])
            if (matcher := getattr(self, key)) is not None
        ]
        details += [
            words[flag] for key, words in _FLAGS.items() if (flag := getattr(self, key)) is not None
        ]
        if self.exit_code is not None:
            details.append(f"the exit code {int_rules(self.exit_code).describe()}")
        if turns := self.min_assistant_turns:
            details.append(f"it has replied at least {_times(turns)}")
        if self.tasks and self.tasks.length is not None:
            details.append(f"the number of tasks {int_rules(self.tasks.length).describe()}")
        elif self.tasks:
            details.append("it has tasks")
        opening = phrase.format(tool=f"the {self.tool} tool" if named else "a tool")
        sentence = " and ".join([opening, *details])
        return sentence if self.count is None else f"{sentence}, {_how_often(self.count)}"


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count) or counted(count, "time")


def _how_often(count: Int) -> str:
    rules = int_rules(count)
    if 0 in (rules.equals, rules.max):
        return "not even once"
    limits = {"exactly": rules.equals, "at least": rules.min, "at most": rules.max}
    return " and ".join(f"{word} {_times(n)}" for word, n in limits.items() if n is not None)


class After(Strict):
    ref: Key
    event: EventName | None = None

    def describe(self) -> str:
        if self.ref == GIT_DIRTY:
            return "after a file in the repository has changed"
        return f"after the {self.event or 'first'} event of {self.ref}"


Anchor = Annotated[
    Annotated[QuestReference, Tag("<quest>")] | Annotated[After, Tag("<ref>")],
    Discriminator(lambda value: "<ref>" if isinstance(value, dict | After) else "<quest>"),
]


class EventCheck(Strict):
    runs_commands: ClassVar[bool] = False

    type: Literal["event"]
    label: Text | None = None
    match: Match
    after: Anchor | None = None
    same_session: bool = Field(False, alias="sameSession")

    @property
    def after_quest(self) -> QuestId | None:
        """The id, without its pack, of the quest whose completion is the anchor."""
        return local_id(self.after) if isinstance(self.after, str) else None

    def describe(self) -> str:
        parts = [self.match.describe()]
        if isinstance(self.after, After):
            parts.append(self.after.describe())
        elif self.after:
            parts.append(f"after you finish {self.after_quest}")
        if self.same_session:
            parts.append("in the same session" if self.after else "in the current session")
        return ", ".join(parts)


def _only_true(value: object) -> object:
    if value is not True:
        raise ValueError("can only be true: word the prompt so that yes is the right answer")
    return value


class Confirm(Strict):
    runs_commands: ClassVar[bool] = False

    type: Literal["confirm"]
    id: Key | None = None
    prompt: Text | None = None
    expected: Annotated[Literal[True], BeforeValidator(_only_true)] = True

    @property
    def key(self) -> str:
        """What the learner's answer is kept under."""
        return self.id or self.prompt or "confirm"

    def describe(self) -> str:
        return f"you confirm: {self.prompt}" if self.prompt else "you confirm that it is done"


Checks = Probes | EventCheck | Confirm
AnyCheck = Annotated[Checks, Field(discriminator="type")]


def read_check(fields: Mapping[str, Any]) -> Checks:
    """Raises ValidationError, which ``schema.problems`` puts into words."""
    return _adapter().validate_python(dict(fields))


def in_words(fields: Mapping[str, Any]) -> str:
    return str(fields.get("label") or read_check(fields).describe())


@cache
def _adapter() -> TypeAdapter[Checks]:
    return TypeAdapter(AnyCheck)
