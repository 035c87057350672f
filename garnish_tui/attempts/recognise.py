"""Finding a project's test and set-up commands from its files. Nothing is run."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from garnish_tui.base.errors import Refusal
from garnish_tui.board.project_file import parse_project_file
from garnish_tui.board.workspaces import PROJECT_FILE, read_project_file
from garnish_tui.gates.runners.known import RUNNERS
from garnish_tui.gates.runners.runner import Found


def recognise(top: Path) -> Found:
    """The project file's gates, else the usual test command for such a project."""
    if gates := saved_gates(top):
        return Found(PROJECT_FILE, gates)
    return usual_commands(top)


def usual_commands(top: Path) -> Found:
    kinds = [found for runner in reversed(RUNNERS) if (found := runner.recognise(top))]
    if not kinds:
        return Found()
    # A Makefile says how to test, but its language says how to set up.
    return kinds[0]._replace(setup=next((found.setup for found in kinds if found.setup), ""))


def saved_gates(top: Path) -> Sequence[str]:
    return parse_project_file(read_project_file(top)).gates


def save_project_file(top: Path, gates: Sequence[str], setup: str) -> None:
    """Write a project file where there is none."""
    lines = [f"setup: {_quoted(setup)}"] if setup else []
    lines += ["gates:", *(f"  - {_quoted(gate)}" for gate in gates)] if gates else []
    if not lines:
        raise Refusal(f"there is no gate or set-up to save in {PROJECT_FILE}")
    text = "\n".join(lines) + "\n"
    parse_project_file(text)
    try:
        with (top / PROJECT_FILE).open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise Refusal(f"{PROJECT_FILE} exists already, and is left as it is") from None


def _quoted(command: str) -> str:
    is_plain = re.fullmatch(r"[a-z.][\w./-]*(?: [\w./&=-]+)+", command, re.ASCII)
    return command if is_plain else json.dumps(command, ensure_ascii=False)
