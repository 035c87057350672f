"""One file of a pack, and its faults by line."""

import json
import re
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from garnish_tui.base import yaml
from garnish_tui.base.errors import explain
from garnish_tui.base.schema import Problem, problems
from quests_store.text_files import read_text

MOST_FAULTS = 50  # In one file. Finding the line of each parses it again.

# Documentation files to ignore. Any other Markdown without front matter is a broken quest.
_ABOUT = re.compile(
    r"(readme|changelog|contributing|licen[cs]e|notice|code_of_conduct|security|agents|claude)"
    r"(\.[\w-]+)?\.md",
    re.IGNORECASE,
)
_PAIR = re.compile(r"\\\\|(\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})", re.IGNORECASE)
_UNPRINTABLE = re.compile("[\t\x7f-\x9f\u2028\u2029\ufffe\uffff]")

Model = TypeVar("Model", bound=BaseModel)


class Source:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.fields: dict[str, Any] | None = None  # None if the file could not be parsed.
        self.is_about = False  # True for a file such as a README, which is not a quest.
        self._yaml, self._first_line = "", 1
        self._faults: list[tuple[int, str]] = []
        self._unlisted = 0

    @property
    def problems(self) -> list[str]:
        faults = sorted(self._faults, key=lambda fault: fault[0])
        if self._unlisted:
            faults.append((faults[-1][0], f"and {self._unlisted:,} more problems in this file"))
        return [f"{self.path}:{line}: {message}" for line, message in faults]

    def line(self, location: yaml.Location) -> int:
        try:
            return yaml.line_of(self._yaml, location, first_line=self._first_line)
        except yaml.BadYaml:  # The file is valid JSON that YAML cannot parse.
            return self._first_line

    def add_problem(self, location: yaml.Location, message: str) -> None:
        if len(self._faults) < MOST_FAULTS:
            self._faults.append((self.line(location), str(Problem(location, message))))
        else:
            self._unlisted += 1

    def read_manifest(self) -> None:
        if (text := self._text()) is not None:
            self._parse(text, 1)

    def read_json(self) -> None:
        """Parse the data as JSON. The YAML parser is used only to find line numbers."""
        if (text := self._text()) is None:
            return
        self._yaml = _UNPRINTABLE.sub(" ", _PAIR.sub(_joined, text))
        try:
            data = json.loads(text, object_pairs_hook=_each_key_once)
            json.dumps(data, ensure_ascii=False).encode()
        except json.JSONDecodeError as error:
            reason = f"{error.msg.removesuffix(' at')} at column {error.colno}"
            self._faults.append((error.lineno, f"this is not JSON: {reason}"))
        except UnicodeEncodeError as error:
            half = f"\\u{ord(error.object[error.start]):x}"
            line = text.count("\n", 0, max(self._yaml.lower().find(half), 0)) + 1
            self._faults.append((line, f"{half} is half of a character"))
        except (ValueError, RecursionError) as error:
            self._parse(self._yaml, 1)  # It names the line of a repeated key, or of deep nesting.
            self.fields, self._faults = None, self._faults or [(1, str(error))]
        else:
            self.is_about = not isinstance(data, dict)
            if self.is_about:
                self._faults.append((1, "expected one object, with fields such as id and title"))
            else:
                self.fields = data

    def read_quest(self) -> None:
        text = self._text()
        parts = yaml.front_matter(text or "")
        has_checks = parts and re.search(r"^checks\s*:", parts[0], re.MULTILINE)
        self.is_about = bool(_ABOUT.fullmatch(self.path.name)) and not has_checks
        if self.is_about or text is None:
            return
        if not parts:
            self._faults.append((1, "a quest starts with its fields between two --- lines"))
            return
        self._parse(parts[0], 2)
        if not parts[1]:
            last = text.rstrip().count("\n") + 1
            self._faults.append((last, "the quest's instructions are missing after this line"))
        elif self.fields is not None:
            self.fields["description"] = parts[1]

    def validate(self, model: type[Model]) -> Model | None:
        if self.fields is None:
            return None
        try:
            return model.model_validate(self.fields)
        except ValidationError as error:
            for problem in problems(error, self.fields):
                self.add_problem(problem.location, problem.message)
            return None

    def _text(self) -> str | None:
        try:
            return read_text(self.path)
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            self._faults.append((line, "this is not UTF-8 text: save the file as UTF-8"))
        except OSError as error:
            self._faults.append((1, error.strerror or explain(error)))
        return None

    def _parse(self, text: str, first_line: int) -> None:
        self._yaml, self._first_line = text, first_line
        try:
            fields = self._decode()
        except yaml.BadYaml as error:
            self._faults.append((error.line, error.reason))
            return
        if isinstance(fields, dict):
            self.fields = fields
        else:
            self._faults.append((first_line, "expected fields such as id and title here"))

    def _decode(self) -> Any:
        text = self._yaml
        if self.path.suffix == ".json":
            # YAML can parse JSON, except for tabs and the escapes of characters beyond U+FFFF.
            text = self._yaml = _PAIR.sub(_joined, text.replace("\t", " "))
        return yaml.load(text, first_line=self._first_line)


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return fields


def _joined(escape: re.Match[str]) -> str:
    return str(json.loads(f'"{escape[1]}"')) if escape[1] else escape[0]
