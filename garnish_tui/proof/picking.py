"""When the crossed runs need only some test files, and what the whole runs say of the rest."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.gates.runners.known import is_test_file
from garnish_tui.git.run import git_entries, try_git
from garnish_tui.proof.crossing import Crossing
from garnish_tui.proof.outcome import GateOutcome, red_files

_PROSE = (".md", ".rst", ".txt")


def files_to_pick(
    repository: Path, crossing: Crossing, on_base: Sequence[Run], on_change: Sequence[Run]
) -> list[str] | None:
    """The test files that changed, and those that were red. None if whole runs are needed."""
    pairs = zip(on_base, on_change, strict=True)
    reported = [run for pair in pairs if any(run.tests for run in pair) for run in pair]
    if not reported or not all(GateOutcome(run).names_every_test for run in reported):
        return None
    if (red := red_files(run for run in reported if run.verdict.status != "pass")) is None:
        return None
    ran = {case.file for run in reported for case in run.tests or () if case.file}
    for commit in (crossing.base, crossing.change):
        ran -= {*map(os.fsdecode, git_entries(repository, "ls-tree", "-r", "--name-only", commit))}
    if ran:  # The runner is given built copies of the tests, which go by other names.
        return None
    changed = _differing(repository, crossing.base, crossing.new_tests)
    changed |= _differing(repository, crossing.old_tests, crossing.change)
    if not all(map(is_test_file, changed)) or _has_helper(repository, crossing, changed):
        return None
    return sorted({*changed, *red})


def with_rest(run: Run, only: Sequence[str], same_code: Run, same_tests: Run) -> Run:
    """A picked run, with the tests that it left out as they went on the same code."""
    if not run.picked:
        return run
    ran = {case.name for case in run.tests or ()}
    known = {case.name for case in same_tests.tests or ()}
    rest = [
        case
        for case in same_code.tests or ()
        if case.name not in ran and (case.file not in only if case.file else case.name in known)
    ]
    return replace(run, tests=[*(run.tests or ()), *rest])


def _differing(repository: Path, one: str, other: str) -> set[str]:
    names = git_entries(repository, "diff-tree", "-r", "--name-only", one, other)
    return {*map(os.fsdecode, names)}


def _has_helper(repository: Path, crossing: Crossing, files: Iterable[str]) -> bool:
    """Whether another file may import one of these. Naming it is enough, unless in prose."""
    by_stem = {PurePosixPath(file).stem: file for file in files}
    words = "".join(f"{stem}\n" for stem in by_stem)
    search = ("grep", "-zoIwF", "--full-name", "-f", "-", crossing.base, crossing.change)
    found = try_git(repository, *search, "--", ":/", feed=os.fsencode(words))
    hits = (line.partition(":")[2].split("\0") for line in os.fsdecode(found.stdout).splitlines())
    return found.code > 1 or any(
        by_stem.get(hit[-1]) != hit[0] and not hit[0].endswith(_PROSE) for hit in hits
    )
