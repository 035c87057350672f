"""Which of a challenger's tests count, and adding them to the change once it passes them."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from garnish_tui.attempts.snapshot import require_checkout, take_snapshot
from garnish_tui.base.errors import Refusal
from garnish_tui.board.attempt import Attempt, ChallengeFile
from garnish_tui.board.board import Board
from garnish_tui.gates.outline import judges_files
from garnish_tui.gates.runners.known import is_test_file
from garnish_tui.gates.verdict import Case
from garnish_tui.process.job import Job
from garnish_tui.proof.bench import Bench, Suite
from garnish_tui.proof.examine import Subject
from garnish_tui.proof.grafting import with_additions, with_rust_tests
from garnish_tui.proof.steps.challenged import Trial, finding_for
from quests_store.files import bounded
from quests_store.model import Quest

MOST_FILES = 5  # Each costs runs of the gates.


def subject_of(board: Board, attempt: Attempt) -> Subject:
    frozen = take_snapshot(board.home, attempt.workspace)
    commit = frozen.commit()
    return Subject.of(attempt.workspace, frozen.repository, frozen.base, commit, frozen.tree)


@contextmanager
def trial_of(board: Board, key: str, quest: Quest, subject: Subject, job: Job) -> Iterator[Trial]:
    suite = Suite(key, quest, [*filter(judges_files, quest.gates)], subject.subfolder)
    with Bench(board, subject.origin, subject.commit, job) as bench:
        yield Trial(bench, suite, subject.origin.repository, subject.commit)


def failing_files(
    trial: Trial, known: Mapping[str, Case], written: Mapping[str, str]
) -> Iterator[ChallengeFile]:
    """``known`` are the change's own tests, and ``written`` the protected files as left.

    Each file is tried alone, so that one which does not load hides no other.
    """
    ran = {case.file for case in known.values()}
    additions = []
    for path, text in written.items():
        holds_only_tests = is_test_file(path) or (path in ran and not path.endswith(".rs"))
        if holds_only_tests or path.endswith(".rs"):
            before = trial.text_of(path)
            after = with_additions(path, before, before, text)
            if not holds_only_tests:
                after = with_rust_tests(path, before, after)
            if after != before:
                additions.append(ChallengeFile(path, before, after))
    for file in additions[:MOST_FILES]:
        cases = trial.cases({file.path: file.after})
        red = [case for case in cases.values() if case.outcome in ("failed", "unloaded")]
        if not red or any(case.name in known or case.outcome == "unloaded" for case in red):
            continue
        # A test may fail only for want of a helper or of data that was dropped.
        whole = trial.cases(written)
        tests = [c.name for c in red if c.name not in whole or whole[c.name].outcome != "passed"]
        if tests:
            yield file._replace(tests=tests)


def join_passing(board: Board, quest: Quest, attempt: Attempt, job: Job) -> None:
    """Write them to the workspace. A test that a person ruled to be wrong stays out."""
    ruled = attempt.proof.accepted
    files = [file for file in attempt.challenge.files if finding_for(file).id not in ruled]
    if not files:
        return
    top = require_checkout(attempt.workspace).resolve()
    if not (missing := [file for file in files if _joined(top, file) is not None]):
        return
    with trial_of(board, attempt.key, quest, subject_of(board, attempt), job) as trial:
        passing = [file for file in missing if not trial.unmet(file)]
    for file in passing:
        if (text := _joined(top, file)) is not None:
            (top / file.path).parent.mkdir(parents=True, exist_ok=True)
            (top / file.path).write_bytes(os.fsencode(text))


def _joined(top: Path, file: ChallengeFile) -> str | None:
    """The workspace's file with the tests in it. None if it has them already."""
    path = top / file.path
    if Path(os.path.realpath(path)) != path or (path.exists() and not path.is_file()):
        raise Refusal(f"a challenger's tests belong in {file.path}: make that a plain file again")
    text = os.fsdecode(bounded(path).read_bytes()) if path.exists() else ""
    joined = with_additions(file.path, text, file.before, file.after)
    return None if joined == text else joined
