"""Finding a project's test and set-up commands from its files. Nothing is run."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from garnish_tui.attempts.project_file import parse_project_file
from garnish_tui.base.errors import Refusal
from garnish_tui.board.workspaces import PROJECT_FILE, read_project_file
from quests_store.text_files import read_text

_TEST_TARGET = re.compile(r"^(?:[\w.-]+[ \t]+)*test(?:[ \t]+[\w.-]+)*[ \t]*:(?!:*=)", re.MULTILINE)
_NODE_LOCKS = {
    "pnpm-lock.yaml": ("pnpm test", "pnpm install --frozen-lockfile"),
    "yarn.lock": ("yarn test", "yarn install --frozen-lockfile"),
    "package-lock.json": ("npm test", "npm ci"),
}
_PYTEST_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini")
_PYTEST_FILES = (
    "pytest.ini",
    "conftest.py",
    *(
        f"{folder}{name}"
        for folder in ("", "test/", "tests/", "tests/*/")
        for name in ("test_*.py", "*_test.py")
    ),
)


class Found(NamedTuple):
    source: str = ""  # The file that showed it.
    gates: Sequence[str] = ()
    setup: str = ""


def recognise(top: Path) -> Found:
    """The project file's gates, else the usual test command for such a project."""
    if gates := saved_gates(top):
        return Found(PROJECT_FILE, gates)
    kinds = [found for kind in (_make, _cargo, _go, _node, _pytest) if (found := kind(top))]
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


def _make(top: Path) -> Found | None:
    # Make reads only the first of these that exists.
    names = (name for name in ("GNUmakefile", "makefile", "Makefile") if (top / name).is_file())
    name = next(names, "")
    return Found(name, ["make test"]) if name and _TEST_TARGET.search(_text(top / name)) else None


def _cargo(top: Path) -> Found | None:
    return Found("Cargo.toml", ["cargo test"]) if (top / "Cargo.toml").is_file() else None


def _go(top: Path) -> Found | None:
    return Found("go.mod", ["go test ./..."]) if (top / "go.mod").is_file() else None


def _node(top: Path) -> Found | None:
    try:
        script = json.loads(_text(top / "package.json"))["scripts"]["test"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    if not script or "no test specified" in str(script):  # What npm init writes.
        return None
    locked = (commands for lock, commands in _NODE_LOCKS.items() if (top / lock).is_file())
    test, setup = next(locked, ("npm test", "npm install --no-package-lock"))
    return Found("package.json", [test], setup)


def _pytest(top: Path) -> Found | None:
    settings = (name for name in _PYTEST_SETTINGS if "pytest" in _text(top / name))
    files = (str(path.relative_to(top)) for each in _PYTEST_FILES for path in top.glob(each))
    if not (source := next(settings, "") or next(files, "")):
        return None
    if (top / "uv.lock").is_file():
        return Found(source, ["uv run pytest"], "uv sync")
    if (top / "poetry.lock").is_file():
        return Found(source, ["poetry run pytest"], "poetry install")
    if not (top / ".venv").is_dir():
        # A package under src/ would otherwise be imported from wherever it was installed.
        path = "PYTHONPATH=src " if any(top.glob("src/*/__init__.py")) else ""
        return Found(source, [f"{path}python3 -m pytest"])
    install = ["python3 -m venv .venv && .venv/bin/pip install -q pytest"]
    if (top / "setup.py").is_file() or "[project]" in _text(top / "pyproject.toml"):
        install.append("-e .")
    lists = ("requirements.txt", "requirements-dev.txt")
    install += (f"-r {name}" for name in lists if (top / name).is_file())
    return Found(source, [".venv/bin/python -m pytest"], " ".join(install))


def _text(path: Path) -> str:
    """A file that cannot be read shows nothing."""
    try:
        return read_text(path) if path.is_file() else ""
    except (OSError, ValueError):
        return ""
