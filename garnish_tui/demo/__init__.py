"""Builds a scratch home with sample quests, and a small real project for their gates to check."""

import json
import os
import sys
from collections.abc import Callable
from datetime import datetime, timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any

from garnish_tui.base import paths, yaml
from garnish_tui.board.board import Board
from garnish_tui.git.run import NO_USER_SETTINGS, git
from quests_store import timestamps
from quests_store.model import Anchor, Quest

PROJECT = "checkout"
_NAME, _EMAIL = "Garnish demo", "demo@example.com"
# Landing commits as the person, who may have no identity, or a key that asks for a passphrase.
_SETTINGS = {
    "user.name": _NAME,
    "user.email": _EMAIL,
    "commit.gpgSign": "false",
    "core.hooksPath": os.devnull,
    "core.excludesFile": os.devnull,
}


def build(folder: Path, clock: Callable[[], datetime] = timestamps.now) -> Board:
    """Fill an empty folder. The same time gives the same quests and the same commit."""
    home, project, now = folder / "home", folder / PROJECT, clock()
    _make_project(project, now - timedelta(hours=3))
    ids: dict[str, str] = {}
    for entry in _load("quests.yml"):
        if "after" in entry:
            entry["depends_on"] = [ids[entry.pop("after")]]
        ids[entry["title"]] = _write_quest(home, project, entry, now)
    script, stand_in = files(__name__).joinpath("stand_in.py").read_text(), folder / "stand-in"
    stand_in.write_text(f"#!/usr/bin/env python3\n{script}")
    stand_in.chmod(0o700)
    paths.config(home).write_text(f"agent: {json.dumps([str(stand_in), sys.executable])}\n")
    return Board(home, cwd=project, clock=clock)


def _load(name: str) -> Any:
    return yaml.load(files(__name__).joinpath(name).read_text("utf-8"))


def _write_quest(home: Path, project: Path, entry: dict[str, Any], now: datetime) -> str:
    written = now - timedelta(**entry.pop("age"))
    entry["date"] = written.astimezone().date().isoformat()
    entry["comments"] = [_comment(each, now) for each in entry.get("comments", [])]
    board = Board(home, cwd=project, clock=lambda: written)
    return board.create(lambda new_id: Quest.from_dict(entry | {"id": new_id})).key


def _comment(entry: dict[str, Any], now: datetime) -> dict[str, Any]:
    posted = now - timedelta(**entry["age"])
    resolved = entry.get("resolved", False)
    return {
        "id": f"comment-{int(posted.timestamp())}",
        "anchor": Anchor.parse(entry["anchor"]).to_dict(),
        "status": "resolved" if resolved else "open",
        "author": entry["author"],
        "body": entry["body"],
        "created_at": timestamps.timestamp(posted),
        "resolved_at": timestamps.timestamp(posted + (now - posted) / 2) if resolved else "",
    }


def _make_project(project: Path, committed: datetime) -> None:
    for name, content in _load("project.yml").items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(content, encoding="utf-8")
    # The user's hooks, templates, signing and ignore rules must not affect the demo.
    environment = NO_USER_SETTINGS | {
        "XDG_CONFIG_HOME": str(project),  # Git looks there for ignore rules and attributes.
        "GIT_CONFIG_COUNT": "0",
        "GIT_CONFIG_PARAMETERS": "",
        "GIT_DEFAULT_HASH": "sha1",
    }
    for role in ("AUTHOR", "COMMITTER"):
        environment[f"GIT_{role}_NAME"] = _NAME
        environment[f"GIT_{role}_EMAIL"] = _EMAIL
        environment[f"GIT_{role}_DATE"] = timestamps.timestamp(committed)
    for arguments in (
        ["-c", "init.defaultBranch=main", "init", "--template="],
        *(["config", name, value] for name, value in _SETTINGS.items()),
        ["add", "."],
        ["commit", "--message", "Price carts and apply coupons"],
    ):
        git(project, *arguments, environment=environment)
