"""What ``sandbox`` allows, for an agent in ``config.yml`` and for a project in ``.garnish.yml``."""

import json
import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from garnish_tui.base.schema import Strict, Text


def _one_or_many(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _path(name: str) -> str:
    """Each of these would allow a path that was not meant, and ``write`` would make it."""
    if re.search(r", |[, :]~/|[, ]/", name):
        raise ValueError(f"{name!r:.60} is several paths: write them as a list, such as [~/a, ~/b]")
    if re.search(r"\$[{A-Za-z_]|\*", name):
        raise ValueError(f"{name!r:.60} is not expanded: write the path out, with ~ for your home")
    return name


def _variable(name: str) -> str:
    if not re.fullmatch(r"[^\s,$=]+", name):
        # The message leaves the text out, since it may hold a secret's value.
        raise ValueError("must be a variable's name alone: write several as [ONE_KEY, OTHER_*]")
    return name


Names = Annotated[list[Text], BeforeValidator(_one_or_many)]
_Paths = Annotated[list[Annotated[Text, AfterValidator(_path)]], BeforeValidator(_one_or_many)]
_Variables = Annotated[
    list[Annotated[Text, AfterValidator(_variable)]], BeforeValidator(_one_or_many)
]


class Allowed(Strict):
    """What the sandbox allows besides what it always does."""

    write: _Paths = []  # noqa: RUF012 - pydantic copies it.
    read: _Paths = []  # noqa: RUF012
    env: _Variables = []  # noqa: RUF012

    @property
    def line(self) -> str:
        """As a person is shown it, and trusts it. Empty if it allows nothing."""
        parts = [f"{key}: {json.dumps(names, ensure_ascii=False)}" for key, names in self if names]
        return f"sandbox: {{{', '.join(parts)}}}" if parts else ""


def _allowances(value: Any) -> Any:
    if isinstance(value, dict):
        return value
    raise ValueError(
        "takes write, read and env: only `sandbox: off` at the top of config.yml turns it off"
    )


Sandbox = Annotated[Allowed, BeforeValidator(_allowances)]
