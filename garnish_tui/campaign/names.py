"""The patterns that names in a pack must match."""

import re
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic_core import CoreSchema, core_schema

from garnish_tui.campaign.packs.model import FeatureId, LevelId, PackId, QuestId

_SLUG = "[a-z0-9]+(?:-[a-z0-9]+)*"


@dataclass(frozen=True)
class Shape:
    """A string format. ``pattern`` goes into the JSON Schema, and ``words`` into errors."""

    pattern: str
    words: str

    def __get_pydantic_core_schema__(self, source: Any, build: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_after_validator_function(self._check, build(source))

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, build: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        return build(schema) | {"pattern": f"^{self.pattern}$"}

    def fault(self, text: str) -> str | None:
        return None if re.fullmatch(self.pattern, text) else f"{text!r:.60} must be {self.words}"

    def _check(self, text: str) -> str:
        if fault := self.fault(text):
            raise ValueError(fault)
        return text


ID = Shape(_SLUG, "lower-case letters and digits joined by -, such as first-steps")

PackName = Annotated[PackId, ID]
LevelName = Annotated[LevelId, ID]
QuestName = Annotated[QuestId, ID]
QuestReference = Annotated[
    str, Shape(f"(?:{_SLUG}/)?{_SLUG}", "a quest's id, or pack-id/quest-id for another pack's")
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
