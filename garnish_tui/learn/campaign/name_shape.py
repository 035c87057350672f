"""A pattern that a name in a pack or a mission must match."""

import re
from dataclasses import dataclass
from typing import Any

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic_core import CoreSchema, core_schema

SLUG = "[a-z0-9]+(?:-[a-z0-9]+)*"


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


ID = Shape(SLUG, "lower-case letters and digits joined by -, such as first-steps")
