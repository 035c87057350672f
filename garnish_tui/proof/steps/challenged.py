"""The change fails a test that a challenger wrote. It runs as it was written."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from garnish_tui.base.text import counted, listed
from garnish_tui.board.attempt import ChallengeFile, read_attempt
from garnish_tui.board.proof_record import Finding
from garnish_tui.gates.runners.known import is_test_file
from garnish_tui.gates.verdict import Case
from garnish_tui.git.run import git, try_git
from garnish_tui.proof.bench import Bench, Suite
from garnish_tui.proof.change import Change, finding
from garnish_tui.proof.crossing import with_entries
from garnish_tui.proof.grafting import with_rust_tests


def examine(change: Change, bench: Bench) -> Iterator[Finding]:
    attempt = read_attempt(bench.board.home, change.suite.key)
    trial = Trial(bench, change.suite, change.repository, change.crossing.change)
    for file in attempt.challenge.files:
        found = finding_for(file)
        if found.id in attempt.proof.accepted:
            yield found
        elif unmet := trial.unmet(file):
            told = [f"{case.name} ({case.message or case.outcome})" for case in unmet]
            summary = f"{found.summary.removesuffix('.')}: {listed(told)}."
            yield found._replace(summary=summary, tests=[case.name for case in unmet])


def finding_for(file: ChallengeFile) -> Finding:
    """Its id is of the tests alone, so a ruling that they are wrong holds for any code."""
    summary = f"The change does not pass a challenger's {counted(len(file.tests), 'test')}."
    found = finding("challenged", summary, [file.path], about=file.after)
    return found._replace(tests=file.tests)


class Trial:
    """Runs the gates on one commit with other test files. A failure has repeated."""

    def __init__(self, bench: Bench, suite: Suite, repository: Path, commit: str) -> None:
        self._bench = bench
        self._suite = suite
        self._repository = repository
        self._commit = commit

    def text_of(self, path: str) -> str:
        """Empty if the commit has no such file."""
        blob = try_git(self._repository, "cat-file", "blob", f"{self._commit}:{path}")
        return os.fsdecode(blob.stdout)

    def unmet(self, file: ChallengeFile) -> list[Case]:
        """Those of its tests that are not seen to pass."""
        cases = self.cases({file.path: file.after})
        seen = (cases.get(name) or Case(name, "unloaded", "it did not run") for name in file.tests)
        return [case for case in seen if case.outcome != "passed"]

    def cases(self, files: Mapping[str, str]) -> dict[str, Case]:
        """By name. A gate that ended in an error shows nothing."""
        commit = self._commit
        if entries := [self._entry(path, text) for path, text in files.items()]:
            commit = with_entries(self._repository, commit, commit, entries)
        stage = "running the challenger's tests" if files else "running the change's tests"
        runs = self._bench.run_old(commit, self._suite, set_up_for=self._commit, stage=stage)
        cases = [c for run in runs if run.verdict.status != "error" for c in run.tests or ()]
        cases.sort(key=lambda case: case.outcome != "passed")  # Of two, the worse counts.
        return {case.name: case for case in cases}

    def _entry(self, path: str, text: str) -> tuple[str, str, str]:
        if path.endswith(".rs") and not is_test_file(path):
            text = with_rust_tests(path, self.text_of(path), text)
        blob = git(self._repository, "hash-object", "-w", "--stdin", feed=os.fsencode(text))
        return "100644", blob.decode().strip(), path
