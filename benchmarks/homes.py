"""Build the homes that are measured. Their text comes from a seed, so every run gets the same."""

import json
import random
from collections.abc import Callable
from functools import wraps
from itertools import product
from pathlib import Path
from typing import Any

from garnish_tui.base import paths
from garnish_tui.board.verdicts import run_log
from garnish_tui.gates.verdict import Verdict
from garnish_tui.git.run import git
from garnish_tui.learn.campaign.progress import log
from quests_store import Quest
from quests_store.page import render

PROJECT = "shop"
_WHEN = "2026-06-01T09:00:00Z"
_SYLLABLES = ["ba", "co", "den", "fi", "gor", "la", "mu", "nes", "pi", "ro", "ta", "ven", "wo"]
_WORDS = ["".join(parts) for parts in product(_SYLLABLES, repeat=3)]
_STATUSES = ["active"] * 6 + ["done"] * 3 + ["wip"]


def ordinary(number: int, blocks: int = 8, comments: int = 2) -> Quest:
    """A typical quest. Trials find it on screen by "Task N" (title) and "Goal N." (summary)."""
    dice = random.Random(number)

    def words(count: int) -> str:
        return " ".join(dice.choices(_WORDS, k=count))

    def block(n: int) -> dict[str, Any]:
        shapes: list[dict[str, Any]] = [
            {"type": "heading", "level": 2, "text": words(3)},
            {"type": "text", "text": words(36)},
            {"type": "list", "items": [words(7) for _ in range(4)]},
            {"type": "code", "lang": "python", "text": f"def run():\n    return {words(2)!r}"},
        ]
        return shapes[n % 4] | {"id": f"part-{n}"}

    def comment(n: int) -> dict[str, Any]:
        anchor = {"kind": "block", "id": f"part-{dice.randrange(blocks)}"}
        facts = {"status": "open", "author": "reviewer", "created_at": _WHEN}
        return {"id": f"comment-{n}", "anchor": anchor, "body": words(14), **facts}

    return Quest.from_dict(
        {
            "id": f"quest-{number:06}",
            "title": f"Task {number} {words(3)}",
            "status": _STATUSES[number % 10],
            "summary": f"Goal {number}. {words(20)}",
            "project": f"team-{number // 500:03}",
            "gates": [
                {"name": "tests", "type": "auto", "check": "cmd:make test"},
                {"name": "lint", "type": "auto", "check": "cmd:make lint"},
                {"name": "review", "type": "toggle"},
            ],
            "body": [*map(block, range(blocks))],
            "comments": [*map(comment, range(comments))],
        }
    )


def active_of(size: int) -> int:
    return size * _STATUSES.count("active") // len(_STATUSES)


def put(home: Path, quest: Quest) -> None:
    """Write the quest's file directly, as another program would."""
    (home / "quests").mkdir(parents=True, exist_ok=True)
    draft = home / "quests" / ".draft"
    draft.write_text(render(quest))
    draft.replace(draft.with_name(f"{quest.id}.html"))


def repository(folder: Path, files: dict[str, str]) -> None:
    """A repository whose one commit has these files."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    git(folder, "init", "--initial-branch=main")
    git(folder, "add", ".")
    git(folder, "-c", "user.name=Bench", "-c", "user.email=", "commit", "-m", "Begin")


def _made_once(fill: Callable[[Path, int], None]) -> Callable[[Path, int], Path]:
    @wraps(fill)
    def home_of(root: Path, size: int) -> Path:
        home = root / f"{fill.__name__}-{size}"
        if not (made := home / "made").exists():
            home.mkdir(exist_ok=True)
            fill(home, size)
            made.touch()
        return home

    return home_of


@_made_once
def quests(home: Path, size: int) -> None:
    """Fill the home with typical quests. A fifth have been checked, and have a failing gate."""
    (home / "runtime").mkdir(exist_ok=True)
    for number in range(size):
        put(home, quest := ordinary(number))
        if number % 5 == 1:
            verdicts = Verdict("pass", "exit 0"), Verdict("fail", "expected 2, got 3")
            gates = {
                gate.name: run_log.Run(gate.name, gate.check, verdict, _WHEN).to_record()
                for gate, verdict in zip(quest.gates, verdicts, strict=False)
            }
            run_log.sidecar(home, quest.id).write_text(json.dumps({"gates": gates}))


@_made_once
def long_quests(home: Path, blocks: int) -> None:
    for number in range(6):
        put(home, ordinary(number, blocks, comments=blocks // 4))


@_made_once
def pack(home: Path, size: int) -> None:
    (folder := paths.packs(home) / "drills").mkdir(parents=True, exist_ok=True)
    levels = "".join(f"  - {{id: drill-{n}, title: Drill {n}, order: {n}}}\n" for n in range(10))
    (folder / "pack.yml").write_text(
        f"id: drills\ntitle: Drills\nversion: 1.0.0\nlevels:\n{levels}"
    )
    for n in range(size):
        (folder / f"step-{n}.md").write_text(
            f"---\nid: step-{n}\nlevel: drill-{n * 10 // size}\ntitle: Step {n}\nxp: 10\n"
            f"required: true\nchecks:\n  - type: file_exists\n    path: step-{n}.txt\n"
            f"  - type: event\n    match:\n      event: agent_end\n---\n{ordinary(n).summary}\n"
        )


@_made_once
def events(home: Path, size: int) -> None:
    kinds = [{"type": "hint_opened", "hint_id": "hint-1"}, {"type": "quest_completed", "xp": 10}]
    entries = (kinds[n % 2] | {"quest_id": f"step-{n // 2}", "at": _WHEN} for n in range(size))
    log.append(paths.progress_log(home), entries)
