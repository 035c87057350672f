"""``.garnish.yml``: how a project's workspaces are set up and its changes landed."""

from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ValidationError

from garnish_tui.base import yaml
from garnish_tui.base.errors import Refusal
from garnish_tui.base.schema import AnyCase, Problem, Strict, Text, problems
from garnish_tui.base.text import plain_spaces
from garnish_tui.board.workspaces import PROJECT_FILE


def _word(value: Any) -> Any:
    """A branch may be called 2, and a command ``true``."""
    return str(value).lower() if type(value) in (int, bool) else value


def _one_or_many(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _script(value: Any) -> Any:
    """A list of commands runs in order, and stops at the first that fails."""
    is_list = isinstance(value, list) and all(isinstance(each, str) for each in value)
    return "\n".join(["set -e", *value]) if is_list and value else _word(value)


Script = Annotated[Text, BeforeValidator(_script)]
Names = Annotated[list[Text], BeforeValidator(_one_or_many)]


class ProjectFile(Strict):
    setup: Script = ""
    teardown: Script = ""
    target: Annotated[Text, BeforeValidator(_word)] = ""
    land: Annotated[Literal["squash", "merge", "pr"], AnyCase] = "squash"
    protect: Names = []  # noqa: RUF012 - pydantic copies it.
    gates: Names = []  # noqa: RUF012

    @property
    def commands(self) -> list[str]:
        return [command for command in (self.setup, self.teardown) if command]


@lru_cache(maxsize=16)
def parse_project_file(text: str) -> ProjectFile:
    """A key with no value counts as left out."""
    text = plain_spaces(text)
    try:
        data = yaml.load(text)
    except yaml.BadYaml as error:
        raise Refusal(f"{PROJECT_FILE}:{error.line}: {error.reason}") from None
    if isinstance(data, dict):
        data = {key: value for key, value in data.items() if value not in (None, "", [])}
    try:
        return ProjectFile.model_validate({} if data is None else data)
    except ValidationError as error:
        raise Refusal("; ".join(_located(text, each) for each in problems(error, data))) from None


def _located(text: str, problem: Problem) -> str:
    return f"{PROJECT_FILE}:{yaml.line_of(text, problem.location)}: {problem}"
