"""Strict pydantic models for files that people write, with readable error messages."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails, InitErrorDetails, PydanticCustomError

from garnish_tui.base.spelling import suggest

_EXPECTED = {
    "string_type": "text (put it in quotes)",
    "int_type": "a whole number",
    "bool_type": "true or false",
    "list_type": "a list",
    "dict_type": "a mapping",
    "model_type": "a mapping",
    "model_attributes_type": "a mapping",
}


def _float_to_int(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


AnyCase = BeforeValidator(_lower)  # For a keyword, which people may capitalise.
Text = Annotated[str, Field(min_length=1)]
Whole = Annotated[int, Field(ge=0), BeforeValidator(_float_to_int)]
Positive = Annotated[int, Field(gt=0), BeforeValidator(_float_to_int)]


class Strict(BaseModel):
    """A model that refuses unknown keys, nulls and values of another type."""

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="wrap")
    @classmethod
    def _refuse_nulls_and_note_keys(
        cls, data: Any, validate: ModelWrapValidatorHandler[Self]
    ) -> Self:
        if not isinstance(data, dict):
            return validate(data)
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        faults = {
            (key,): _fault("null", "has no value", (key,), None, {})
            for key, field in fields.items()
            if key in data and data[key] is None and field.annotation is not Any
        }
        others = []
        try:
            model = validate(data)
            if not faults:
                return model
        except ValidationError as error:
            for each in error.errors():
                # Attach the model's keys, so that an unknown key can get a suggestion.
                context = {"known": list(fields), **each.get("ctx", {})}
                if each["loc"] and each["loc"][:1] in faults:
                    continue
                if each["loc"] or not faults:
                    fault = _fault(each["type"], each["msg"], each["loc"], each["input"], context)
                    others.append(fault)
        raise ValidationError.from_exception_data(cls.__name__, [*faults.values(), *others])


def _fault(
    kind: str, message: str, location: tuple[str | int, ...], found: Any, context: dict[str, Any]
) -> InitErrorDetails:
    return {"type": PydanticCustomError(kind, message, context), "loc": location, "input": found}


@dataclass(frozen=True)
class Problem:
    location: tuple[str | int, ...]  # Keys and indexes in the data, as ``yaml.line_of`` takes.
    message: str

    def __str__(self) -> str:
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.location)
        path = "".join(steps).removeprefix(".")
        return f"{path}: {self.message}" if path else self.message


def problems(error: ValidationError, data: Any) -> list[Problem]:
    """What is wrong with ``data``. A misspelt key is one problem, not also a missing key."""
    faults = [(each, Problem(tuple(_steps(each, data)), _message(each))) for each in error.errors()]
    meant = {(problem.location[:-1], problem.message) for _, problem in faults}
    return [
        problem
        for fault, problem in faults
        if fault["type"] != "missing"
        or (problem.location[:-1], f"unknown key; did you mean {fault['loc'][-1]}?") not in meant
    ]


def _steps(fault: ErrorDetails, data: Any) -> Iterator[str | int]:
    """The location without the names of union members, which pydantic mixes in."""
    entered = False
    for number, step in enumerate(fault["loc"], 1):
        last = number == len(fault["loc"])
        if isinstance(data, dict) and data.get("type") == step and not entered:
            entered = True
        elif (isinstance(data, dict) and step in data) or (
            isinstance(data, list) and isinstance(step, int)
        ):
            data, entered = data[step], False  # type: ignore[index]
            yield step
        elif last and fault["type"] == "missing":
            yield step
    if fault["type"].startswith("union_tag"):
        yield "type"


def _message(fault: ErrorDetails) -> str:
    kind, context = fault["type"], fault.get("ctx", {})
    if kind == "extra_forbidden":
        known = [key for key in context.get("known", []) if key != "type"]
        hint = suggest(str(fault["loc"][-1]), known) if known else "remove it"
        return f"unknown key; {hint}"
    if kind in ("missing", "union_tag_not_found"):
        return "is missing"
    if kind in ("union_tag_invalid", "literal_error"):
        choices = (context.get("expected_tags") or context["expected"]).replace(" or ", ", ")
        found = str(context.get("tag", fault["input"]))
        return f"{found!r} is unknown; " + suggest(found, choices.replace("'", "").split(", "))
    if kind in ("string_too_short", "too_short") and context["min_length"] == 1:
        return "must not be empty"
    if kind == "too_long":
        return f"has {context['actual_length']:,} items, and the limit is {context['max_length']:,}"
    if kind in _EXPECTED:
        return f"must be {_EXPECTED[kind]}, not {fault['input']!r:.60}"
    return fault["msg"].removeprefix("Value error, ").replace("Input should", "must", 1)
