"""The kinds of name in a pack, each with its pattern."""

from typing import Annotated

from garnish_tui.learn.campaign.name_shape import ID, SLUG, Shape
from garnish_tui.learn.campaign.packs.model import FeatureId, LevelId, PackId, QuestId

PackName = Annotated[PackId, ID]
LevelName = Annotated[LevelId, ID]
QuestName = Annotated[QuestId, ID]
QuestReference = Annotated[
    str, Shape(f"(?:{SLUG}/)?{SLUG}", "a quest's id, or pack-id/quest-id for another pack's")
]
FeatureName = Annotated[
    FeatureId, Shape("[a-z][a-z0-9]*(?:[-:.][a-z0-9]+)*", "a lower-case name such as tool:shell")
]
Key = Annotated[
    str, Shape("[a-z][A-Za-z0-9_-]*", "a lower-case letter, then letters, digits, _ or -")
]
Version = Annotated[
    str, Shape(r"[0-9]+\.[0-9]+\.[0-9]+(?:[-+][0-9A-Za-z.-]+)?", "a version such as 1.0.0")
]
