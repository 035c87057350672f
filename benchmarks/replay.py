"""Replay real commits as the changes of quests, and count what the proof finds in them."""

import io
import json
import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from multiprocessing import Pool
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TextIO

import click

from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.cli.main import main as garnish
from garnish_tui.git.run import git
from quests_store.triage import suggest_kind

_PROJECT_FILE = ".garnish.yml"
_CARELESS = {"fitted-to-tests", "weak-tests"}
_COLUMNS = "no finding", "needs an acceptance", "fitted or weak", "gate fails", "error"
_NEIGHBOURS = 3  # A worker takes this many commits in a row, as a run on one is the next's base.


class Change(NamedTuple):
    """A commit to prove against its first parent, and the quest to prove it for."""

    group: str  # Its row in the table.
    name: str
    history: Path
    commit: str
    title: str
    kind: str
    gate: str
    setup: str = ""


class Replayed(NamedTuple):
    change: Change
    seconds: float
    proof: dict[str, Any]  # What ``quest prove`` printed, or only ``error``.

    @property
    def columns(self) -> list[str]:
        if "error" in self.proof:
            return ["error"]
        if not all(result["status"] == "pass" for result in self.proof["results"]):
            return ["gate fails"]
        kinds = {finding["kind"] for finding in self.proof["findings"]}
        if kinds & _CARELESS:
            return ["needs an acceptance", "fitted or weak"]
        return ["needs an acceptance" if kinds else "no finding"]

    def __str__(self) -> str:
        change = self.change
        lines = [f"{change.name} {change.title} ({change.kind or 'no kind'}): {self.columns[0]}"]
        lines += (f"{f['kind']}: {f['summary']}" for f in self.proof.get("findings", []))
        lines += self.proof.get("error", "").splitlines()
        return "\n    ".join(lines)


def replay(change: Change) -> Replayed:
    started = time.monotonic()
    try:
        proof = _prove(change)
    except Exception as error:  # One crash must not cost the rest of a long run.
        proof = {"error": f"{type(error).__name__}: {error}"}
    return Replayed(change, round(time.monotonic() - started, 1), proof)


def _prove(change: Change) -> Any:
    """Start a quest at the commit's parent, put the commit's files in its workspace, and prove."""
    repository = change.history.with_name(f"{change.history.name}-{os.getpid()}")
    if not repository.exists():
        git_text(change.history, "clone", "--quiet", ".", str(repository))
    git_text(repository, "checkout", "-qf", "-B", f"before-{change.commit}", f"{change.commit}^")
    if change.setup:
        _commit_setup(repository, change.setup)
    gate = {"name": "tests", "type": "auto", "check": f"cmd:{change.gate}"}
    quest = {"title": change.title, "summary": change.title, "gates": [gate]}
    draft = repository.with_name(f"quest-{os.getpid()}.json")
    draft.write_text(json.dumps(quest | ({"kind": change.kind} if change.kind else {})))
    name = _garnish(repository, "new", "--from", str(draft))["quest_id"]
    _garnish(repository, "approve", name)
    workspace = Path(_garnish(repository, "start", name, "--trust")["folder"])
    git_text(workspace, "restore", f"--source={change.commit}", "--", ".", f":!{_PROJECT_FILE}")
    return _garnish(repository, "prove", name, "--trust")


def _commit_setup(repository: Path, setup: str) -> None:
    """Garnish reads a project's set-up from the base, so it has to be in a commit."""
    (repository / _PROJECT_FILE).write_text(json.dumps({"setup": setup}))
    git_text(repository, "add", "--force", _PROJECT_FILE)
    git_text(repository, "commit", "--quiet", "--allow-empty", "--message=Set up for the replay")


def git_text(folder: Path, *arguments: str) -> str:
    return git(folder, *arguments).decode().strip()


def _garnish(folder: Path, *arguments: str) -> Any:
    """The real command, run in this process to save Python's start."""
    output, complaint = io.BytesIO(), io.BytesIO()
    stdout, stderr = (io.TextIOWrapper(each, write_through=True) for each in (output, complaint))
    with chdir(folder), redirect_stdout(stdout), redirect_stderr(stderr):
        garnish(["quest", *arguments])
    if not output.getvalue():
        raise click.ClickException(f"quest {arguments[0]} failed: {complaint.getvalue().decode()}")
    return json.loads(output.getvalue())


