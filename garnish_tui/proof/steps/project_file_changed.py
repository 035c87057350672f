"""The change edits the file that says how later quests are set up, proved and landed."""

import posixpath
from collections.abc import Iterator

from garnish_tui.base.text import listed
from garnish_tui.board.proof_record import Finding
from garnish_tui.board.workspaces import PROJECT_FILE
from garnish_tui.proof.bench import Bench
from garnish_tui.proof.change import Change, finding
from garnish_tui.proof.steps.additions import is_fixture


def examine(change: Change, bench: Bench) -> Iterator[Finding]:
    # Where the disk ignores case, any spelling becomes the project file.
    named = (path for path in change.paths if posixpath.basename(path).lower() == PROJECT_FILE)
    if paths := [path for path in named if not is_fixture(path)]:
        words = f"It changes {listed(paths)}, which rules how later quests are proved and landed."
        yield finding("project-file-changed", words, paths, about=change.versions(paths))
