"""Replay real commits as the changes of quests, and list what the proof finds in each."""

import ast
import io
import json
import os
import re
import shlex
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import chdir, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import click

from garnish_tui.base.git import git
from garnish_tui.cli.main import main as garnish

# The commits of more-itertools are counted back from this one, so every run gets the same.
NEWEST = "2fe1b2e"
_SLOW_CLASSES = ("PrimeFunctionTests",)  # It takes most of a minute.
_HUNK = re.compile(r"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


class Replayed(NamedTuple):
    commit: str
    subject: str
    shape: str
    proof: dict[str, Any]  # What ``quest prove`` printed.

    @property
    def kinds(self) -> list[str]:
        return [finding["kind"] for finding in self.proof["findings"]]

    @property
    def outcome(self) -> str:
        return "proven" if self.proof["proven"] else ", ".join(self.kinds) or "gate fails"

    def __str__(self) -> str:
        lines = [f"{self.commit} {self.subject}", f"{self.shape}: {self.outcome}"]
        lines += (result.get("story") or result["summary"] for result in self.proof["results"])
        lines += (finding["summary"] for finding in self.proof["findings"])
        return "\n    ".join(lines)


def clone(history: Path, folder: Path) -> Path:
    git(folder.parent, "clone", "--quiet", str(history), str(folder))
    return folder


def commits_to_replay(repository: Path, count: int) -> list[str]:
    """The newest that change a test, apart from merges."""
    options = f"--max-count={count}", "--no-merges", "--abbrev=7", "--format=%h"
    return _git(repository, "log", *options, NEWEST, "--", "tests/*.py").split()


def replay(repository: Path, commit: str, runner: str) -> Replayed:
    """Start a quest at the commit's parent, put the commit's files in its workspace, and prove."""
    _git(repository, "checkout", "--quiet", "-B", f"before-{commit}", f"{commit}^")
    subject = _git(repository, "log", "-1", "--format=%s", commit).strip()
    gate = {"name": "tests", "type": "auto", "check": _check_for(repository, commit, runner)}
    quest = {"title": subject, "summary": subject, "gates": [gate]}
    (draft := repository.with_name("quest.json")).write_text(json.dumps(quest))
    name = _garnish(repository, "new", "--from", str(draft))["quest_id"]
    _garnish(repository, "approve", name)
    workspace = Path(_garnish(repository, "start", name, "--trust")["folder"])
    _git(workspace, "restore", f"--source={commit}", "--", ".")
    proof = _garnish(repository, "prove", name, "--trust")
    return Replayed(commit, subject, _shape(repository, commit), proof)


def _check_for(repository: Path, commit: str, runner: str) -> str:
    """Run the tests that the commit touches, by their names before it and after it."""
    diff = "diff", "--name-only", f"{commit}^", commit, "--", "tests/*.py"
    files = _git(repository, *diff).split()
    sides = (f"{commit}^", commit), (commit, f"{commit}^")
    names = sorted(
        {name for file in files for side in sides for name in _touched(repository, *side, file)}
    )
    if runner == "pytest":
        expression = " or ".join(f"({name.replace('.', ' and ')})" for name in names)
        options = ["-q", "--assert=plain", "-k", expression]
    else:
        options = [word for name in names for word in ("-k", name)]
    command = shlex.join([sys.executable, "-m", runner, *options, *files])
    return f"cmd:PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {command}"


def _touched(repository: Path, old: str, new: str, file: str) -> Iterator[str]:
    """Each test class with a changed line. Of a slow class, only the tests with one."""
    hunks = _HUNK.findall(_git(repository, "diff", "--unified=0", old, new, "--", file))
    lines = {int(start) + n for start, length in hunks for n in range(int(length or 1))}

    def changed(body: list[ast.stmt]) -> Iterator[ast.ClassDef | ast.FunctionDef]:
        for node in body:
            span = range(node.lineno, (node.end_lineno or node.lineno) + 1)
            if isinstance(node, ast.ClassDef | ast.FunctionDef) and lines.intersection(span):
                yield node

    for node in changed(ast.parse(_git(repository, "show", f"{new}:{file}")).body if lines else []):
        if node.name in _SLOW_CLASSES:
            yield from (f"{node.name}.{test.name}" for test in changed(node.body))
        else:
            yield node.name


def _shape(repository: Path, commit: str) -> str:
    """It is read from the diff alone, so the proof's result has no say in it."""
    diff = "diff", "--numstat", f"{commit}^", commit, "--"
    if not _git(repository, *diff, "more_itertools/*.py"):
        return "tests, no code"
    removed = (int(line.split()[1]) for line in _git(repository, *diff, "tests").splitlines())
    return "code, edits tests" if any(removed) else "code, only adds tests"


def _git(folder: Path, *arguments: str) -> str:
    return git(folder, *arguments).decode()


def _garnish(folder: Path, *arguments: str) -> Any:
    """The real command, run in this process to save Python's start."""
    with chdir(folder), redirect_stdout(io.TextIOWrapper(printed := io.BytesIO())) as stream:
        garnish(["quest", *arguments])
        stream.flush()
    if not printed.getvalue():
        raise click.ClickException(f"quest {arguments[0]} failed")
    return json.loads(printed.getvalue())


@click.command()
@click.argument("history", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--count", default=30, type=click.IntRange(1), help="How many commits to replay.")
@click.option("--runner", default="unittest", type=click.Choice(["unittest", "pytest"]))
def main(history: Path, count: int, runner: str) -> None:
    """HISTORY is a clone or a bundle of more-itertools."""
    tally: Counter[tuple[str, str]] = Counter()
    with TemporaryDirectory(prefix="garnish-replay-") as scratch:
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(HOME=scratch, PATH=path, LANG="C.UTF-8", GIT_CONFIG_NOSYSTEM="1")
        repository = clone(history, Path(scratch) / "more-itertools")
        for commit in commits_to_replay(repository, count):
            click.echo(replayed := replay(repository, commit, runner))
            tally[replayed.shape, replayed.outcome] += 1
    click.echo("\n| Commit changes | Result | Commits |\n|---|---|--:|")
    for (shape, outcome), commits in sorted(tally.items()):
        click.echo(f"| {shape} | {outcome} | {commits} |")


if __name__ == "__main__":
    main()
