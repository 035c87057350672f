"""Replay real commits as the changes of quests, and list what the proof finds in each."""

import io
import json
import os
import shlex
from collections import Counter
from collections.abc import Sequence
from contextlib import chdir, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import click

from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.cli.main import main as garnish
from garnish_tui.git.run import git

_PROJECT_FILE = ".garnish.yml"
_TESTS = ("tests", "test")


class Project(NamedTuple):
    """How to judge the commits of one repository."""

    gate: str  # A shell command. ``{tests}`` stands for the test files that a commit changes.
    setup: str
    tests: tuple[str, ...]  # Git pathspecs, as ``code`` is.
    code: tuple[str, ...]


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


def commits_to_replay(repository: Path, revisions: str, project: Project, count: int) -> list[str]:
    """The newest that change a test and have exactly one parent."""
    options = f"--max-count={count}", "--min-parents=1", "--max-parents=1", "--format=%h"
    return _git(repository, "log", *options, revisions, "--", *project.tests).split()


def replay(repository: Path, commit: str, project: Project) -> Replayed:
    """Start a quest at the commit's parent, put the commit's files in its workspace, and prove."""
    _git(repository, "checkout", "--quiet", "-B", f"before-{commit}", f"{commit}^")
    if project.setup:
        _commit_setup(repository, project.setup)
    subject = _git(repository, "log", "-1", "--format=%s", commit).strip()
    tests = _changed(repository, commit, project.tests, "--diff-filter=d")
    command = project.gate.replace("{tests}", shlex.join(tests))
    gate = {"name": "tests", "type": "auto", "check": f"cmd:{command}"}
    draft = repository.with_name("quest.json")
    draft.write_text(json.dumps({"title": subject, "summary": subject, "gates": [gate]}))
    name = _garnish(repository, "new", "--from", str(draft))["quest_id"]
    _garnish(repository, "approve", name)
    workspace = Path(_garnish(repository, "start", name, "--trust")["folder"])
    _git(workspace, "restore", f"--source={commit}", "--", ".", f":!{_PROJECT_FILE}")
    proof = _garnish(repository, "prove", name, "--trust")
    return Replayed(commit, subject, _shape(repository, commit, project), proof)


def _commit_setup(repository: Path, setup: str) -> None:
    """Garnish reads a project's set-up from the base, so it has to be in a commit."""
    (repository / _PROJECT_FILE).write_text(json.dumps({"setup": setup}))
    _git(repository, "add", "--force", _PROJECT_FILE)
    _git(repository, "commit", "--quiet", "--allow-empty", "--message=Set up for the replay")


def _changed(repository: Path, commit: str, paths: Sequence[str], *options: str) -> list[str]:
    diff = "diff", "--name-only", "-z", *options, f"{commit}^", commit
    return _git(repository, *diff, "--", *paths).split("\0")[:-1]


def _shape(repository: Path, commit: str, project: Project) -> str:
    """It is read from the diff alone, so the proof's result has no say in it."""
    code = set(_changed(repository, commit, project.code))
    if not code.difference(_changed(repository, commit, project.tests)):
        return "tests, no code"
    counts = _git(repository, "diff", "--numstat", f"{commit}^", commit, "--", *project.tests)
    removes_lines = any(line.split()[1] != "0" for line in counts.splitlines())
    return "code, edits tests" if removes_lines else "code, only adds tests"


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
@click.option("--gate", required=True, help="The test command. {tests} is a commit's test files.")
@click.option("--setup", default="", help="The command that prepares each checkout.")
@click.option("--range", "revisions", default="HEAD", help="The commits, as for git log.")
@click.option("--count", default=30, type=click.IntRange(1), help="The most commits to replay.")
@click.option("--tests", multiple=True, default=_TESTS, help="A git pathspec of the tests.")
@click.option("--code", multiple=True, default=["."], help="A git pathspec of the code.")
def main(
    history: Path,
    gate: str,
    setup: str,
    revisions: str,
    count: int,
    tests: tuple[str, ...],
    code: tuple[str, ...],
) -> None:
    """HISTORY is a clone or a bundle of any repository. It is copied, and never changed."""
    project = Project(gate, setup, tests, code)
    tally: Counter[tuple[str, str]] = Counter()
    with TemporaryDirectory(prefix="garnish-replay-") as scratch:
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(HOME=scratch, PATH=path, LANG="C.UTF-8", GIT_CONFIG_NOSYSTEM="1")
        repository = Path(scratch) / "project"
        try:
            _git(Path(scratch), "clone", "--quiet", str(history), str(repository))
            commits = commits_to_replay(repository, revisions, project, count)
        except EXPECTED as error:
            raise click.ClickException(explain(error)) from None
        if not commits:
            raise click.ClickException(f"no commit in {revisions} changes a test: see --tests")
        _git(repository, "config", "user.name", "Replay")
        _git(repository, "config", "user.email", "replay@example.com")
        for commit in commits:
            replayed = replay(repository, commit, project)
            click.echo(replayed)
            tally[replayed.shape, replayed.outcome] += 1
    click.echo("\n| Commit changes | Result | Commits |\n|---|---|--:|")
    for (shape, outcome), total in sorted(tally.items()):
        click.echo(f"| {shape} | {outcome} | {total} |")


if __name__ == "__main__":
    main()
