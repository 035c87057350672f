"""The user's settings: ``config.yml`` in the home."""

import shlex
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ValidationError

from garnish_tui.base import yaml
from garnish_tui.base.errors import Refusal
from garnish_tui.base.schema import Strict, Text, Whole, problems


def _words(value: Any) -> Any:
    return shlex.split(value) if isinstance(value, str) else value


class LoopLimits(Strict):
    """Times are in seconds. 0 lifts a limit."""

    max_iters: Whole = 6
    max_time: Whole = 20 * 60
    stuck_after: Whole = 3
    blocked_timeout: Whole = 10 * 60


class Config(Strict):
    agent: Annotated[list[Text], BeforeValidator(_words)] = []  # noqa: RUF012 - pydantic copies it
    bell: bool = False
    loop: LoopLimits = LoopLimits.model_construct()


def read_config(home: Path) -> Config:
    path = home / "config.yml"
    if not path.is_file():
        return Config.model_construct()
    text = path.read_text("utf-8-sig", "replace")
    data = yaml.load(text) or {}
    try:
        return Config.model_validate(data)
    except ValidationError as error:
        found = (f"{path}:{yaml.line_of(text, p.location)}: {p}" for p in problems(error, data))
        raise Refusal("; ".join(found)) from None
