"""Conditions on a text or a number: a bare value to equal, or a mapping of rules."""

import json
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator

from garnish_tui.base.schema import Strict, Text, Whole
from garnish_tui.gates import js_regex

Regex = Annotated[Text, AfterValidator(js_regex.checked)]

_WORDS = {
    "equals": "is",
    "starts_with": "starts with",
    "ends_with": "ends with",
    "regex": "matches",
    "one_of": "is one of",
    "min": "is at least",
    "max": "is at most",
}


def shown(value: Any, limit: int = 240) -> str:
    """A value as evidence: on one line, and cut."""
    text = json.dumps(value[:limit] if isinstance(value, str) else value, ensure_ascii=False)
    text = text.encode(errors="replace").decode()
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


class Rules(Strict):
    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.model_fields_set:
            raise ValueError(f"needs one of {', '.join(type(self).model_fields)}")
        return self

    def describe(self) -> str:
        return " and ".join(
            f"{_WORDS.get(name, name)} "
            + (f"/{value}/" if name in ("regex", "matches") else shown(value))
            for name, value in self
            if name in self.model_fields_set
        )


class StrRules(Rules):
    equals: Text | None = None
    contains: Text | None = None
    starts_with: Text | None = None
    ends_with: Text | None = None
    regex: Regex | None = None
    one_of: Annotated[list[Text], Field(min_length=1)] | None = None

    def holds(self, text: str) -> bool:
        return (
            self.equals in (None, text)
            and (self.contains or "") in text
            and text.startswith(self.starts_with or "")
            and text.endswith(self.ends_with or "")
            and (self.one_of is None or text in self.one_of)
            and (self.regex is None or js_regex.is_found(self.regex, text))
        )

    def holds_on_ends(self, head: str, tail: str) -> bool | None:
        """For a text whose middle is lost. None when only the middle could tell."""
        start, end, part = self.starts_with or "", self.ends_with or "", self.contains or ""
        wholes = [self.equals] if self.equals else self.one_of
        if not head.startswith(start[: len(head)]) or not tail.endswith(end[-len(tail) :]):
            return False
        if wholes and all(len(whole) < len(head) + len(tail) for whole in wholes):
            return False
        seen = head.startswith(start) and tail.endswith(end) and (part in head or part in tail)
        return True if seen and not wholes and not self.regex else None


class IntRules(Rules):
    equals: Whole | None = None
    min: Whole | None = None
    max: Whole | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max, so nothing can match")
        return self

    def holds(self, number: int) -> bool:
        return (
            self.equals in (None, number)
            and (self.min is None or number >= self.min)
            and (self.max is None or number <= self.max)
        )


# Choosing the member up front gives one message for a fault instead of one for each member.
BY_SHAPE = Discriminator(lambda value: "<rules>" if isinstance(value, dict | Rules) else "<bare>")
BARE, RULES = Tag("<bare>"), Tag("<rules>")

Str = Annotated[Annotated[Text, BARE] | Annotated[StrRules, RULES], BY_SHAPE]
Int = Annotated[Annotated[Whole, BARE] | Annotated[IntRules, RULES], BY_SHAPE]


def str_rules(matcher: Str) -> StrRules:
    return StrRules(equals=matcher) if isinstance(matcher, str) else matcher


def int_rules(matcher: Int) -> IntRules:
    return IntRules(equals=matcher) if isinstance(matcher, int) else matcher
