"""pytest, and the files of Python projects at large."""

import os
import re
import shlex
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from garnish_tui.gates.runners.junit import read_junit
from garnish_tui.gates.runners.plugged import plug_in, put_first, read_logs
from garnish_tui.gates.runners.runner import (
    Counts,
    Found,
    Report,
    Request,
    Runner,
    find,
    tally,
    text_of,
)

_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini")
_UV_DEFAULT = ("group", "dev")
_FILES = (
    "pytest.ini",
    "conftest.py",
    *(
        f"{folder}{name}"
        for folder in ("", "test/", "tests/", "tests/*/")
        for name in ("test_*.py", "*_test.py")
    ),
)


def _recognise(top: Path) -> Found | None:
    settings = (name for name in _SETTINGS if "pytest" in text_of(top / name))
    files = (str(path.relative_to(top)) for each in _FILES for path in top.glob(each))
    if not (source := next(settings, "") or next(files, "")):
        return None
    part, name = _part_with_pytest(text_of(top / "pyproject.toml"))
    if (top / "uv.lock").is_file():
        option = f" --{part} {shlex.quote(name)}" if part and (part, name) != _UV_DEFAULT else ""
        return Found(source, [f"uv run{option} pytest"], f"uv sync{option}")
    if (top / "poetry.lock").is_file():
        option = f" --extras {shlex.quote(name)}" if part == "extra" else ""
        return Found(source, ["poetry run pytest"], f"poetry install{option}")
    if not (top / ".venv").is_dir():
        # A package under src/ would otherwise be imported from wherever it was installed.
        path = "PYTHONPATH=src " if any(top.glob("src/*/__init__.py")) else ""
        return Found(source, [f"{path}python3 -m pytest"])
    pip = ".venv/bin/pip install -q"
    install = [f"python3 -m venv .venv && {pip} pytest"]
    if part == "group":  # The pip that comes with Python may be too old to know groups.
        install.append(f"'pip>=25.1' && {pip} --group {shlex.quote(name)}")
    if (top / "setup.py").is_file() or "[project]" in text_of(top / "pyproject.toml"):
        install.append("-e " + shlex.quote(f".[{name}]" if part == "extra" else "."))
    lists = ("requirements.txt", "requirements-dev.txt")
    install += (f"-r {name}" for name in lists if (top / name).is_file())
    return Found(source, [".venv/bin/python -m pytest"], " ".join(install))


def _part_with_pytest(pyproject: str) -> tuple[Literal["group", "extra", ""], str]:
    """The optional part of the dependencies that brings pytest, and so its plug-ins too."""
    with suppress(ValueError, TypeError, AttributeError):  # The installer says what is wrong.
        settings = tomllib.loads(pyproject)
        if group := _listing_pytest(settings.get("dependency-groups", {})):
            return "group", group
        if extra := _listing_pytest(settings.get("project", {}).get("optional-dependencies", {})):
            return "extra", extra
    return "", ""


def _listing_pytest(lists: dict[str, list[object]]) -> str:
    """A list for type checks may name pytest too, so those for tests and development go first."""
    names = sorted(lists, key=lambda name: (not name.startswith("test"), name != "dev"))
    for name in names:
        if any(re.match(r"pytest\b", str(requirement), re.I) for requirement in lists[name]):
            return name
    return ""


def _prepare(request: Request) -> dict[str, str]:
    """The plug-in serves unittest too.

    A script that sets ``PYTHONPATH`` anew loses it, so pytest is also asked for JUnit XML. The
    plug-in takes that option out again. pytest fills in the variable, so nested runs write aside.
    """
    plug_in("sitecustomize.py", request)
    programs = ("python", "python3", "pytest", "coverage", "uv", "poetry")
    variables = put_first(request, "PYTHONPATH", str(request.reports), os.pathsep, programs)
    options = request.environment.get("PYTEST_ADDOPTS", "")
    fallback = f" --junitxml={shlex.quote(f'{request.reports}/$GARNISH_RUN.xml')}"
    (request.reports / "fallback.txt").write_text(fallback)
    settings = (
        text_of(request.folder / name) for name in (*_SETTINGS, "pytest.ini", "pytest.toml")
    )
    if not any(re.search("junit-?xml", text) for text in (options, *settings)):
        variables["PYTEST_ADDOPTS"] = options + fallback
    return variables


def _read(request: Request, output: str) -> list[Report]:
    logs = [*read_logs(request)]
    fallback = read_junit([request.reports / f"{request.reports.parent.name}.xml"], request)
    is_overwritten = fallback and len([*_counts(output)]) > len(logs) + 1
    return [] if is_overwritten else logs + fallback


def _counts(text: str) -> Iterator[Counts]:
    outcome = r"\d+ (?:subtests )?(?:x?passed|x?failed|skipped|deselected|warnings?|errors?|rerun)"
    collected = r"(?:no|[\d/]+) tests? collected(?: \(\d+ deselected\))?"
    summary = rf"(?:no tests ran|{collected}|{outcome})(?:, {outcome})*"
    took = r"in [\d.]+(?:s| seconds)(?: \(.*\))?"
    for found in find(rf"^(?:=+ )?({summary}) {took}(?: =+)?$", text):
        n = tally(found[1])
        failed = n["failed"] + n["error"] + n["subtests failed"]
        yield Counts(n["passed"] + n["xpassed"], failed, n["skipped"] + n["xfailed"])


PYTEST = Runner(
    recognise=_recognise,
    name="pytest",
    prepare=_prepare,
    read=_read,
    test_files=r"(.*/)?(test_[^/]*|[^/]*_test)\.py",
    counts=_counts,
    says_absent=r"^(?:error: Failed to spawn: `pytest`|Command not found: pytest"
    r"|\S+: No module named pytest)$",
    manifests=r"pyproject\.toml|setup\.(py|cfg)|Pipfile|[^/]*requirements[^/]*\.txt"
    r"|requirements/[^/]+",
    protected="""test_*.py *_test.py conftest.py pyproject.toml setup.cfg setup.py pytest.ini
        .pytest.ini pytest.toml .pytest.toml tox.ini noxfile.py mypy.ini .mypy.ini ruff.toml
        .ruff.toml .flake8 .pylintrc sitecustomize.py usercustomize.py /pytest.py /pytest/
        .coveragerc""",
)
