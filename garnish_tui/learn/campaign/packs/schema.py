"""The files that a pack's author writes. The descriptions reach editors as JSON Schema."""

from typing import Any, Literal

from pydantic import ConfigDict, Field

from garnish_tui.base.schema import Strict, Text, Whole
from garnish_tui.learn.agents.course_adapter import DEFAULT_COURSE_AGENT, PackAdapterName
from garnish_tui.learn.campaign.packs.checks import AnyCheck
from garnish_tui.learn.campaign.packs.names import (
    FeatureName,
    LevelName,
    PackName,
    QuestName,
    QuestReference,
    Version,
)


class Requires(Strict):
    adapters: list[PackAdapterName] = Field(
        [DEFAULT_COURSE_AGENT], description="[] if the pack needs no agent."
    )
    features: list[FeatureName] = Field([], description="A note for readers: not enforced.")


class LevelEntry(Strict):
    id: LevelName
    title: Text
    description: Text | None = None
    order: Whole = Field(description="Levels are played from the lowest up.")
    quests: list[QuestName] = Field([], description="Optional: each quest names its own level.")
    unlocks: list[FeatureName] = Field([], description="Opened when the level is complete.")


class MissionPackFile(Strict):
    """The pack.yml of a pack of missions, whose levels are their worlds."""

    id: PackName
    title: Text
    description: Text | None = None
    version: Version


def _or_of_missions(schema: dict[str, Any]) -> None:
    """An editor cannot tell the two kinds of pack apart, so one schema serves both."""
    schema["required"].remove("levels")
    schema["dependentRequired"] = {"requires": ["levels"], "folder": ["levels"]}


class PackFile(MissionPackFile):
    """A pack's pack.yml. That of a pack of missions has no levels."""

    model_config = ConfigDict(json_schema_extra=_or_of_missions)

    levels: list[LevelEntry] = Field(min_length=1)
    requires: Requires | None = None
    folder: Literal["ask"] | None = Field(
        None, description="Check a folder that the learner names."
    )


class QuestFile(Strict):
    """The front matter of a quest in a pack."""

    id: QuestName
    level: LevelName
    title: Text
    description: Text | None = Field(
        None, description="Replaced by the text after the front matter."
    )
    xp: Whole
    required: bool = Field(description="Whether the level waits for this quest.")
    prereqs: list[QuestReference] = Field([], description="Quests to finish first.")
    unlocks: list[FeatureName] = Field([], description="Each must be some level's too.")
    hints: list[Text] = Field([], description="Shown one at a time, on request.")
    checks: list[AnyCheck] = Field(min_length=1)
    solution: Text | None = Field(
        None, description="A shell script that does the quest. Only `garnish pack test` runs it."
    )
