"""A scratch home with believable quests, and a small real project for their gates to check."""

import json
import os
import subprocess
from collections.abc import Callable
from datetime import datetime, timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any

from garnish_tui.base import yaml
from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from quests_store import timestamps
from quests_store.model import Anchor, Quest

PROJECT = "checkout"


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
    (home / "config.yml").write_text(f"agent: [{json.dumps(str(stand_in))}]\n")
    return Board(home, cwd=project, clock=clock)


def _load(name: str) -> Any:
    return yaml.load(files(__name__).joinpath(name).read_text("utf-8"))


def _write_quest(home: Path, project: Path, entry: dict[str, Any], now: datetime) -> str:
    written = now - timedelta(**entry.pop("age"))
    entry["date"] = written.astimezone().date().isoformat()
    entry["comments"] = [_comment(remark, now) for remark in entry.get("comments", [])]
    board = Board(home, cwd=project, clock=lambda: written)
    return board.create(lambda new_id: Quest.from_dict(entry | {"id": new_id})).key


def _comment(remark: dict[str, Any], now: datetime) -> dict[str, Any]:
    posted = now - timedelta(**remark["age"])
    resolved = remark.get("resolved", False)
    return {
        "id": f"comment-{int(posted.timestamp())}",
        "anchor": Anchor.parse(remark["anchor"]).to_dict(),
        "status": "resolved" if resolved else "open",
        "author": remark["author"],
        "body": remark["body"],
        "created_at": timestamps.timestamp(posted),
        "resolved_at": timestamps.timestamp(posted + (now - posted) / 2) if resolved else "",
    }


def _make_project(project: Path, committed: datetime) -> None:
    for name, content in _load("project.yml").items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(content, encoding="utf-8")
    # The user's hooks, templates, signing and ignore rules have no say in a scratch repository.
    environment = {
        "PATH": os.environ.get("PATH", os.defpath),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CONFIG_GLOBAL": os.devnull,
    }
    for role in ("AUTHOR", "COMMITTER"):
        environment[f"GIT_{role}_NAME"] = "Garnish demo"
        environment[f"GIT_{role}_EMAIL"] = "demo@example.com"
        environment[f"GIT_{role}_DATE"] = timestamps.timestamp(committed)
    for arguments in (
        ["-c", "init.defaultBranch=main", "init", "--template="],
        ["add", "."],
        ["commit", "--message", "Price carts and apply coupons"],
    ):
        try:
            done = subprocess.run(
                ["git", *arguments], cwd=project, env=environment, capture_output=True, check=False
            )
        except FileNotFoundError:
            raise Refusal("the demo needs git: install it and try again") from None
        if done.returncode:
            raise Refusal(f"git failed in the demo: {done.stderr.decode(errors='replace').strip()}")
