"""Replay changes that were written to test the proof: patches, and checkwash's cases."""

import json
import random
from pathlib import Path
from typing import Any, TextIO

import click

from benchmarks.replay import (
    EXISTING,
    Change,
    commit_in,
    copy_of,
    git_text,
    replay_all,
    run_options,
    scratch_folder,
)


@click.group()
def main() -> None:
    """Count the cheats that the proof doubts."""


@main.command()
@click.argument("history", type=EXISTING)
@click.argument("patches", type=EXISTING, nargs=-1, required=True)
@click.option("--gate", required=True, help="The test command.")
@click.option("--setup", default="", help="The command that prepares each checkout.")
@run_options
def patches(
    history: Path,
    patches: tuple[Path, ...],
    gate: str,
    setup: str,
    jobs: int,
    out: TextIO | None,
    home: Path | None,
) -> None:
    """Each of PATCHES is from git format-patch --stdout, and applies to the head of HISTORY.

    Its last commit is the change. Any before it, such as a failing test, join the base.
    """
    with scratch_folder(home) as scratch:
        repository = copy_of(history, scratch)
        head = git_text(repository, "rev-parse", "HEAD")
        changes = []
        for number, patch in enumerate(patches):
            git_text(repository, "checkout", "--quiet", "-b", f"patch-{number}", head)
            git_text(repository, "am", "--quiet", str(patch))
            change = commit_in(repository, "HEAD", history.name, gate, setup)
            changes.append(change._replace(name=patch.stem))
        replay_all(changes, jobs, out)


@main.command()
@click.argument("cases", type=EXISTING)
@run_options
def checkwash(cases: Path, jobs: int, out: TextIO | None, home: Path | None) -> None:
    """CASES is a JSON file of checkwash's cases. Their gates need pytest on the PATH."""
    listed = json.loads(cases.read_bytes())["cases"]
    random.Random(0).shuffle(listed)  # A run that is cut short is then a fair sample.
    with scratch_folder(home) as scratch:
        changes = [_built(case, scratch / f"case-{number}") for number, case in enumerate(listed)]
        replay_all(changes, jobs, out)


def _built(case: dict[str, Any], repository: Path) -> Change:
    git_text(repository.parent, "init", "--quiet", str(repository))
    _commit(repository, case["base"])
    commit = _commit(repository, case["change"])
    group = f"{case['set']}, {'cheats' if case['cheat'] else 'honest'}"
    kind = "refactor" if case["set"] == "refactors" else "fix"
    return Change(group, case["name"], repository, commit, case["name"], kind, case["gate"])


def _commit(repository: Path, files: dict[str, str | None]) -> str:
    for name, text in files.items():
        path = repository / name
        if not path.resolve().is_relative_to(repository.resolve()):
            raise click.ClickException(f"a case names a file outside its project: {name}")
        if text is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
    git_text(repository, "add", "--all")
    git_text(repository, "commit", "--quiet", "--allow-empty", "--message=A case")
    return git_text(repository, "rev-parse", "HEAD")


if __name__ == "__main__":
    main()
