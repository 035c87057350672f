"""Where in a change a finding is best seen."""

import re
from collections.abc import Sequence

from garnish_tui.attempts.diff import Diff
from garnish_tui.board.proof_record import Finding
from garnish_tui.review.file_diff import FileDiff, read_file_diff

_SEARCHED_FILES = 20


def place_of(finding: Finding, diff: Diff) -> tuple[str, int | None]:
    """A path and a new line: a line or a test that it names, or else its first edit."""
    for path in finding.paths[:_SEARCHED_FILES]:
        if place := re.search(rf"(?<!\S){re.escape(path)}:(\d+)", finding.own_words):
            return path, int(place[1])
    files = {path: file for file in diff.files for path in (file.old_path, file.path)}
    named = [files[path] for path in finding.paths if path in files][:_SEARCHED_FILES]
    first = None
    for file in named:
        changes = read_file_diff(diff, file)
        if line := _edit_at_a_test(changes, finding.tests):
            return file.path, line
        first = first or (file.path, changes.edits[0].new.start if changes.edits else None)
    return first or (finding.paths[0], None)


def _edit_at_a_test(changes: FileDiff, tests: Sequence[str]) -> int | None:
    """The first edit that reaches the test's name, or sits just above it as a decorator does."""
    for test in tests:
        name = re.split(r"::|\.(?=\w+$)| > ", test.partition("[")[0])[-1].strip()
        mention = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
        lines = (n for n, text in enumerate(changes.old, 1) if name and mention.search(text))
        if at := next(lines, None):
            # An edit that replaces the line above belongs to whatever ends there.
            later = (e for e in changes.edits if e.old.start >= at or e.old.stop > at)
            if edit := next(later, None):
                return edit.new.start
    return None
