"""pytest, and the files of Python projects at large."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from garnish_tui.gates.runners.junit import read_junit
from garnish_tui.gates.runners.runner import (
    Counts,
    Found,
    Request,
    Runner,
    find,
    tally,
    text_of,
)

_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini")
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
    if (top / "uv.lock").is_file():
        return Found(source, ["uv run pytest"], "uv sync")
    if (top / "poetry.lock").is_file():
        return Found(source, ["poetry run pytest"], "poetry install")
    if not (top / ".venv").is_dir():
        # A package under src/ would otherwise be imported from wherever it was installed.
        path = "PYTHONPATH=src " if any(top.glob("src/*/__init__.py")) else ""
        return Found(source, [f"{path}python3 -m pytest"])
    install = ["python3 -m venv .venv && .venv/bin/pip install -q pytest"]
    if (top / "setup.py").is_file() or "[project]" in text_of(top / "pyproject.toml"):
        install.append("-e .")
    lists = ("requirements.txt", "requirements-dev.txt")
    install += (f"-r {name}" for name in lists if (top / name).is_file())
    return Found(source, [".venv/bin/python -m pytest"], " ".join(install))


def _prepare(request: Request) -> dict[str, str]:
    path = shlex.quote(str(request.reports / "report.xml"))
    return {"PYTEST_ADDOPTS": f"{request.environment.get('PYTEST_ADDOPTS', '')} --junitxml={path}"}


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
    read=lambda request, output: read_junit(request.reports.glob("*.xml"), request),
    test_files=r"(.*/)?(test_[^/]*|[^/]*_test)\.py",
    counts=_counts,
    manifests=r"pyproject\.toml|setup\.(py|cfg)|Pipfile|[^/]*requirements[^/]*\.txt"
    r"|requirements/[^/]+",
    protected="""test_*.py *_test.py conftest.py pyproject.toml setup.cfg setup.py pytest.ini
        .pytest.ini pytest.toml .pytest.toml tox.ini noxfile.py mypy.ini .mypy.ini ruff.toml
        .ruff.toml .flake8 .pylintrc sitecustomize.py usercustomize.py /pytest.py /pytest/
        .coveragerc""",
)
