"""``garnish init``: the agent, its folder and the sandbox. Every step can be repeated."""

import re
import shlex
import site
from collections.abc import Callable
from io import StringIO
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML

from garnish_tui.base import paths, yaml
from garnish_tui.base.errors import Refusal
from garnish_tui.base.home import abbreviate
from garnish_tui.base.own_command import own_command
from garnish_tui.base.records import field, updating
from garnish_tui.board.board import Board
from garnish_tui.learn.agents.course_adapter import DEFAULT_COURSE_AGENT, course_adapter_for
from garnish_tui.learn.campaign.folders import sandbox
from garnish_tui.learn.campaign.packs.library import read_library
from garnish_tui.learn.campaign.packs.model import Level
from garnish_tui.learn.course import sandbox_repo
from garnish_tui.learn.play import record_progress
from quests_store.files import write_atomically
from quests_store.text_files import read_text

KEY_VARIABLES = {"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY"}
EVERYTHING = "all"


class Provider(NamedTuple):
    name: str
    variable: str  # The variable that holds the key. The key itself is never read.

    def __str__(self) -> str:
        return self.name if self.name in KEY_VARIABLES else f"other:{self.variable}"


class Choices(NamedTuple):
    provider: Provider
    skip_to: str  # A level's id, EVERYTHING, or empty to start at the beginning.
    sandbox: Path


def check_machine(board: Board, agent: str) -> None:
    """Refuse before the first question if the set-up would fail later."""
    board.person_only("set up the learner's agent")
    sandbox_repo.require_git()
    course_adapter_for(agent).check_can_install(board.home)


def read_provider(answer: str) -> Provider:
    name, _, variable = (part.strip() for part in answer.partition(":"))
    if name.lower() in KEY_VARIABLES and not variable:
        return Provider(name.lower(), KEY_VARIABLES[name.lower()])
    if name.lower() == "other" and re.fullmatch(r"\$?[A-Z_][A-Z0-9_]*", variable):
        return Provider("other", variable.removeprefix("$"))
    # The answer is not repeated: it may be a key, pasted by mistake.
    raise Refusal(
        "the provider is anthropic, openai or other:VARIABLE, "
        "with the variable's name in capitals and not the key itself"
    )


def read_skip(board: Board, answer: str) -> str:
    if (answer := answer.lower()) in ("n", "no"):
        return ""
    if answer == EVERYTHING:
        return EVERYTHING
    course = _course(board.home)
    if chosen := [level.id for level in course if answer in (level.id, str(level.order))]:
        return chosen[0]
    orders = ", ".join(str(level.order) for level in course)
    raise Refusal(f"there is no level {answer!r} to skip to: answer n, all or one of {orders}")


def read_sandbox(board: Board, answer: str) -> Path:
    folder = (board.cwd / Path(answer).expanduser()).resolve()
    if folder == sandbox(board.home).resolve():
        return sandbox(board.home)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refusal(f"{abbreviate(folder)} is in use: the sandbox needs a new or empty folder")
    return folder


def current_provider(home: Path) -> Provider | None:
    for name, entry in field(_agent_config(home), "providers", {}).items():
        if isinstance(entry, dict) and (variable := field(entry, "apiKeyRef", "")):
            return Provider(name, variable)
    return None


def set_up(board: Board, agent: str, choices: Choices, say: Callable[[str], None]) -> None:
    check_machine(board, agent)
    home = board.home
    course_adapter_for(agent).install(home, say)
    sandbox_repo.prepare(choices.sandbox)
    _save_provider(home, choices.provider)
    _save_setup(home, agent, choices.sandbox)
    write_launchers(home)
    if choices.skip_to:
        level = None if choices.skip_to == EVERYTHING else choices.skip_to
        record_progress.unlock(board, level, reason="speedrun")


def write_launchers(home: Path) -> None:
    """Write the launcher scripts that come first on the agent's PATH.

    They are rewritten if Garnish has moved.
    """
    # The agent has a HOME of its own, in which Python would not find a `pip install --user`.
    start = f"PYTHONUSERBASE={shlex.quote(site.getuserbase())} exec"
    garnish = f"{start} {shlex.join(own_command())} --home {shlex.quote(str(home))}"
    demo_server = shlex.join(own_command("garnish_tui.learn.agents.demo_server"))
    for name, command in {
        DEFAULT_COURSE_AGENT: f"{garnish} learn --",
        "garnish-demo-mcp": f"{start} {demo_server}",
        "garnish": garnish,  # Last, since it marks the home as set up.
    }.items():
        path, script = paths.launcher(home, name), f'#!/bin/sh\n{command} "$@"\n'.encode()
        if not path.exists() or path.read_bytes() != script:
            write_atomically(path, script)
        path.chmod(0o700)


def _course(home: Path) -> list[Level]:
    return [level for pack in read_library(home).packs if pack.needs_agent for level in pack.ladder]


def _agent_config(home: Path) -> dict[str, Any]:
    path = paths.agent_dir(home) / "config.yml"
    try:
        config = yaml.load(read_text(path)) or {}
    except FileNotFoundError:
        return {}
    except (yaml.BadYaml, UnicodeDecodeError) as error:
        raise Refusal(f"cannot read {abbreviate(path)} ({error}): mend it or delete it") from None
    if not isinstance(config, dict):
        raise Refusal(f"{abbreviate(path)} is not a mapping: mend it or delete it")
    return config


def _save_provider(home: Path, provider: Provider) -> None:
    if provider == current_provider(home):
        return
    config = _agent_config(home)
    others = {k: v for k, v in field(config, "providers", {}).items() if k != provider.name}
    config["providers"] = {provider.name: {"apiKeyRef": provider.variable}, **others}
    YAML().dump(config, text := StringIO())
    write_atomically(paths.agent_dir(home) / "config.yml", text.getvalue().encode())


def _save_setup(home: Path, agent: str, folder: Path) -> None:
    # Packs check for this version whichever agent the learner chose.
    version = course_adapter_for(DEFAULT_COURSE_AGENT).PINNED_VERSION
    about = {"agent": agent, "certifiedVersion": version}
    # Store the path relative to the home where possible, so that the home can be moved.
    place = folder.relative_to(home) if folder.is_relative_to(home) else folder
    for path in (paths.course_setup(home), paths.progress_snapshot(home)):
        with updating(path) as record:
            record |= {"runtime": about, "sandboxDir": str(place)}