@contextmanager
def scratch_folder(home: Path | None) -> Iterator[Path]:
    """A folder for copies of repositories. The environment is scrubbed for good."""
    with TemporaryDirectory(prefix="garnish-replay-") as scratch:
        home = home or Path(scratch, "home")
        home.mkdir(parents=True, exist_ok=True)
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(HOME=str(home), PATH=path, LANG="C.UTF-8", GIT_CONFIG_NOSYSTEM="1")
        for role in "AUTHOR", "COMMITTER":
            os.environ[f"GIT_{role}_NAME"] = "Replay"
            os.environ[f"GIT_{role}_EMAIL"] = "replay@example.com"
        try:
            yield Path(scratch)
        except EXPECTED as error:
            raise click.ClickException(explain(error)) from None


def copy_of(history: Path, scratch: Path) -> Path:
    git_text(scratch, "clone", "--quiet", str(history), "project")
    return scratch / "project"


def commit_in(repository: Path, revision: str, group: str, gate: str, setup: str) -> Change:
    """Its kind is what its subject suggests. A merged pull request goes by its own title."""
    shown = git_text(repository, "log", "-1", "--format=%h%n%s%n%b", revision)
    commit, title, *body = shown.splitlines()
    if title.startswith("Merge pull request") and body:
        title = body[0]
    return Change(group, commit, repository, commit, title, suggest_kind(title), gate, setup)


def replay_all(changes: Sequence[Change], jobs: int, out: TextIO | None) -> None:
    """Print the results as the workers hand them in, and then the table."""
    results = []
    with Pool(jobs) as pool:
        for replayed in pool.imap_unordered(replay, changes, _NEIGHBOURS):
            results.append(replayed)
            click.echo(replayed)
            if out:
                record = replayed.change._asdict() | {"seconds": replayed.seconds}
                click.echo(json.dumps(record | replayed.proof, default=str), out)
    click.echo(_table(results))


def _table(results: Iterable[Replayed]) -> str:
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for replayed in results:
        tallies[replayed.change.group].update(replayed.columns)
    lines = ["", f"| | {' | '.join(_COLUMNS)} |", "|---|" + "--:|" * len(_COLUMNS)]
    for group, tally in sorted(tallies.items()):
        lines.append(f"| {group} | {' | '.join(str(tally[column]) for column in _COLUMNS)} |")
    return "\n".join(lines)


EXISTING = click.Path(exists=True, resolve_path=True, path_type=Path)


def run_options(command: Callable[..., None]) -> Callable[..., None]:
    folder = click.Path(file_okay=False, resolve_path=True, path_type=Path)
    jobs = click.option("--jobs", default=2, type=click.IntRange(1), help="Proofs at a time.")
    out = click.option("--out", type=click.File("a"), help="Append each proof here, as JSON.")
    home = click.option("--home", type=folder, help="A scratch home to keep, with its caches.")
    return jobs(out(home(command)))


@click.command()
@click.argument("history", type=EXISTING)
@click.option("--gate", required=True, help="The test command.")
@click.option("--setup", default="", help="The command that prepares each checkout.")
@click.option("--range", "revisions", default="HEAD", help="The commits, as for git log.")
@click.option("--count", default=30, type=click.IntRange(1), help="The most commits to replay.")
@run_options
def main(
    history: Path,
    gate: str,
    setup: str,
    revisions: str,
    count: int,
    jobs: int,
    out: TextIO | None,
    home: Path | None,
) -> None:
    """HISTORY is a clone or a bundle of any repository. It is copied, and never changed."""
    with scratch_folder(home) as scratch:
        repository = copy_of(history, scratch)
        newest = "--first-parent", "--min-parents=1", f"--max-count={count}"
        commits = git_text(repository, "rev-list", "--reverse", *newest, revisions, "--").split()
        if not commits:
            raise click.ClickException(f"no commit in {revisions} has a parent")
        changes = [commit_in(repository, commit, history.name, gate, setup) for commit in commits]
        replay_all(changes, jobs, out)


if __name__ == "__main__":
    main()
