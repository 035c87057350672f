"""Reading and writing ``config.yml``."""

import os
import re
import shlex
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from garnish_tui.base import paths, yaml
from garnish_tui.base.budgets import parse_amount, parse_time_of_day
from garnish_tui.base.config_sandbox import Sandbox
from garnish_tui.base.config_values import SECTIONS, BadConfig
from garnish_tui.base.durations import parse_duration
from garnish_tui.base.errors import Refusal
from garnish_tui.base.schema import AnyCase, Positive, Problem, Strict, Text, Whole, problems
from garnish_tui.base.text import plain_spaces
from quests_store.files import bounded, locked, write_atomically
from quests_store.text_files import decode_text, encode_like

VERSION = 1
_ON = ("on", "true", "yes", "1")
_OFF = ("off", "false", "no", "0")


def _seconds(value: Any) -> float:
    text = str(value).strip()
    return parse_duration(f"{text}s" if re.fullmatch(r"\d+(\.\d+)?", text) else text)


def _not_zero(seconds: float) -> float:
    if not seconds:
        raise ValueError("must be longer than 0")
    return seconds


def _trimmed(value: Any) -> Any:
    return value.strip() if isinstance(value, str) else value


def _command(value: Any) -> Any:
    return shlex.split(plain_spaces(value)) if isinstance(value, str) else value


def _challenger(value: Any) -> Any:
    """A switch is no program's name."""
    if (word := str(value).strip().lower()) in _ON:
        raise ValueError("must name an agent or a command, or be off")
    return [] if word in (*_OFF, "none") else value


def _digits(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _switch(value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in (*_ON, *_OFF):
        raise ValueError("must be on or off; what to allow belongs in a project's .garnish.yml")
    return word in _ON


def _keys(value: Any) -> Any:
    if value is None:
        raise ValueError('has no value: give a key (a mark such as "#" in quotes), or [] for none')
    return value if isinstance(value, list) else [value]


Duration = Annotated[float, BeforeValidator(_seconds)]
Word = Annotated[Text, BeforeValidator(_digits)]
Words = Annotated[list[Word], BeforeValidator(_command)]


# These say what may be written. What is left out takes its default from ``Config``.
class _Loop(Strict):
    max_iters: Whole | None = None
    max_time: Duration | None = None
    stuck_after: Whole | None = None
    blocked_timeout: Duration | None = None


class _Timeouts(Strict):
    gate: Annotated[Duration, AfterValidator(_not_zero)] | None = None


class _Sync(Strict):
    every: Duration | None = None


class _Agent(Strict):
    command: Annotated[Words, Field(min_length=1)]
    acp: bool = False
    sandbox: Sandbox | None = None


class _Written(Strict):
    version: Positive | None = None
    author: Annotated[Text, BeforeValidator(_trimmed)] | None = None
    theme: Annotated[Literal["dark", "light", "terminal"], AnyCase] | None = None
    bell: bool | None = None
    notify: Words | None = None
    agent: Words | None = None
    agents: dict[str, _Agent] | None = None
    default_agent: Annotated[Word, BeforeValidator(_trimmed)] | None = None
    challenger: Annotated[Words, BeforeValidator(_challenger)] | None = None
    permissions: Annotated[Literal["ask", "edits", "all"], AnyCase] | None = None
    sandbox: Annotated[bool, BeforeValidator(_switch)] | None = None
    jobs: Positive | None = None
    max_cost: Annotated[float, BeforeValidator(lambda v: parse_amount(str(v)))] | None = None
    until: Annotated[str, BeforeValidator(lambda v: parse_time_of_day(str(v)))] | None = None
    keys: dict[str, Annotated[list[Word], BeforeValidator(_keys)]] | None = None
    timeouts: _Timeouts | None = None
    loop: _Loop | None = None
    sync: _Sync | None = None


class ConfigFile:
    """The file as it is now. Every failure is a ``BadConfig``."""

    def __init__(self, home: Path) -> None:
        self.path = path = paths.config(home)
        if path.exists() and not path.is_file():
            raise BadConfig(path, [(1, "is not a file")])
        try:
            self._content = bounded(path).read_bytes() if path.exists() else b""
            self._text = decode_text(self._content)
        except OSError as error:
            raise BadConfig(path, [(1, f"cannot be read: {error.strerror}")]) from None
        except UnicodeDecodeError as error:
            line = 1 + error.object.count(b"\n", 0, error.start)
            raise BadConfig(path, [(line, "is not UTF-8 text: save it as UTF-8")]) from None

    def given(self) -> dict[str, Any]:
        try:
            found = _parse(self._text)
        except yaml.BadYaml as error:
            raise BadConfig(self.path, [(error.line, error.reason)]) from None
        if isinstance(found, dict):
            return found
        raise self.blamed_for(found)

    def blamed_for(self, faults: Iterable[Problem]) -> BadConfig:
        return BadConfig(
            self.path, ((yaml.line_of(self._text, p.location), str(p)) for p in faults)
        )

    def with_setting(self, key: str, word: str) -> bytes:
        """The file with one top-level setting changed, and every other byte as it was."""
        expected = self.given() | {key: word}
        with suppress(yaml.BadYaml, YAMLError):
            text = _spliced(self._text, key, word)
            if _parse(text) == expected:
                return encode_like(self._content, text)
        raise Refusal(
            f"config.yml is laid out in a way that Garnish cannot edit: set {key} by hand"
        )


def save_setting(home: Path, key: str, word: str) -> None:
    path = paths.config(home)
    if path.exists() and not os.access(path, os.W_OK):
        raise Refusal("config.yml is read-only")
    with locked(path):
        write_atomically(path, ConfigFile(home).with_setting(key, word))


def _parse(text: str) -> dict[str, Any] | list[Problem]:
    data = yaml.load(text)
    if data is None:
        return {}
    if isinstance(data, dict):
        if isinstance(version := data.get("version"), int | float) and version > VERSION:
            return [Problem(("version",), f"{version} is for a newer Garnish: upgrade to use it")]
        # A section whose lines are all commented out is empty, not wrong.
        data = {k: v for k, v in data.items() if v is not None or k not in SECTIONS}
    try:
        return _Written.model_validate(data).model_dump(exclude_none=True, exclude={"version"})
    except ValidationError as error:
        return problems(error, data)


def _spliced(text: str, key: str, word: str) -> str:
    """Dumping the document again would keep its comments, but not its spacing or line ends."""
    root = YAML(typ="safe", pure=True).compose(text)
    pairs = root.value if root and isinstance(root.value, list) else []
    for name, value in pairs:
        if name.value == key:
            old = text[value.start_mark.index : value.end_mark.index].rstrip()
            return text[: value.start_mark.index] + word + text[value.start_mark.index + len(old) :]
    if getattr(root, "flow_style", False):
        at = root.start_mark.index + 1
        return f"{text[:at]}{key}: {word}{', ' if pairs else ''}{text[at:]}"
    at, indent = (root.end_mark.index, pairs[0][0].start_mark.column) if pairs else (len(text), 0)
    newline = "\r\n" if "\r\n" in text else "\n"
    gap = newline if text[:at] and not text[:at].endswith("\n") else ""
    return f"{text[:at]}{gap}{' ' * indent}{key}: {word}{newline}{text[at:]}"
