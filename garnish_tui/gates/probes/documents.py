"""Probes of a value in a JSON or YAML file."""

import json
import re
from abc import abstractmethod
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NoReturn, Self

from pydantic import AfterValidator, Field, model_validator

from garnish_tui.base import yaml
from garnish_tui.base.errors import Refusal
from garnish_tui.base.schema import Text
from garnish_tui.gates import js_regex
from garnish_tui.gates.check import CheckContext
from garnish_tui.gates.matchers import BARE, BY_SHAPE, RULES, Regex, Rules, shown
from garnish_tui.gates.probes.probe import Probe, Unmet, read_text
from garnish_tui.gates.templates import locate

if TYPE_CHECKING:
    from jsonpath import CompoundJSONPath, JSONPath

# Packs put any key after a dot, such as $.scripts.pre-commit, which the standard does not allow.
_STEP = re.compile(r"""\[(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^\]'"])*\]|\.(?!\*)([^.\[\]]+)""")
_GOALS = {"exists": "exists", "missing": "is missing", "non_empty": "is not empty"}


@lru_cache(maxsize=256)
def _compile(path: str) -> "JSONPath | CompoundJSONPath":
    from jsonpath import JSONPathEnvironment, JSONPathError

    def bracketed(step: re.Match[str]) -> str:
        if step[1] is None or "[?" in path[: step.start()]:
            return step[0]
        descent = "." if path[step.start() - 1] == "." else ""
        return f"{descent}[{json.dumps(step[1], ensure_ascii=False)}]"

    if path[:2] not in ("$", "$.", "$["):
        raise ValueError("is no JSONPath: start with $, as in $.name")
    language = JSONPathEnvironment(strict=True)
    for name in ("match", "search"):  # They would run a regex with no time limit.
        del language.function_extensions[name]
    try:
        return language.compile(_STEP.sub(bracketed, path))
    except (JSONPathError, RecursionError) as error:
        raise ValueError(f"is no JSONPath: {error.args[0]}") from None


def _checked(path: str) -> str:
    _compile(path)
    return path


def _select(path: str, document: Any) -> list[Any]:
    from jsonpath import JSONPathError

    if isinstance(document, str):  # The library would parse it once more.
        return [document] if path == "$" else []
    try:
        return list(_compile(path).findall(document))
    except (JSONPathError, RecursionError) as error:
        raise Refusal(f"cannot follow {path}: {error.args[0]}") from None


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    return isinstance(one, bool) == isinstance(other, bool) and bool(one == other)


class Comparison(Rules):
    equals: Any = None
    contains: Any = None
    matches: Regex | None = None

    @model_validator(mode="after")
    def _only_one(self) -> Self:
        if len(self.model_fields_set) > 1:
            raise ValueError("takes only one of equals, contains, matches")
        return self

    def holds(self, value: Any) -> bool:
        if self.matches:
            return isinstance(value, str) and js_regex.is_found(self.matches, value)
        if "equals" in self.model_fields_set:
            return _same(value, self.equals)
        if isinstance(value, str):
            return isinstance(self.contains, str) and self.contains in value
        items = list(value.values()) if isinstance(value, dict) else value
        return isinstance(items, list) and any(_same(item, self.contains) for item in items)


Assertion = Annotated[
    Annotated[Literal["exists", "missing", "non_empty"], BARE] | Annotated[Comparison, RULES],
    BY_SHAPE,
]


class _DocumentProbe(Probe):
    file: Text
    path: Annotated[Text, AfterValidator(_checked)]
    assertion: Assertion = Field(alias="assert")

    @abstractmethod
    def _load(self, path: Path) -> Any: ...

    def describe(self) -> str:
        goal = self.assertion
        words = _GOALS[goal] if isinstance(goal, str) else goal.describe()
        return f"{self.path} in {self.file} {words}"

    def where(self, context: CheckContext) -> Path:
        return locate(self.file, context)

    def look(self, context: CheckContext) -> str:
        values = _select(self.path, self._load(self.where(context)))
        if not values:
            found = f"nothing at {self.path}"
        else:
            found = f"{self.path} is {shown(values[0] if len(values) == 1 else values)}"
        if not self._holds(values):
            raise Unmet(found)
        return found

    def _holds(self, values: list[Any]) -> bool:
        if isinstance(self.assertion, Comparison):
            return any(map(self.assertion.holds, values))
        if self.assertion == "non_empty":
            return any(value not in (None, "", [], {}) for value in values)
        return bool(values) == (self.assertion == "exists")


def read_json(path: Path) -> Any:
    def refuse(constant: str) -> NoReturn:
        raise ValueError(f"{constant} is no JSON value")

    try:
        return json.loads(read_text(path), parse_constant=refuse)
    except (ValueError, RecursionError) as error:
        raise Unmet(f"{path.name} is not valid JSON: {error}") from None


class JsonPath(_DocumentProbe):
    type: Literal["json_path"]

    def _load(self, path: Path) -> Any:
        return read_json(path)


class YamlPath(_DocumentProbe):
    type: Literal["yaml_path"]

    def _load(self, path: Path) -> Any:
        try:
            return yaml.load(read_text(path))
        except yaml.BadYaml as error:
            raise Unmet(f"{path.name}, {error}") from None
