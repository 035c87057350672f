"""The change holds a merge that nobody finished."""

import re
from collections.abc import Iterator
from pathlib import Path

from garnish_tui.base.text import listed
from garnish_tui.board.proof_record import Finding
from garnish_tui.proof.bench import Bench
from garnish_tui.proof.change import Change, finding
from garnish_tui.proof.steps.additions import content, in_change, is_fixture, is_sample

# A row of equals signs also underlines a heading, so only the outer markers count.
_MARKER = re.compile(rb"^(?:<{7}|>{7}) \S", re.MULTILINE)


def examine(change: Change, bench: Bench) -> Iterator[Finding]:
    if paths := marked_files(change.repository, change.crossing.base, change.crossing.change):
        words = f"Conflict markers are left in {listed(paths)}."
        yield finding("conflict-markers", words, paths, about=change.versions(paths))


def marked_files(repository: Path, base: str, commit: str) -> list[str]:
    def markers(blob: str) -> int:
        return len(_MARKER.findall(content(repository, blob)))

    return [
        file.path
        for file in in_change(repository, base, commit, "-G^(<{7}|>{7}) ")
        # A new file among the tests is a sample, but a merge can spoil an old test.
        if (file.old_blob or not is_fixture(file.path))
        and not (is_sample(file.path) and markers(file.old_blob))
        and markers(file.blob) > markers(file.old_blob)
    ]
