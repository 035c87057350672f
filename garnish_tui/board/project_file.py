"""``.garnish.yml``: how a project's workspaces are set up and its changes landed."""

from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ValidationError

from garnish_tui.base import yaml
from garnish_tui.base.config_sandbox import Allowed as Allowed
from garnish_tui.base.config_sandbox import Names, Sandbox
from garnish_tui.base.errors import Refusal
from garnish_tui.base.schema import AnyCase, Problem, Strict, Text, problems
from garnish_tui.base.text import plain_spaces
from garnish_tui.board.workspaces import PROJECT_FILE, require_small
from garnish_tui.git.run import try_git


def _word(value: Any) -> Any:
    """A branch may be called 2, and a command ``true``."""
    return str(value).lower() if type(value) in (int, bool) else value


def _script(value: Any) -> Any:
    """A list of commands runs in order, and stops at the first that fails."""
    is_list = isinstance(value, list) and all(isinstance(each, str) for each in value)
    return "\n".join(["set -e", *value]) if is_list and value else _word(value)


Script = Annotated[Text, BeforeValidator(_script)]


class ProjectFile(Strict):
    setup: Script = ""
    teardown: Script = ""
    target: Annotated[Text, BeforeValidator(_word)] = ""
    land: Annotated[Literal["squash", "merge", "pr"], AnyCase] = "squash"
    protect: Names = []  # noqa: RUF012 - pydantic copies it.
    gates: Names = []  # noqa: RUF012
    sandbox: Sandbox = Allowed()

    @property
    def commands(self) -> list[str]:
        """All in it that needs trust."""
        return [each for each in (self.setup, self.teardown, self.sandbox.line) if each]


@lru_cache(maxsize=16)
def parse_project_file(text: str) -> ProjectFile:
    """A key with no value counts as left out."""
    require_small(PROJECT_FILE, len(text))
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


def project_file_at(repository: Path, commit: str) -> ProjectFile | None:
    blob = try_git(repository, "cat-file", "blob", f"{commit}:{PROJECT_FILE}")
    if blob.code:
        return None
    return parse_project_file(blob.stdout.decode("utf-8-sig", errors="replace"))


def _located(text: str, problem: Problem) -> str:
    return f"{PROJECT_FILE}:{yaml.line_of(text, problem.location)}: {problem}"
